"""The live rows of a user's Delta table, through delta-rs. Their bytes are read from the Parquet files themselves."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from mediaprint.errors import MediaprintError
from mediaprint.sources.globs import as_pattern, at_or_below
from mediaprint.storage.delta import open_table
from mediaprint.storage.store import DELTA_LOG, canonical, find, folder_marked, is_s3

if TYPE_CHECKING:
    import pyarrow as pa


class LiveFile(NamedTuple):
    path: str
    partition: dict[str, Any]
    deleted: frozenset[int]  # row numbers, from a deletion vector


@dataclass(frozen=True)
class Snapshot:
    version: int
    schema: pa.Schema
    stored_names: dict[str, str]  # under column mapping, the files call a column something else
    files: dict[str, LiveFile]


def table_around(path: str) -> str | None:
    """The Delta table that the path is, or lies in."""
    return folder_marked(f"{path}/", DELTA_LOG)


class TablesAround(dict[str, str | None]):
    """By folder, so that a thousand shards on S3 do not each ask for all the folders above them."""

    def __missing__(self, folder: str) -> str | None:
        return self.setdefault(folder, table_around(folder))


def snapshot(table: str) -> Snapshot:
    """The table as it is now. One that has not changed is not read again."""
    cached = _cached_snapshot(table)
    last, following = (find(_commit(table, cached[0].version + ahead)) for ahead in (0, 1))
    if following or last != cached[1]:
        _cached_snapshot.cache_clear()
    return _cached_snapshot(table)[0]


def live_files(table: str, source: str) -> list[LiveFile]:
    """Those that a source names: the table, a partition folder, one file or a glob."""
    files = snapshot(table).files.values()
    if source == table:
        return list(files)
    is_named = at_or_below(as_pattern(source))
    return [file for file in files if is_named(file.path)]


def is_live(file: str, row: int, table: str) -> bool:
    live = snapshot(table).files.get(file)
    return live is not None and row not in live.deleted


def live_records(file: LiveFile, stored_names: dict[str, str], columns: Sequence[str]) -> Iterator[tuple[int, dict]]:
    """Each live row's number in its file, and those of its columns, by the table's names for them."""
    from mediaprint.sources.parquet_cells import parquet_records

    in_file = {name: stored_names[name] for name in columns if name not in file.partition}
    for row, record in enumerate(parquet_records(file.path, list(in_file.values()))):
        if row not in file.deleted:
            yield row, file.partition | {name: record.get(stored) for name, stored in in_file.items()}


def _commit(table: str, version: int) -> str:
    return f"{table}/{DELTA_LOG}/{version:020}.json"


@lru_cache(maxsize=8)
def _cached_snapshot(table: str) -> tuple[Snapshot, object]:
    from deltalake.exceptions import DeltaError

    try:
        found = _read_snapshot(table)
    except DeltaError as error:
        raise MediaprintError(f"{table} cannot be read as a Delta table: {str(error).splitlines()[0]}") from None
    return found, find(_commit(table, found.version))


def _read_snapshot(path: str) -> Snapshot:
    import pyarrow as pa
    import pyarrow.compute as pc

    if (table := open_table(path)) is None:
        raise MediaprintError(f"{path} is a Delta table without a commit.")
    deleted = {}
    for batch in pa.RecordBatchReader.from_stream(table.deletion_vectors()):
        for uri, kept in zip(batch["filepath"].to_pylist(), batch["selection_vector"], strict=True):
            deleted[_file_path(path, uri)] = frozenset(pc.indices_nonzero(pc.invert(kept.values)).to_pylist())
    actions = pa.table(table.get_add_actions())
    files = {}
    for action in actions.select([name for name in ("path", "partition") if name in actions.column_names]).to_pylist():
        file = _file_path(path, action["path"])
        files[file] = LiveFile(file, action.get("partition") or {}, deleted.get(file, frozenset()))
    fields = json.loads(table.schema().to_json())["fields"]
    names = {one["name"]: one["metadata"].get("delta.columnMapping.physicalName", one["name"]) for one in fields}
    return Snapshot(table.version(), pa.schema(table.schema().to_arrow()), names, files)


def _file_path(table: str, uri: str) -> str:
    """The log's paths are URIs: relative ones, unless the table is a shallow clone."""
    if uri.startswith("file:"):
        return canonical(uri)
    return canonical(unquote(uri) if is_s3(uri) or uri.startswith("/") else f"{table}/{unquote(uri)}")
