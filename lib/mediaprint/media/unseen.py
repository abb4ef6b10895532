"""Files that hold more than the pictures which we can decode from them."""

import io
from typing import Any

from PIL import JpegImagePlugin

from mediaprint.media.pixels import is_deep
from mediaprint.media.stills import Still

_BITS_PER_SAMPLE, _MP_ENTRIES = 258, 0xB002
_RAW_AND_LAYER_TAGS = {330, 37724, 50706}  # sub-images, Photoshop layers, DNG
_PNG_BIT_DEPTH_AT = 24


def holds_unseen_content(still: Still) -> bool:
    """True of camera raw files, layered TIFFs, 16-bit colour, stereo pairs and motion photos."""
    image = still.header()
    match still.info.format:
        case "tiff":
            is_raw = still.data[8:10] == b"CR" or bool(_RAW_AND_LAYER_TAGS & image.tag_v2.keys())
            return is_raw or (max(image.tag_v2.get(_BITS_PER_SAMPLE, (1,))) > 8 and not is_deep(image))
        case "png":
            return still.data[_PNG_BIT_DEPTH_AT] > 8 and not is_deep(image)
        case "jpeg":
            return _has_a_clip(still.data) or ("mp" in image.info and _has_more_views(still.data))
    return _has_a_clip(still.data)


def _has_a_clip(data: bytes) -> bool:
    return any(data.find(brand, 64) > 0 for brand in (b"ftypmp4", b"ftypisom"))  # a video after the picture


def _has_more_views(data: bytes) -> bool:
    """Most multi-picture JPEGs only add a preview or a gain map."""
    image: Any = JpegImagePlugin.jpeg_factory(io.BytesIO(data))
    entries = getattr(image, "mpinfo", {}).get(_MP_ENTRIES, [])
    return any(entry["Attribute"]["MPType"].startswith("Multi-Frame") for entry in entries)
