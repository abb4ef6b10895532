"""What a picture's headers say, and the limits that they must meet before any pixel is decoded."""

import io
import threading
from importlib import import_module
from typing import Any

from PIL import Image

from mediaprint.errors import UnreadableMedia
from mediaprint.media.faults import decoding
from mediaprint.vocabulary import Status

# Each keeps a worker under 1 GB. A baseline JPEG is decoded at an eighth of its size; WebP, AVIF, HEIC and JPEG XL
# hold several copies of the picture.
MAX_BYTES = 256 << 20
MAX_MEGAPIXELS = {"jpeg": 250, "webp": 52, "avif": 52, "heic": 52, "jxl": 52, "raw": 160}
OTHER_MAX_MEGAPIXELS = 80
WIDE_GREY_MAX_MEGAPIXELS = 40

# Naming the reader keeps Pillow from importing, and trying, all of its others.
_READERS = {
    "jpeg": ("PIL.JpegImagePlugin", "JpegImageFile"),
    "png": ("PIL.PngImagePlugin", "PngImageFile"),
    "webp": ("PIL.WebPImagePlugin", "WebPImageFile"),
    "avif": ("PIL.AvifImagePlugin", "AvifImageFile"),
    "heic": ("pillow_heif.as_plugin", "HeifImageFile"),
    "tiff": ("PIL.TiffImagePlugin", "TiffImageFile"),
    "bmp": ("PIL.BmpImagePlugin", "BmpImageFile"),
    "gif": ("PIL.GifImagePlugin", "GifImageFile"),
    "jxl": ("mediaprint.media.jpeg_xl", "JpegXlImageFile"),
    "raw": ("mediaprint.media.camera_raw", "RawImageFile"),
}
# Formats that do not state a quantiser are taken at their encoders' usual settings.
_USUAL_LOSS = {"webp": 16.0, "avif": 16.0, "heic": 16.0, "jxl": 16.0, "gif": 32.0}
_ORIENTATION_TAG = 0x0112
_pillows_limit = threading.Lock()


def read_header(data: bytes, format: str) -> Any:
    """A Pillow image whose pixels are yet to be decoded."""
    module, name = _READERS[format]
    with decoding(format):
        reader = getattr(import_module(module), name)
        image = _of_any_size(reader, data) if format == "jpeg" else reader(io.BytesIO(data))
    check_size(image, format)
    return image


def _of_any_size(reader: Any, data: bytes) -> Any:
    """Pillow's own limit is below a phone's 200 megapixels. It is global, so the host program gets it back."""
    with _pillows_limit:
        limit, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, None
        try:
            return reader(io.BytesIO(data))
        finally:
            Image.MAX_IMAGE_PIXELS = limit


def check_size(image: Any, format: str) -> None:
    limit = OTHER_MAX_MEGAPIXELS if image.info.get("progressive") else MAX_MEGAPIXELS.get(format, OTHER_MAX_MEGAPIXELS)
    if image.mode in ("I", "F"):
        limit = WIDE_GREY_MAX_MEGAPIXELS
    if image.width * image.height > limit * 1e6:
        size = f"{image.width}x{image.height}"
        cause = f"{size} is over the limit of {limit} megapixels for this {format.upper()}"
        raise UnreadableMedia(Status.TOO_LARGE, cause)


def exif_orientation(image: Any) -> int:
    """The turn that is left to us: the TIFF and HEIC readers make their own."""
    if image.format in ("TIFF", "HEIF") or not {"exif", "xmp", "Raw profile type exif"} & image.info.keys():
        return 1
    try:
        orientation = Image.Image.getexif(image).get(_ORIENTATION_TAG, 1)  # PNG's override would decode the pixels
    except Exception:  # viewers show a picture whose metadata is damaged, and so do we
        return 1
    return int(orientation) if orientation in range(1, 9) else 1


def compression_loss(image: Any, data: bytes, format: str) -> float:
    """How coarse the compression is, as the mean of a JPEG's lowest 3x3 luma quantiser steps."""
    if format == "jpeg":
        table = (image.layer and image.quantization.get(image.layer[0][3])) or [0] * 64
        return sum(table[0:3] + table[8:11] + table[16:19]) / 9
    if format == "webp" and _webp_is_lossless(data):
        return 0.0
    if format == "tiff" and "jpeg" in image.info.get("compression", ""):
        return 8.0
    if image.mode == "P" and format != "webp":
        return _USUAL_LOSS["gif"]
    return _USUAL_LOSS.get(format, 0.0)


def _webp_is_lossless(data: bytes) -> bool:
    start = 12
    while start < len(data) and data[start : start + 3] != b"VP8" or data[start : start + 4] == b"VP8X":
        size = int.from_bytes(data[start + 4 : start + 8], "little")
        start += 8 + size + size % 2
    return data[start : start + 4] == b"VP8L"
