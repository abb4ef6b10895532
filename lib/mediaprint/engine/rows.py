"""Moving rows between Spark and Python as Arrow batches."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql.pandas.types import to_arrow_schema
from pyspark.sql.types import StructType

Row = dict[str, Any]
BATCH_ROWS = 2048
BATCH_BYTES = 16 << 20


@cache
def struct_of(ddl: str) -> StructType:
    schema = StructType.fromDDL(ddl)
    assert isinstance(schema, StructType)
    return schema


def arrow_schema(ddl: str) -> pa.Schema:
    return to_arrow_schema(struct_of(ddl), timezone="UTC")


def frame_of(spark: SparkSession, rows: Iterable[Mapping[str, Any]], ddl: str) -> DataFrame:
    """A few rows from the driver. Through Arrow they need no Python worker."""
    return spark.createDataFrame(pa.Table.from_pylist(list(rows), arrow_schema(ddl)), struct_of(ddl))


def map_rows(frame: DataFrame, function: Callable[[Iterator[Row]], Iterable[Row]], ddl: str) -> DataFrame:
    """`mapInArrow` over each partition's rows as dicts. Missing keys become null, and extra keys are ignored."""
    schema = arrow_schema(ddl)

    def convert(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for rows in _batched(function(row for batch in batches for row in batch.to_pylist())):
            yield pa.RecordBatch.from_pylist(rows, schema)

    return frame.mapInArrow(convert, struct_of(ddl))


def _batched(rows: Iterable[Row]) -> Iterator[list[Row]]:
    batch, size = [], 0
    for row in rows:
        batch.append(row)
        size += 48 * len(row.get("codes") or ()) + len(row.get("thumbnail") or b"")
        if len(batch) >= BATCH_ROWS or size >= BATCH_BYTES:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def stream_batches(frame: DataFrame) -> Iterator[pa.RecordBatch]:
    """The rows in order, with one partition at a time on the driver."""

    def pack(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in batches:
            sink = pa.BufferOutputStream()
            with pa.ipc.new_stream(sink, batch.schema, options=pa.ipc.IpcWriteOptions(compression="lz4")) as writer:
                writer.write_batch(batch)
            yield pa.record_batch({"batch": [sink.getvalue().to_pybytes()]})

    # Without the checkpoint, the iterator would compute one partition at a time.
    for row in frame.mapInArrow(pack, "batch BINARY").localCheckpoint().toLocalIterator():
        yield from pa.ipc.open_stream(bytes(row.batch))
