"""Writing rows as one CSV, JSON Lines or Parquet file. This needs no engine."""

import csv
import io
import json
import re
from collections.abc import Iterable
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.parquet as pq

# What a spreadsheet would run. A signed number is only a number.
FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?$)\s*[=+\-@]|[\t\r]")


def write_rows(file: BinaryIO, format: str, schema: pa.Schema, batches: Iterable[pa.RecordBatch]) -> None:
    {"csv": _write_csv, "jsonl": _write_json_lines, "parquet": _write_parquet}[format](file, schema, batches)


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
