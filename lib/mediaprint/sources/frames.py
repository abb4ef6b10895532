"""A DataFrame as a source: of paths, like a manifest, or of bytes, which must be kept where they can be read again."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from blake3 import blake3
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import to_arrow_schema

from mediaprint.engine.rows import map_rows
from mediaprint.errors import MediaprintError
from mediaprint.sources.content import overlapped
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import Listed, file_row
from mediaprint.sources.parquet_cells import bytes_of, media_column
from mediaprint.sources.roots import FRAME_ROOT
from mediaprint.sources.table_rows import PATH_COLUMNS, Columns, Record, columns_of
from mediaprint.sources.tables import list_paths, records_of
from mediaprint.storage.entry import LISTING
from mediaprint.storage.store import find, store_of, write_bytes


def list_frame(
    spark: SparkSession, frame: Any, layout: Layout, exclude: tuple[str, ...], store: str | None
) -> DataFrame:
    """`frame` is Spark's or pandas'. `store` is the folder for rows of bytes, if they may be kept."""
    rows = frame if isinstance(frame, DataFrame) else spark.createDataFrame(frame)
    schema = to_arrow_schema(rows.schema, timezone="UTC")
    columns = columns_of(schema.names, media_column(schema, layout, "The DataFrame"), layout, "The DataFrame")
    if not columns.holds_bytes:
        return list_paths(rows, FRAME_ROOT, f"{Path.cwd()}/", columns, exclude)
    if store is None:
        raise MediaprintError(
            "A DataFrame of bytes needs a lake that may keep pictures, and index, dedup or match: "
            "write it as Parquet and name that instead."
        )
    names = [columns.id, *(name for name in schema.names if name.lower() in PATH_COLUMNS)]
    if (id_column := next(filter(None, names), None)) is None:
        raise MediaprintError("A DataFrame of bytes needs a column that names its rows: give it as id_column.")
    columns = columns._replace(id=id_column)
    return map_rows(records_of(rows, columns), partial(_stored_rows, store, columns), LISTING)


def _stored_rows(store: str, columns: Columns, records: Iterator[Record]) -> Iterator[Listed]:
    """Each file is named by its row's id and bytes, so the same row is the same file in every run."""

    def stored(record: Record) -> Listed:
        described, data = columns.described(record), bytes_of(record[columns.media])
        name = blake3(repr(described["source_id"]).encode() + data).hexdigest(16)
        if not find(path := f"{store}/{name[:2]}/{name}"):
            write_bytes(path, data)
        return {**file_row(FRAME_ROOT, store_of(path).stat(path)), **described}

    return overlapped(stored, records)
