"""Sharing files out among tasks."""

import math

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.session import engine_of

# In balancing tasks, opening a file costs as much as reading this many bytes.
FILE_COST_BYTES = 50_000
TASK_BYTES = 256 << 20
SHARD_SPAN_BYTES = 16 << 20


def cost_bytes() -> Column:
    return F.coalesce("size", F.lit(0)) + FILE_COST_BYTES


def balanced(listing: DataFrame, files: int, total_cost: int) -> DataFrame:
    """Spread files over tasks of about equal bytes, with each shard's members together and in order."""
    engine = engine_of(listing.sparkSession)
    slots = engine.slots
    rounds = min(8, math.ceil(total_cost / slots / (16 << 20)))
    tasks = max(1, min(files, max(slots * rounds, math.ceil(total_cost / TASK_BYTES))))
    name = F.lower("container")
    span = F.when(name.endswith(".tar"), F.floor(F.col("position") / SHARD_SPAN_BYTES)).when(
        ~name.rlike(r"gz$"), F.floor(F.col("position") * F.col("size") / TASK_BYTES)
    )
    return engine.in_order(listing, tasks, F.xxhash64(F.coalesce("container", "path"), span), ["position", "path"])
