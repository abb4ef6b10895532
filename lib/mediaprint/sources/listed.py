"""The rows of a listing."""

from datetime import UTC, datetime
from typing import TypedDict

from mediaprint.sources.layout import Layout
from mediaprint.storage.entry import Entry
from mediaprint.vocabulary import Status

IGNORED = "ignored"  # the status of a trash or cache folder, whose `size` counts its files
NOT_FILES = (Status.UNLISTED.value, IGNORED)


class Listed(TypedDict, total=False):
    """A file, tar member or table row. `status` and `error` are set only when its content is unknown."""

    path: str
    root: str  # the source that listed it
    source_id: str | None
    attributes: dict[str, str | None] | None
    size: int | None
    modified: datetime
    stamp: str
    object_id: str
    container: str | None  # its shard or Parquet file
    position: int | None  # a tar member's offset, or a Parquet row's number
    folders: str | None  # see `mounts`
    status: str
    error: str


Member = Listed  # only what a shard says of it: `path`, `position`, `size` and its description


def file_row(root: str, entry: Entry, folders: str | None = None) -> Listed:
    return {
        "root": root,
        "path": entry.path,
        "size": entry.size,
        "modified": datetime.fromtimestamp(entry.modified_ns / 1e9, UTC),
        "stamp": entry.stamp,
        "object_id": entry.object_id,
        "folders": folders,
    }


def as_member(file: Listed, member: Member, layout: Layout) -> Listed:
    object_id = f"{file['object_id']}#{member['position']}"
    return {**file, "container": file["path"], "stamp": layout.stamp(file["stamp"]), "object_id": object_id, **member}
