"""The options that every command shares, and the Spark session that they describe."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from collections.abc import Iterator

    from pyspark.sql import SparkSession

SMALL_FILES = 5000
SMALL_LAKE_BYTES = 40 << 20
SMALL_TABLE_BYTES = 2 << 20


@dataclass
class State:
    json: bool = False
    master: str | None = None
    spark_settings: dict[str, str] = field(default_factory=dict)
    session: SparkSession | None = None


state = State()


def spark_for(*paths: str | None, small: bool | None = None) -> SparkSession:
    """A session for work on these sources, lakes and outputs. `small` overrides the guess from their sizes."""
    from mediaprint.engine.session import start_session
    from mediaprint.sources.store import is_s3

    given = [path for path in paths if path]
    small = all(map(_is_small, given)) if small is None else small
    # Only tables go through Hadoop: media on S3 needs no jars.
    s3 = any(is_s3(path) and _is_table(path) for path in given)
    state.session = start_session(master=state.master, s3=s3, small=small, settings=state.spark_settings)
    return state.session


def _is_table(path: str) -> bool:
    from mediaprint.sources.store import LAKE_MARKER, canonical, find

    path = canonical(path)
    if path.lower().endswith((".parquet", ".jsonl", ".ndjson")) or not find(path):
        return not any(char in path for char in "*?[{")
    return any(find(f"{path}/{name}") for name in (LAKE_MARKER, "_delta_log", "_SUCCESS"))


def _is_small(path: str) -> bool:
    """Whether the JVM will see few rows. Only a local path can tell that quickly."""
    if "://" in path or any(char in path for char in "*?[{"):
        return False
    files = list(islice(_files_under(path), SMALL_FILES + 1))
    tables = (".parquet", ".tar", ".gz", ".tgz", ".csv", ".tsv", ".txt", ".jsonl")
    table_bytes = sum(os.path.getsize(file) for file in files if file.lower().endswith(tables) and os.path.exists(file))  # noqa: PTH202, PTH110
    is_lake = any(file.endswith("/mediaprint.json") for file in files)
    return len(files) <= SMALL_FILES and table_bytes <= (SMALL_LAKE_BYTES if is_lake else SMALL_TABLE_BYTES)


def _files_under(path: str) -> Iterator[str]:
    yield path
    for folder, _, names in os.walk(path):
        yield from (f"{folder}/{name}" for name in names)
