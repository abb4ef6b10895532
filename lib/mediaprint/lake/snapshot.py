"""A lake's table as Arrow, straight from its Parquet files, which are all that its Delta protocol allows."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from more_itertools import constrained_batches

from mediaprint.engine.ddl import arrow_schema
from mediaprint.lake.delta import table_of
from mediaprint.lake.schemas import TABLES
from mediaprint.storage.delta import write_data_file
from mediaprint.storage.local import native_path
from mediaprint.storage.store import is_s3, store_of

if TYPE_CHECKING:
    from deltalake import DeltaTable

FILE_BYTES, PART_ROWS = 64 << 20, 32_768


class Snapshot:
    """One version of a table that is not partitioned."""

    def __init__(self, lake: str, table: str, opened: DeltaTable | None = None) -> None:
        self._folder, self._opened = f"{lake}/{table}", (opened := opened or table_of(lake, table))
        self.schema = arrow_schema(TABLES[table])
        names: Any = opened.get_add_actions()["path"].to_pylist() if opened and opened.file_uris() else []
        self.files = sorted(f"{lake}/{table}/{unquote(name)}" for name in names)

    def read(self, columns: Sequence[str] = (), where: Callable[[pa.Table], Any] | None = None) -> pa.Table:
        """`where` gives the mask of a part's wanted rows."""
        parts = [part.filter(where(part)) if where else part for part in self.parts(columns)]
        return pa.concat_tables(parts or [pa.Table.from_batches([], self._schema_of(columns))])

    def parts(self, columns: Sequence[str] = ()) -> Iterator[pa.Table]:
        """Some rows at a time, with null for the columns that an older lake lacks."""
        schema = self._schema_of(columns)
        for path in self.files:
            with store_of(path).open(path) if is_s3(path) else pa.OSFile(native_path(path)) as file:
                stored = pq.ParquetFile(file, pre_buffer=False, buffer_size=1 << 20)
                present = [name for name in schema.names if name in stored.schema_arrow.names]
                for part in stored.iter_batches(PART_ROWS, columns=present):
                    filled = (part[f.name] if f.name in present else pa.nulls(len(part), f.type) for f in schema)
                    yield pa.Table.from_arrays(list(filled), schema=schema)

    def replace(self, parts: Iterable[pa.Table]) -> None:
        """One commit that takes away this version's files, and so none that were added since.

        delta-rs could merge and delete by itself, but not under every folder name.
        """
        assert self._opened
        batches = constrained_batches(parts, FILE_BYTES, get_len=lambda part: part.nbytes, strict=False)
        tables = (pa.concat_tables(some) for some in batches if some)
        added: list[Any] = [write_data_file(self._folder, rows, {}) for rows in tables if len(rows)]
        self._opened.create_write_transaction(added, "overwrite", self._opened.schema())

    def _schema_of(self, columns: Sequence[str]) -> pa.Schema:
        return pa.schema([self.schema.field(name) for name in columns]) if columns else self.schema
