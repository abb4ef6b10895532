"""What a listing task does with one folder or shard."""

from collections.abc import Iterator

import pyarrow as pa

from mediaprint.errors import MediaprintError
from mediaprint.sources.content import TAR_SUFFIXES
from mediaprint.sources.delta_tables import TablesAround
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import IGNORED, Listed, Member, as_member, file_row
from mediaprint.sources.mounts import FolderMarks
from mediaprint.sources.parquet_cells import list_cells
from mediaprint.sources.roots import Root
from mediaprint.sources.tar_shards import DAMAGE, list_members
from mediaprint.sources.walking import Ignored, Unlisted, Walk, walk_files
from mediaprint.vocabulary import Status

CONTAINER_SUFFIXES = (*TAR_SUFFIXES, ".parquet")


def rows_of(unit: Walk | Root) -> Iterator[Listed]:
    marks = FolderMarks()
    if isinstance(unit, Root):
        yield file_row(unit.name, unit.entry, marks.of(unit.entry.path))
        return
    for found in walk_files(unit):
        if isinstance(found, Unlisted):
            yield {"root": unit.root, "path": found.path, "status": Status.UNLISTED, "error": found.cause}
        elif isinstance(found, Ignored):
            yield {"root": unit.root, "path": found.folder, "status": IGNORED, "size": found.files}
        else:
            yield file_row(unit.root, found, marks.of(found.path))


def members_of(layout: Layout, around: TablesAround, file: Listed) -> Iterator[Listed]:
    """A shard that is damaged, or holds no media, also gets a row of its own that says so."""
    path = file["path"]
    if file["container"] or file["status"] or not path.lower().endswith(CONTAINER_SUFFIXES):
        yield file
        return
    found: list[Member] = []
    verdict: Member = {"path": path, "position": 0}
    try:
        found.extend(_cells(path, layout, around) if path.lower().endswith(".parquet") else list_members(path, layout))
    except (*DAMAGE, pa.ArrowInvalid) as error:
        cause = str(error).partition("\n")[0]
        found.append({**verdict, "status": Status.CORRUPT, "error": f"the shard is damaged: {cause}"})
    except (OSError, MediaprintError) as error:  # part of a shard must not pass for all of it
        yield {**file, "status": Status.UNLISTED, "error": f"could not be listed: {error}"}
        return
    for member in found or [{**verdict, "status": Status.NOT_MEDIA, "error": "the shard holds no media"}]:
        yield as_member(file, member, layout)


def _cells(file: str, layout: Layout, around: TablesAround) -> Iterator[Member]:
    if table := around[file.rpartition("/")[0]]:  # reached through a link or a manifest
        raise MediaprintError(f"it may hold deleted rows: name the Delta table {table} as a source")
    return list_cells(file, layout)
