"""A few contents against a large lake: one scan, with no shuffle, picks out the contents that the join could find."""

from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame

from mediaprint.engine.sharing import share
from mediaprint.hamming.cells import Cells
from mediaprint.pipelines.lookup.probes import Picked

Picker = Callable[[pa.RecordBatch], Picked]
# Enough for each cell's few codes to be laid out once for many of the lake's.
CODES_AT_ONCE = 400_000


def near_contents(
    many: DataFrame, few: DataFrame, meetings: Sequence[tuple[Picker, Picker]], radius: int, cells: Cells | None
) -> DataFrame:
    """The rows of `many` that have a code near one of `few`, which is collected.

    Each meeting picks the codes of the few, and the codes of the many that they are compared with.
    """
    from mediaprint.hamming.reach import Reach

    contents = pa.concat_batches(few.toArrow().to_batches())
    shared = share(
        many.sparkSession, [(Reach(ours(contents).codes, radius, cells), theirs) for ours, theirs in meetings]
    )

    def scan(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for batch in _gathered(batches):
            near = np.zeros(len(batch), bool)
            for reach, pick in shared.value:
                picked = pick(batch)
                near[picked.owner[reach.covers(picked.codes)]] = True
            yield batch.filter(near)

    return many.mapInArrow(scan, many.schema)


def _gathered(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    held, codes = [], 0
    for batch in batches:
        held.append(batch)
        if (codes := codes + len(batch["codes"].values)) >= CODES_AT_ONCE:
            yield pa.concat_batches(held)
            held, codes = [], 0
    if held:
        yield pa.concat_batches(held)
