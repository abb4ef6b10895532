"""Pictures, clips and overlays of listed files, each made when it is asked for."""

from functools import lru_cache
from typing import Any

from mediaprint.engine.isolation import isolated_map
from mediaprint.errors import MediaprintError
from mediaprint.pipelines.settings import TIMEOUT_S
from mediaprint.pipelines.verdicts.verdict import File
from mediaprint.review.listed import ListedFiles

SCREEN_SIDE, LARGEST_SIDE = 1400, 12_000
LONGEST_CLIP_S = 10.0


class NotListed(MediaprintError):
    def __init__(self) -> None:
        super().__init__("The lake does not list this file.")


def picture(files: ListedFiles, file: File, side: int, time_s: float | None) -> Any:
    location = _location(files, file)
    make = _picture if side > SCREEN_SIDE else _remembered_picture
    try:
        return make(tuple(location.items()), min(max(side, 16), LARGEST_SIDE), time_s)
    except MediaprintError as error:
        from mediaprint.review.rendering import Picture

        if thumbnail := files.thumbnail(file.media_id):
            note = f"Stored thumbnail: the file is {error}" if "missing" in str(error) else f"Stored thumbnail: {error}"
            return Picture(thumbnail, "image/jpeg", {"kind": "image", "size": location["size"], "note": note})
        raise


def clip(files: ListedFiles, file: File, start_s: float, end_s: float, length_s: float) -> bytes:
    from mediaprint.review.rendering import ClipOrder

    return _decoded(ClipOrder(_location(files, file), max(0, start_s), max(0, end_s), min(length_s, LONGEST_CLIP_S)))


def warm_up() -> None:
    """Start a decoding process, while the lake is still being read."""
    from mediaprint.review.rendering import render

    list(isolated_map(callable, [render], TIMEOUT_S))


def _location(files: ListedFiles, file: File) -> dict[str, Any]:
    if location := files.location(file):
        return location
    raise NotListed


def _picture(location: tuple[tuple[str, Any], ...], side: int, time_s: float | None) -> Any:
    from mediaprint.review.rendering import PictureOrder

    return _decoded(PictureOrder(dict(location), side, time_s))


_remembered_picture = lru_cache(maxsize=64)(_picture)


def _decoded(order: Any) -> Any:
    from mediaprint.review.rendering import render

    ((_, result),) = isolated_map(render, [order], TIMEOUT_S)
    if isinstance(result, MediaprintError):
        raise result
    return result
