"""Writing a result as one file or as a partitioned table."""

import csv
import io
import json
import re
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from mediaprint.engine.ddl import quoted_name
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Location
from mediaprint.sources.destinations import EXPORT_MARKER, check_destination, file_format
from mediaprint.storage.store import canonical, store_of, write_bytes

# What a spreadsheet would run. A signed number is only a number.
FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?$)\s*[=+\-@]|[\t\r]")


def export(result: DataFrame, output: Location, format: str | None = None, partition_by: Sequence[str] = ()) -> None:
    """One CSV, JSON Lines or Parquet file, by extension; or with `format`, a folder that executors write."""
    check_destination(str(output), format)
    if len(set(result.columns)) < len(result.columns):
        raise MediaprintError(f"Two columns have one name ({', '.join(result.columns)}): rename one with AS.")
    path, engine = canonical(output), engine_of(result.sparkSession)
    if format:
        # As in the lake's tables, no collation may reach the schema.
        texts = [name for name, kind in result.dtypes if kind == "string"]
        result = result.withColumns({name: F.expr(f"CAST({quoted_name(name)} AS STRING)") for name in texts})
        writer = result.write.format(format).mode("overwrite").option("overwriteSchema", True)
        writer.partitionBy(*partition_by).save(engine.table_uri(path))
        write_bytes(f"{path}/{EXPORT_MARKER}.{format}", b"")
        return
    write = {"csv": _write_csv, "jsonl": _write_json_lines, "parquet": _write_parquet}[file_format(str(output))]
    with store_of(path).create(path) as file:
        write(file, to_arrow_schema(result.schema, timezone="UTC"), engine.stream(result))


def _write_parquet(file: BinaryIO, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    with pq.ParquetWriter(file, schema) as writer:
        for batch in batches:
            writer.write_batch(batch.cast(schema))


def _write_json_lines(file: BinaryIO, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    for batch in batches:
        file.writelines(as_json(row).encode() + b"\n" for row in batch.to_pylist(maps_as_pydicts="lossy"))


def _write_csv(file: BinaryIO, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    with io.TextIOWrapper(file, encoding="utf-8", newline="") as text:
        writer = csv.writer(text)
        writer.writerow(map(_csv_cell, schema.names))
        for batch in batches:
            writer.writerows(zip(*map(_csv_column, batch.columns), strict=True))


def _csv_column(column: pa.Array) -> Iterable[Any]:
    values = column.to_pylist(maps_as_pydicts="lossy")
    return values if pa.types.is_integer(column.type) or pa.types.is_floating(column.type) else map(_csv_cell, values)


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return f"'{value}" if FORMULA.match(value) else value
    if isinstance(value, dict | list | bool):
        return as_json(value)
    return value.hex() if isinstance(value, bytes) else value


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=lambda odd: odd.hex() if isinstance(odd, bytes) else str(odd))
