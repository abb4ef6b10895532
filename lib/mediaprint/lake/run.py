"""One run that writes to a lake: its lease, its scratch space and its row in `runs`."""

from __future__ import annotations

import json
import logging
import platform
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.rows import frame_of
from mediaprint.engine.sharing import runs_locally
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Lake
from mediaprint.lake.lease import writer_lease
from mediaprint.lake.schemas import TABLES
from mediaprint.storage.store import literal_uri, store_of

log = logging.getLogger(__name__)
# Codes drift by a few bits between decoder versions.
RECORDED_PACKAGES = ("mediaprint", "pyspark", "opencv-python-headless", "pillow", "pillow-heif", "av", "numpy")


class Run:
    def __init__(self, lake: Lake, command: str, settings: dict[str, Any]) -> None:
        self.lake, self.command, self.settings = lake, command, settings
        self.started = datetime.now(UTC)
        self.id = f"{self.started:%Y%m%dT%H%M%S.%f}"[:-3] + f"-{uuid.uuid4().hex[:4]}"
        self.summary: dict[str, Any] = {}
        self.timings: dict[str, float] = {}

    @contextmanager
    def phase(self, name: str, activity: str) -> Iterator[None]:
        """Time a step, and name it on the progress bar."""
        log.info(activity, extra={"phase": name})
        started = time.monotonic()
        yield
        self.timings[name] = round(self.timings.get(name, 0) + time.monotonic() - started, 3)

    def materialise(self, frame: DataFrame) -> DataFrame:
        """Compute once, for use until the run ends.

        A cache would not do: Delta drops it when a table that it read is written. On a cluster the rows go to the
        lake's scratch folder, where they outlive an executor.
        """
        return frame.localCheckpoint() if runs_locally(self.lake.spark) else self.stage(frame)

    def stage(self, frame: DataFrame) -> DataFrame:
        """Through the scratch folder, after which Spark knows the rows' true size."""
        folder = f"{self.lake.path}/scratch/{uuid.uuid4().hex}"
        frame.write.parquet(store_of(folder).spark_uri(folder))
        return self.lake.spark.read.schema(frame.schema).parquet(literal_uri(folder))

    def labelled(self, frame: DataFrame) -> DataFrame:
        return frame.withColumn("run_id", F.lit(self.id))

    def summary_frame(self) -> DataFrame:
        """The summary as one row."""
        values = {"run_id": self.id, **self.summary}
        return self.lake.spark.range(0, 1, 1, 1).select([F.lit(value).alias(name) for name, value in values.items()])

    def record(self, error: BaseException | None) -> None:
        seconds = round((datetime.now(UTC) - self.started).total_seconds(), 3)
        row = {
            "run_id": self.id,
            "command": self.command,
            "status": "failed" if error else "ok",
            # Only our own messages are known to hold no secret.
            "error": error and (str(error) if isinstance(error, MediaprintError) else type(error).__name__),
            "started": self.started,
            "seconds": seconds,
            "settings": json.dumps(self.settings, default=str),
            "summary": json.dumps(self.summary, default=str),
            "timings": self.timings,
            "versions": {"python": platform.python_version()} | {name: version(name) for name in RECORDED_PACKAGES},
            "tables_read": self.lake.versions_read,
        }
        self.lake.append("runs", frame_of(self.lake.spark, [row], TABLES["runs"]))
        summary = {"run_id": self.id, "command": self.command, **self.summary, "seconds": seconds}
        log.info("%s", summary, extra={"summary": summary})


@contextmanager
def start_run(lake: Lake, command: str, settings: dict[str, Any]) -> Iterator[Run]:
    with writer_lease(lake.path) as lake.check_lease:
        run = Run(lake, command, settings)
        try:
            yield run
        except Exception as error:
            with suppress(Exception):  # whatever broke the run may also keep us from recording it
                run.record(error)
            raise
        else:
            run.record(None)
        finally:
            with suppress(OSError, MediaprintError):
                lake.create_missing_tables()
                store_of(lake.path).delete_folder(f"{lake.path}/scratch")
            lake.check_lease = None
