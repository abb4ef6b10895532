"""JPEG XL as a Pillow image, through libjxl. The size is read here, since the library gives none without decoding."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from PIL import Image, ImageFile

from mediaprint.errors import UnreadableMedia
from mediaprint.vocabulary import Status

_CODESTREAM = b"\xff\x0a"
_RATIOS = {1: (1, 1), 2: (12, 10), 3: (4, 3), 4: (3, 2), 5: (16, 9), 6: (5, 4), 7: (2, 1)}
_LENGTH_BITS = (9, 13, 18, 30)
_HEADER_BYTES = 16


class JpegXlImageFile(ImageFile.ImageFile):
    """The first frame, upright. Its mode is known once it is loaded."""

    format = "JXL"

    def _open(self) -> None:
        self._data = self.fp.read()  # type: ignore[union-attr]
        self._size, self._mode = _upright_size(_codestream_head(self._data)), "RGB"

    def load(self) -> Any:
        if self._im is None:
            from imagecodecs import jpegxl_decode

            decoded = _as_image(jpegxl_decode(self._data, index=0, numthreads=1))
            self.im, self._size, self._mode = decoded.im, decoded.size, decoded.mode
        return Image.Image.load(self)


def _as_image(pixels: np.ndarray) -> Image.Image:
    if pixels.ndim == 3 and pixels.shape[2] > 4:  # further channels come as planes, after the grey picture
        pixels = pixels[0]
    if pixels.dtype.kind == "f":
        pixels = np.rint(255 * np.nan_to_num(pixels).clip(0, 1)).astype(np.uint8)
    elif pixels.dtype != np.uint8:  # 10 and 12 bits are not scaled to 16
        depth = next(bits for bits in (10, 12, 14, 16) if pixels.max() < 1 << bits)
        pixels = (pixels >> (depth - 8)).astype(np.uint8)
    return Image.fromarray(pixels)


def _codestream_head(data: bytes) -> bytes:
    if data.startswith(_CODESTREAM):
        return data[:_HEADER_BYTES]
    starts = {b"jxlc": 0, b"jxlp": 4}  # a partial codestream begins with its number
    return b"".join(body[starts[name] :][:_HEADER_BYTES] for name, body in _boxes(data) if name in starts)


def _boxes(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    start = 0
    while start + 8 <= len(data):
        size, body = int.from_bytes(data[start : start + 4]), start + 8
        if size == 1:
            size, body = int.from_bytes(data[body : body + 8]), body + 8
        end = max(body, start + size) if size else len(data)
        yield data[start + 4 : start + 8], memoryview(data)[body:end]
        start = end


def _upright_size(head: bytes) -> tuple[int, int]:
    """From the SizeHeader, and the orientation at the start of the ImageMetadata."""
    if not head.startswith(_CODESTREAM):
        raise UnreadableMedia(Status.CORRUPT, "this JPEG XL holds no picture")
    unread = int.from_bytes(head[2:_HEADER_BYTES], "little")

    def bits(count: int) -> int:
        nonlocal unread
        unread, value = divmod(unread, 1 << count)
        return value

    def length() -> int:
        return 8 * (bits(5) + 1) if in_eighths else bits(_LENGTH_BITS[bits(2)]) + 1

    in_eighths = bits(1)
    height, ratio = length(), _RATIOS.get(bits(3))
    width = height * ratio[0] // ratio[1] if ratio else length()
    has_orientation = not bits(1) and bits(1)
    return (height, width) if has_orientation and bits(3) >= 4 else (width, height)
