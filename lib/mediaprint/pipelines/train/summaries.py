"""Summarising a training set in one pass on the executors, and merging the parts there too."""

import pickle
from collections.abc import Callable, Iterable, Iterator

import pyarrow as pa
from pyspark.sql import DataFrame

from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.projection.training_set import TrainingSet

MOST_MERGERS = 32
_PART = "part BINARY"


def summarise(rows: DataFrame, parts_of: Callable[[Iterable[pa.RecordBatch]], Iterable[TrainingSet]]) -> TrainingSet:
    """Merge what `parts_of` makes of each partition. The driver receives one summary, however many there are."""
    parts = rows.mapInArrow(lambda batches: _merged(parts_of(batches)), _PART)
    mergers = min(MOST_MERGERS, engine_of(rows.sparkSession).slots // 4)
    for width in (mergers, 1) if mergers > 1 else (1,):
        parts = parts.repartition(width).mapInArrow(lambda batches: _merged(_unpacked(batches)), _PART)
    whole = next(_unpacked(parts.toArrow().to_batches()), TrainingSet())
    if whole.fault:
        raise MediaprintError(whole.fault)
    return whole


def _merged(parts: Iterable[TrainingSet]) -> Iterator[pa.RecordBatch]:
    whole = TrainingSet()
    try:
        for part in parts:
            whole.absorb(part)
    except MediaprintError as error:
        whole = TrainingSet(fault=str(error))
    yield pa.record_batch({"part": [pickle.dumps(whole, pickle.HIGHEST_PROTOCOL)]})


def _unpacked(batches: Iterable[pa.RecordBatch]) -> Iterator[TrainingSet]:
    return (pickle.loads(part.as_py()) for batch in batches for part in batch["part"])
