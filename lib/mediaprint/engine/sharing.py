"""What differs between a session with a `sparkContext` and one through Spark Connect."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

from pyspark import SparkContext
from pyspark.sql import SparkSession

T = TypeVar("T")


@dataclass(frozen=True)
class Shared(Generic[T]):
    value: T


def context_of(spark: SparkSession) -> SparkContext | None:
    return None if type(spark).__module__.startswith("pyspark.sql.connect") else spark.sparkContext


def share(spark: SparkSession, value: T) -> Shared[T]:
    """A handle whose `.value` executors can read: a broadcast, or a copy in each task's closure."""
    context = context_of(spark)
    return context.broadcast(value) if context else Shared(value)  # type: ignore[return-value]


def task_slots(spark: SparkSession) -> int:
    """How many tasks run at once. Connect does not say, so its shuffle width stands in."""
    if context := context_of(spark):
        return context.defaultParallelism
    width = spark.conf.get("spark.sql.shuffle.partitions") or ""
    return int(width) if width.isdigit() else 200


def runs_locally(spark: SparkSession) -> bool:
    context = context_of(spark)
    return context is not None and str(context.master).startswith("local")


@contextmanager
def with_settings(spark: SparkSession, settings: dict[str, str]) -> Iterator[None]:
    """The session is the user's, so it gets its own settings back."""
    before = {name: spark.conf.get(name, None) for name in settings}
    try:
        for name, value in settings.items():
            spark.conf.set(name, value)
        yield
    finally:
        for name, old in before.items():
            spark.conf.unset(name) if old is None else spark.conf.set(name, old)
