"""Reading the few pictures that `show` draws, on this machine."""

from typing import Any

from mediaprint.engine.isolation import isolated_map
from mediaprint.errors import MediaprintError, StoreError
from mediaprint.pipelines.reading import opened
from mediaprint.pipelines.settings import TIMEOUT_S
from mediaprint.report.gallery import Shown
from mediaprint.report.previews import previews_at
from mediaprint.sources.content import Content, media_id_of, read_failure
from mediaprint.sources.locating import locate

LARGEST_COMPARED_BYTES = 64 << 20  # a larger file is drawn without hashing it first


def draw_pictures(files: list[Shown]) -> None:
    """In order of path, so that each shard is opened once."""
    wanted = sorted((file for file in files if file.pictures), key=lambda file: file.path)
    for file, result in isolated_map(_facts_and_pictures, wanted, TIMEOUT_S):
        if isinstance(result, MediaprintError):
            file.note = str(result)
        else:
            file.facts, file.pictures = result[0], dict(zip(file.pictures, result[1], strict=True))


def _facts_and_pictures(file: Shown) -> tuple[dict[str, Any], list[bytes]]:
    try:
        location = locate(file.path)
    except OSError as error:
        raise StoreError(read_failure(error)) from None
    with Content(location).open() as source:
        size = source.seek(0, 2)
        if file.media_id and size <= LARGEST_COMPARED_BYTES and media_id_of(source) != file.media_id:
            raise StoreError("changed since it was indexed")
        source.seek(0)
        with opened(source) as media:
            facts = {name: getattr(media.info, name) for name in ("format", "width", "height", "duration_s")}
            return facts | {"size": size}, previews_at(media, list(file.pictures))
