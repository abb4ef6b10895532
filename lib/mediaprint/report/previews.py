"""Small colour pictures of a source, for the page. This runs in the decoding process."""

import io
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from PIL import Image

from mediaprint.errors import StoreError
from mediaprint.media.opening import open_media
from mediaprint.sources.content import LOCATION, Content, is_unchanged

SIDE = 400
QUALITY = 65


def previews_of(file: Mapping[str, Any]) -> list[bytes]:
    """A picture for each of the row's `times`. A file that changed would show what was never compared."""
    if file["stamp"] is None or not is_unchanged(file):
        raise StoreError("changed or missing")
    with Content({column: file[column] for column in LOCATION}).open() as source:
        return previews_at(open_media(source), file["times"])


def previews_at(media: Any, times: Sequence[float | None]) -> list[bytes]:
    """For a video, None stands for its middle."""
    if media.info.kind == "image":
        return [preview(media.rgb(SIDE))] * len(times)
    middle_s = (media.info.duration_s or 0) / 2
    return [preview(media.frame_at(middle_s if time_s is None else time_s)) for time_s in times]


def preview(pixels: np.ndarray) -> bytes:
    """Encoded afresh, so that none of the source's metadata reaches the page."""
    image, file = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((SIDE, SIDE))
    image.save(file, "WEBP", quality=QUALITY, method=2)
    return file.getvalue()
