"""Ways to combine DataFrames that give the same rows, at a fair cost, on every engine."""

from functools import reduce

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.session import engine_of

BROADCAST_ROWS = 250_000


def sized(rows: DataFrame, count: float) -> DataFrame:
    """Few rows go to every task, which spares the other side a shuffle. Many are never broadcast.

    Spark cannot size a checkpoint or Python's output by itself.
    """
    return rows.hint("broadcast" if count <= BROADCAST_ROWS else "merge")


def among(rows: DataFrame, keys: DataFrame, count: float) -> DataFrame:
    """The `rows` that agree with one of about `count` `keys`."""
    return engine_of(rows.sparkSession).among(rows, sized(keys, count))


def union_of(*frames: DataFrame) -> DataFrame:
    """By name, with null for the columns that a frame lacks. Sail's own union would leave those without a type."""
    types = {field.name: field.dataType for frame in reversed(frames) for field in frame.schema}

    def completed(frame: DataFrame) -> DataFrame:
        own = set(frame.columns)
        return frame.select([name if name in own else F.lit(None).cast(types[name]).alias(name) for name in types])

    return reduce(lambda first, second: first.union(second), map(completed, frames))


def checkpointed(rows: DataFrame) -> DataFrame:
    """Computed once. In a run, its scratch space does that and frees the rows again."""
    return engine_of(rows.sparkSession).checkpoint(rows)
