"""Media stored in a Parquet column: plain binary (img2dataset) or a struct with `bytes` (Hugging Face)."""

import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, count, islice, repeat
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mediaprint.errors import MediaprintError
from mediaprint.media.sniff import HEAD_BYTES, is_media
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import Member
from mediaprint.storage.store import store_of

BATCH_ROWS = 16


def media_column(schema: pa.Schema, layout: Layout, table: str) -> str | None:
    """The column that holds media, if any does."""
    found = [field.name for field in schema if _holds_bytes(field.type)]
    if layout.media_column:
        found = [name for name in found if name == layout.media_column]
    if len(found) > 1:
        raise MediaprintError(f"{table} has several binary columns ({', '.join(found)}): name one with --media-column.")
    return found[0] if found else None


def require_columns(names: list[str], layout: Layout, table: str) -> None:
    for name in filter(None, (layout.media_column, layout.id_column, *layout.keep_columns)):
        if name not in names:
            raise MediaprintError(f"{table} has no column {name!r}; it has: {', '.join(names)}.")


def cell_path(file: str, column: str, row: int) -> str:
    return f"{file}#{column}/{row}"


def parquet_records(file: str, columns: Sequence[str]) -> Iterator[dict[str, Any]]:
    """Every row, with those of the columns that the file has."""
    with store_of(file).open(file) as stream:
        table = pq.ParquetFile(stream)
        batches = table.iter_batches(columns=list(columns), use_threads=False)
        records = (record for batch in batches for record in batch.to_pylist())
        yield from islice(chain(records, repeat({})), table.metadata.num_rows)


def schema_and_cell_size(file: str) -> tuple[pa.Schema, int]:
    """Listing does not read the media, so the size is an estimate."""
    with store_of(file).open(file) as stream:
        table = pq.ParquetFile(stream)
        return table.schema_arrow, stream.seek(0, 2) // max(1, table.metadata.num_rows)


def list_cells(file: str, layout: Layout) -> Iterator[Member]:
    schema, size = schema_and_cell_size(file)
    if (column := media_column(schema, layout, file)) is None:
        return
    require_columns(schema.names, layout, file)
    id_column = layout.id_among(schema.names)
    has_name = pa.types.is_struct(schema.field(column).type) and "path" in schema.field(column).type.names
    wanted = [*filter(None, [id_column]), *layout.keep_columns, *[f"{column}.path"] * has_name]
    for row, record in enumerate(parquet_records(file, wanted)):
        described = layout.described(record, id_column)
        if has_name and not id_column:
            described["source_id"] = (record[column] or {}).get("path")
        yield {**described, "path": cell_path(file, column, row), "position": row, "size": size}


def columns_unless_media(file: str) -> list[str] | None:
    """Its column names, or None if its first rows hold media. The thumbnails in a result of ours are not that."""
    with suppress(pa.ArrowException, OSError), store_of(file).open(file) as stream:
        table = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
        binary = [field.name for field in table.schema_arrow if _holds_bytes(field.type) and field.name != "thumbnail"]
        rows = (row for batch in islice(table.iter_batches(BATCH_ROWS, columns=binary), 8) for row in batch.to_pylist())
        holds_media = any(is_media(bytes_of(cell)[:HEAD_BYTES]) for row in rows for cell in row.values())
        return None if holds_media else table.schema_arrow.names
    return []


def read_cell(location: Mapping[str, Any]) -> bytes:
    column = location["path"][len(location["container"]) + 1 :].rpartition("/")[0]
    try:
        cursor = _cursor(location["container"], location["stamp"], column, threading.get_ident())
        cell = cursor.value_at(location["position"])
    except (pa.ArrowException, KeyError, IndexError) as error:
        _cursor.cache_clear()
        raise OSError(f"its Parquet file has no such cell ({error})") from None
    return bytes_of(cell)


def bytes_of(cell: Any) -> bytes:
    """Delta's column mapping renames a struct's fields too, so `bytes` may have to be found by its type."""
    if isinstance(cell, dict):
        cell = cell.get("bytes", next((value for value in cell.values() if isinstance(value, bytes)), None))
    return cell or b""


def _holds_bytes(kind: pa.DataType) -> bool:
    if pa.types.is_struct(kind):
        return "bytes" in kind.names
    return pa.types.is_binary(kind) or pa.types.is_large_binary(kind) or pa.types.is_binary_view(kind)


class _Cursor:
    """Streams one column, so that memory does not grow with the row group. Ascending rows are cheapest."""

    def __init__(self, file: str, column: str) -> None:
        self.table = pq.ParquetFile(store_of(file).open(file), buffer_size=1 << 20, pre_buffer=False)
        self.column = column
        self.start = self.group_end = 0
        self.values: Any = []

    def value_at(self, row: int) -> Any:
        if not self.start <= row < self.group_end:
            self._open_group_of(row)
        while row >= self.start + len(self.values):
            self.start += len(self.values)
            self.values = next(self.batches).column(self.column)
        return self.values[row - self.start].as_py()

    def _open_group_of(self, row: int) -> None:
        self.group_end, self.values = 0, []
        for group in count():
            self.start, self.group_end = self.group_end, self.group_end + self.table.metadata.row_group(group).num_rows
            if row < self.group_end:
                self.batches = self.table.iter_batches(BATCH_ROWS, [group], [self.column], use_threads=False)
                return


@lru_cache(maxsize=8)
def _cursor(file: str, stamp: str, column: str, thread: int) -> _Cursor:
    return _Cursor(file, column)
