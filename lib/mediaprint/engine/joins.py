"""Joins that are told how many rows one side has. Spark cannot know that of a checkpoint or of Python's output."""

from pyspark.sql import DataFrame

BROADCAST_ROWS = 250_000


def sized(rows: DataFrame, count: float) -> DataFrame:
    """Few rows go to every task, which spares the other side a shuffle. Many are never broadcast."""
    return rows.hint("broadcast" if count <= BROADCAST_ROWS else "merge")


def among(rows: DataFrame, keys: DataFrame, count: float) -> DataFrame:
    """The `rows` that agree with one of about `count` `keys`."""
    return rows.join(sized(keys, count), keys.columns, "semi")
