"""A camera's raw file as a Pillow image, through LibRaw."""

import io
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
from PIL import Image, ImageFile, TiffImagePlugin

from mediaprint.media.orientation import FROM_EXIF, orient

_PHOTOMETRIC, _SUB_IFDS, _DNG_VERSION = 262, 330, 50706
_SENSOR_DATA = (32803, 34892)  # a colour filter array, and linear raw
_MOST_SUB_IFDS = 8
_FLIP_AS_EXIF = (1, 2, 4, 3, 5, 8, 6, 7)
_SMALLEST_PREVIEW = 1000  # pixels on the long side; smaller ones often have black bars


def is_raw_tiff(data: bytes) -> bool:
    """Most makers wrap the sensor's data in a TIFF, whose first picture is only a thumbnail."""
    with suppress(Exception):  # damage is for the TIFF reader to name
        return any(_DNG_VERSION in tags or tags.get(_PHOTOMETRIC) in _SENSOR_DATA for tags in _directories(data))
    return False


def _directories(data: bytes) -> Iterator[Any]:
    def directory(offset: int | None = None) -> Any:
        tags, file = TiffImagePlugin.ImageFileDirectory_v2(data[:8]), io.BytesIO(data)
        file.seek(offset or tags.next)
        tags.load(file)
        return tags

    yield (first := directory())
    yield from map(directory, np.ravel(first.get(_SUB_IFDS, ()))[:_MOST_SUB_IFDS].tolist())


class RawImageFile(ImageFile.ImageFile):
    """The developed picture, upright."""

    format = "RAW"

    def _open(self) -> None:
        import rawpy

        self._raw = rawpy.RawPy()
        self._raw.open_buffer(self.fp)  # type: ignore[arg-type]
        sizes = self._raw.sizes
        self._orientation = FROM_EXIF[_FLIP_AS_EXIF[sizes.flip & 7]]
        self._size = (sizes.height, sizes.width) if sizes.flip & 4 else (sizes.width, sizes.height)
        self._mode, self._least_side = "RGB", min(self.size)

    def draft(self, mode: str | None, size: tuple[int, int] | None) -> None:
        self._least_side = min(size or self.size)

    def load(self) -> Any:
        if self._im is None:
            with self._raw:
                decoded = self._preview() or self._developed()
            self.im, self._size = decoded.im, decoded.size
        return Image.Image.load(self)

    def _preview(self) -> Image.Image | None:
        """The camera's own rendering, which is what its JPEG shows, at a fiftieth of the cost of developing."""
        import rawpy

        with suppress(rawpy.LibRawNonFatalError, OSError):
            thumb = self._raw.extract_thumb()
            preview = Image.open(io.BytesIO(thumb.data), formats=["JPEG"]) if isinstance(thumb.data, bytes) else None
            if preview and max(preview.size) >= _SMALLEST_PREVIEW and min(preview.size) >= self._least_side:
                is_turned = (preview.width > preview.height) != (self._raw.sizes.width > self._raw.sizes.height)
                preview.draft("RGB", (2 * self._least_side,) * 2)
                pixels = np.asarray(preview.convert("RGB"))
                return Image.fromarray(pixels if is_turned else orient(pixels, self._orientation))
        return None

    def _developed(self) -> Image.Image:
        is_enough = min(self.size) >= 2 * self._least_side
        return Image.fromarray(self._raw.postprocess(use_camera_wb=True, half_size=is_enough))
