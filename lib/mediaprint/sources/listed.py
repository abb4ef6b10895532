"""The rows of a listing."""

from datetime import UTC, datetime
from typing import Any

from mediaprint.sources.layout import Layout
from mediaprint.storage.store import Entry

UNLISTED = "unlisted"  # a folder or shard whose files are unknown
UNAVAILABLE = "unavailable"  # a file that the store did not deliver, which the next run tries again


def file_row(root: str, entry: Entry) -> dict[str, Any]:
    return {
        "root": root,
        "path": entry.path,
        "size": entry.size,
        "modified": datetime.fromtimestamp(entry.modified_ns / 1e9, UTC),
        "stamp": entry.stamp,
        "object_id": entry.object_id,
    }


def as_member(file: dict[str, Any], member: dict[str, Any], layout: Layout) -> dict[str, Any]:
    inherited = {"container": file["path"], "stamp": layout.stamp(file["stamp"])}
    return file | inherited | {"object_id": f"{file['object_id']}#{member['position']}"} | member
