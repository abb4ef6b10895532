"""Moving rows between the engine and Python as Arrow batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import pyarrow as pa
from more_itertools import constrained_batches
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import from_arrow_schema
from pyspark.sql.types import StructType

from mediaprint.engine.ddl import arrow_schema

BATCH_ROWS = 2048
BATCH_BYTES = 16 << 20


@cache
def struct_of(ddl: str) -> StructType:
    return from_arrow_schema(arrow_schema(ddl))


def frame_of(spark: SparkSession, rows: Iterable[Mapping[str, Any]], ddl: str) -> DataFrame:
    """A few rows from the driver. Through Arrow they need no Python worker."""
    return spark.createDataFrame(pa.Table.from_pylist(list(rows), arrow_schema(ddl)), struct_of(ddl))


def map_rows(frame: DataFrame, function: Callable[[Iterator[Any]], Iterable[Any]], ddl: str) -> DataFrame:
    """`mapInArrow` over each partition's rows as dicts. Missing keys become null, and extra keys are ignored."""
    schema = arrow_schema(ddl)

    def convert(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        results = function(row for batch in batches for row in batch.to_pylist())
        for rows in constrained_batches(results, BATCH_BYTES, BATCH_ROWS, _bytes_of, strict=False):
            if rows:
                yield pa.RecordBatch.from_pylist(list(rows), schema)

    return frame.mapInArrow(convert, struct_of(ddl))


def _bytes_of(row: Mapping[str, Any]) -> int:
    return 48 * len(row.get("codes") or ()) + len(row.get("thumbnail") or b"")
