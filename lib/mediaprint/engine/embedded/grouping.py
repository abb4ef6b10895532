"""A shuffle through files. Sail's own `applyInArrow` holds every group in memory at once."""

import uuid
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from more_itertools import constrained_batches

HELD_BYTES = 64 << 20
SPILLED = "bucket INT, file STRING"


def spill(folder: Path, buckets: int, number: str, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    """Write the rows to a few files for each bucket of numbers, and yield their names."""
    for some in constrained_batches(batches, HELD_BYTES, get_len=lambda batch: batch.nbytes, strict=False):
        rows = pa.concat_batches(some)
        for bucket, part in _split(rows, rows[number].to_numpy() % buckets):
            with pa.ipc.new_stream(file := str(folder / f"{uuid.uuid4().hex}.arrow"), part.schema) as writer:
                writer.write_batch(part)
            yield pa.record_batch({"bucket": pa.array([bucket], pa.int32()), "file": [file]})


def each_group(
    function: Callable[[pa.Table], Iterator[pa.RecordBatch]], number: str, buckets: Iterable[pa.RecordBatch]
) -> Iterator[pa.RecordBatch]:
    """From rows that list the `files` of one bucket, which are then deleted."""
    for files in (files for batch in buckets for files in batch["files"].to_pylist()):
        rows = pa.concat_tables(map(_taken, files))
        for _, group in _split(rows.combine_chunks(), rows[number].to_numpy()):
            yield from function(group)


def _taken(file: str) -> pa.Table:
    with pa.ipc.open_stream(file) as reader:
        rows = reader.read_all()
    Path(file).unlink()
    return rows


def _split(rows: pa.Table, keys: np.ndarray) -> Iterator[tuple[int, pa.Table]]:
    order = np.argsort(keys, kind="stable")
    values, starts = np.unique(keys[order], return_index=True)
    for value, members in zip(values.tolist(), np.split(order, starts[1:]), strict=False):
        yield value, rows.take(members)
