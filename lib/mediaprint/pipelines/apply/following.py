"""The lake follows what `apply` and `undo` did, so that the next run finds nothing to read again."""

import io
import uuid
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from mediaprint.lake.delta import append_rows, table_of, writable_table
from mediaprint.lake.folder import LakeFolder
from mediaprint.lake.lease import writer_lease
from mediaprint.lake.snapshot import Snapshot
from mediaprint.pipelines.apply.moving import delete, write_durably
from mediaprint.pipelines.apply.quarantine import JOURNAL, Quarantine
from mediaprint.sources.listed import file_row
from mediaprint.storage.entry import Entry
from mediaprint.storage.store import LAKE_MARKER, find, store_of

Listed = dict[str, Any]  # a row of the lake's `files`
RESTAMPED = ("modified", "stamp", "object_id")


def follow_apply(lake: str, quarantine: Quarantine | None, moved: Collection[str], linked: dict[str, Entry]) -> None:
    """Moved files leave the lake, and their rows wait in the quarantine. Each step can be repeated after a kill."""
    with writer_lease(lake):
        LakeFolder(lake).adopt_format()
        files, gone = Snapshot(lake, "files"), pa.array(list(moved), pa.string())
        leaving = [rows for part in files.parts() if len(rows := part.filter(pc.is_in(part["path"], gone)))]
        if quarantine and leaving:
            file = io.BytesIO()
            pq.write_table(pa.concat_tables(leaving).replace_schema_metadata({"lake": lake}), file)
            write_durably(f"{quarantine.path}/{JOURNAL}/{uuid.uuid4().hex}.parquet", file.getvalue())
        stays = {"keep": True, "reason": "the same file as its keeper", "overruled": None}
        _rewrite(lake, "decisions", moved, linked, lambda row: row | stays)
        _rewrite(lake, "files", moved, linked, lambda row: _restamped(row, linked[row["path"]]))


def follow_undo(quarantine: Quarantine) -> None:
    """Put back the rows of the files that are back."""
    for name in _saved(quarantine):
        saved = pq.ParquetFile(io.BytesIO(store_of(name).read(name))).read()
        lake, rows = saved.schema.metadata[b"lake"].decode(), saved.to_pylist()
        still_held = [row for row in rows if quarantine.has_taken(row["path"], row["media_id"] or "")]
        # A file that came back with another stamp is left for the next run to read.
        back = [_restamped(row, now) for row in rows if (now := find(row["path"])) and now.stamp == row["stamp"]]
        if back and find(f"{lake}/{LAKE_MARKER}"):
            with writer_lease(lake):
                _add_files(lake, back)
        if not still_held:
            delete(name)


def _saved(quarantine: Quarantine) -> list[str]:
    with suppress(FileNotFoundError):
        found = store_of(quarantine.path).children(f"{quarantine.path}/{JOURNAL}")
        return [one.path for one in found if one.name.endswith(".parquet")]
    return []


def _restamped(row: Listed, entry: Entry) -> Listed:
    now = dict(file_row(row["root"], entry))
    return row | {name: now[name] for name in RESTAMPED}


def _rewrite(
    lake: str, table: str, gone: Collection[str], changed: Collection[str], change: Callable[[Listed], Listed]
) -> None:
    if not table_of(lake, table):
        return
    stored, touched = Snapshot(lake, table, writable_table(lake, table)), pa.array([*gone, *changed], pa.string())
    if not any(pc.any(pc.is_in(part["path"], touched)).as_py() for part in stored.parts(["path"])):
        return

    def parts() -> Iterator[pa.Table]:
        for part in stored.parts():
            is_touched = pc.is_in(part["path"], touched)
            yield part.filter(pc.invert(is_touched))
            rows = part.filter(is_touched).to_pylist() if changed else []
            yield pa.Table.from_pylist([change(row) for row in rows if row["path"] in changed], stored.schema)

    stored.replace(parts())


def _add_files(lake: str, rows: list[Listed]) -> None:
    new, paths = {(row["collection"], row["path"]): row for row in rows}, pa.array([row["path"] for row in rows])
    for part in Snapshot(lake, "files").parts(["collection", "path"]):
        for known in part.filter(pc.is_in(part["path"], paths)).to_pylist():
            new.pop((known["collection"], known["path"]), None)
    if new:
        append_rows(lake, "files", new.values())
