"""The options that every command shares, and the Spark session that they describe."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from mediaprint.engine.session import start_session, wants_apache_spark
from mediaprint.storage.store import DELTA_LOG, LAKE_MARKER, canonical, find, is_s3

if TYPE_CHECKING:
    from pyspark.sql import SparkSession


@dataclass
class State:
    json: bool = False
    master: str | None = None
    spark_settings: dict[str, str] = field(default_factory=dict)
    session: SparkSession | None = None

    @property
    def wants_apache_spark(self) -> bool:
        return wants_apache_spark(self.master, self.spark_settings)


state = State()


def spark_for(*paths: str | None) -> SparkSession:
    """A session for work on these sources, lakes and outputs."""
    # Only tables go through Hadoop: media on S3 needs no jars.
    s3 = state.wants_apache_spark and any(is_s3(path) and _is_table(path) for path in paths if path)
    state.session = start_session(master=state.master, s3=s3, settings=state.spark_settings)
    return state.session


def _is_table(path: str) -> bool:
    path = canonical(path)
    if path.lower().endswith((".parquet", ".jsonl", ".ndjson")) or not find(path):
        return not any(char in path for char in "*?[{")
    return any(find(f"{path}/{name}") for name in (LAKE_MARKER, DELTA_LOG, "_SUCCESS"))
