"""A picture file as upright 8-bit pixels."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import cv2
import numpy as np
from PIL import Image

from mediaprint.errors import UnreadableMedia
from mediaprint.fingerprint import MediaInfo
from mediaprint.media.headers import check_size, compression_loss, decoding, exif_orientation, read_header
from mediaprint.media.orientation import FROM_EXIF, TRANSPOSE, orient
from mediaprint.media.progressive import block_means_only
from mediaprint.media.sniff import still_format

_DEEP_MODES = ("I", "F")  # how the names of Pillow's 16-bit, 32-bit and floating-point modes begin
_LIGHT_ART = 224


class Still:
    """Reads the header at once and decodes on request. Pictures are those of the first page or frame."""

    def __init__(self, data: bytes) -> None:
        format = still_format(data)
        if format is None:
            raise UnreadableMedia("not_media" if data else "empty", "not a known image format")
        self.data = data
        self._unused = image = read_header(data, format)
        with decoding(format):
            self._orientation = FROM_EXIF[exif_orientation(image)]
            width, height = image.size[:: -1 if self._orientation & TRANSPOSE else 1]
            self.info = MediaInfo("image", format, width, height, loss=compression_loss(image, data, format))
            self.is_animated_gif = format == "gif" and image.is_animated

    @staticmethod
    def from_array(pixels: np.ndarray) -> Still:
        """A picture from uint8 grey, RGB or RGBA pixels."""
        return _Decoded(pixels)

    def grey(self, side: int) -> np.ndarray:
        """Luma, shrunk by a whole factor that leaves at least `side` pixels each way (if the picture has them)."""
        with decoding(self.info.format):
            image = self._open(side)
            image.draft("L", (side, side))
            return orient(_shrunk(_flattened(image, "L"), side), self._orientation)

    def rgb(self, side: int | None = None) -> np.ndarray:
        """Colour, at full size. Given `side`, a JPEG may be smaller, with at least that many pixels each way."""
        with decoding(self.info.format):
            image = self._open(side)
            if side:
                image.draft("RGB", (side, side))
            return orient(np.asarray(_flattened(image, "RGB")), self._orientation)

    def pages(self) -> Iterator[Image.Image]:
        """Every page or frame, upright and in its own mode. Each is valid until the next is asked for."""
        with decoding(self.info.format):
            image = self._open()
            for page in range(getattr(image, "n_frames", 1)):
                image.seek(page)
                check_size(image, self.info.format)
                image.load()
                yield image

    def _open(self, side: int | None = None) -> Any:
        image, self._unused = self._unused, None
        image = image or read_header(self.data, self.info.format)
        if side and image.info.get("progressive") and min(image.size) >= 8 * side:
            return read_header(block_means_only(self.data), "jpeg")
        return image


class _Decoded(Still):
    def __init__(self, pixels: np.ndarray) -> None:
        self.data, self._orientation, self.is_animated_gif = b"", 0, False
        self._image = Image.fromarray(pixels)
        self.info = MediaInfo("image", "array", *self._image.size)

    def _open(self, side: int | None = None) -> Any:
        return self._image


def _flattened(image: Image.Image, mode: str) -> Image.Image:
    """The picture as a viewer shows it, in mode "L" or "RGB"."""
    if image.mode.startswith(_DEEP_MODES):
        image = Image.fromarray(_eight_bits(np.asarray(image)))
    elif image.mode == "LAB":
        image = image.convert("RGB")
    elif image.has_transparency_data:
        return _on_a_ground(image if image.mode == "RGBA" else image.convert("RGBA"), mode)
    return image if image.mode == mode else image.convert(mode)


def _on_a_ground(image: Image.Image, mode: str) -> Image.Image:
    """Clear parts become white, unless all of the art would vanish on white."""
    art, alpha = image.convert(mode), image.getchannel("A")
    for ground in ("white", "black"):
        flat = Image.new(mode, image.size, ground)
        flat.paste(art, mask=alpha)
        if np.min(flat.getextrema()) < _LIGHT_ART:
            break
    return flat


def _eight_bits(values: np.ndarray) -> np.ndarray:
    """16-bit levels scale as they do on screen. Measurements, which fill little of their range, are stretched."""
    if values.dtype.kind == "u" and values.max() >= 1 << 12:
        return (values >> 8).astype(np.uint8)
    levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    return cv2.normalize(levels, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)  # type: ignore[call-overload]


def _shrunk(image: Image.Image, side: int) -> np.ndarray:
    factor = min(image.size) // (2 * side)
    return np.asarray(image.reduce(factor) if factor > 1 else image)
