"""The options that every command shares, and the Spark session that they describe."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from mediaprint.sources.roots import DELTA_LOG
from mediaprint.storage.store import LAKE_MARKER, canonical, find, is_s3

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from mediaprint.engine.local_jvm import Size

# The most files for each size of session. Tables count by their bytes.
MOST_FILES: dict[Size, int] = {"small": 5000, "medium": 400_000}
LAKE_BYTES_PER_FILE = 2500
BYTES_PER_FILE = {(".tar", ".tgz", ".tar.gz"): 10_000, (".parquet", ".gz", ".csv", ".tsv", ".txt", ".jsonl"): 400}


@dataclass
class State:
    json: bool = False
    master: str | None = None
    spark_settings: dict[str, str] = field(default_factory=dict)
    session: SparkSession | None = None


state = State()


def spark_for(*paths: str | None, weight: float = 1) -> SparkSession:
    """A session for work on these sources, lakes and outputs. `weight` is the JVM's work per file, against indexing."""
    from mediaprint.engine.session import start_session

    given = [path for path in paths if path]
    files = weight * sum(map(_files_in, given))
    size: Size = next((size for size, most in MOST_FILES.items() if files <= most), "large")
    # Only tables go through Hadoop: media on S3 needs no jars.
    s3 = any(is_s3(path) and _is_table(path) for path in given)
    state.session = start_session(master=state.master, s3=s3, size=size, settings=state.spark_settings)
    return state.session


def _is_table(path: str) -> bool:
    path = canonical(path)
    if path.lower().endswith((".parquet", ".jsonl", ".ndjson")) or not find(path):
        return not any(char in path for char in "*?[{")
    return any(find(f"{path}/{name}") for name in (LAKE_MARKER, DELTA_LOG, "_SUCCESS"))


def _files_in(path: str) -> float:
    """About how many files' worth of rows the JVM will see. Only a local path can tell that quickly."""
    if "://" in path:
        return float("inf")
    if not Path(path).exists():
        path = re.sub(r"[^/]*[*?\[{].*", ".", path)
    is_lake, files = Path(path, LAKE_MARKER).exists(), 0.0
    for folder, _, names in os.walk(path) if Path(path).is_dir() else [("", [], [path])]:
        files += len(names)
        for name in names:
            if each := next((size for ends, size in BYTES_PER_FILE.items() if name.lower().endswith(ends)), None):
                with suppress(OSError):
                    files += Path(folder, name).stat().st_size / (LAKE_BYTES_PER_FILE if is_lake else each)
        if files > max(MOST_FILES.values()):
            break
    return files
