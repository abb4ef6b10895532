"""One run that writes to a lake. It holds the lease, and has a log and scratch space."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.scratch import Scratch, scratch_space
from mediaprint.lake.lake import Lake
from mediaprint.lake.lease import writer_lease
from mediaprint.lake.run_log import RunLog


@dataclass(frozen=True)
class Run:
    lake: Lake
    log: RunLog
    scratch: Scratch

    def labelled(self, frame: DataFrame) -> DataFrame:
        return frame.withColumn("run_id", F.lit(self.log.id))

    def summary_frame(self) -> DataFrame:
        """The summary as one row."""
        values = {"run_id": self.log.id, **self.log.summary}
        return self.lake.spark.range(0, 1, 1, 1).select([F.lit(value).alias(name) for name, value in values.items()])


@contextmanager
def start_run(lake: Lake, command: str, **settings: Any) -> Iterator[Run]:
    """Every write happens inside one."""
    with writer_lease(lake.path) as check_lease, scratch_space(lake.engine, f"{lake.path}/scratch") as scratch:
        lake.check_lease, log = check_lease, RunLog(command, settings)
        lake.adopt_format()
        try:
            yield Run(lake, log, scratch)
            lake.create_missing_tables()
        except Exception as error:
            with suppress(Exception):  # whatever broke the run may also keep us from recording it
                check_lease()
                log.record(lake.path, error, lake.versions_read)
            raise
        else:
            log.record(lake.path, None, lake.versions_read)
        finally:
            lake.check_lease = None
