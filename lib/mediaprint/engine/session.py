"""Choosing the engine: the embedded one, unless the user or the site brings Apache Spark."""

from __future__ import annotations

import os
from collections.abc import Mapping
from typing import TYPE_CHECKING

from mediaprint.errors import MediaprintError

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

    from mediaprint.engine.interface import Engine


def start_session(
    *, master: str | None = None, s3: bool = False, size: str = "", settings: Mapping[str, str] | None = None
) -> SparkSession:
    """Start the embedded engine, or join the session that is running.

    `master`, SPARK_REMOTE and spark-submit give Apache Spark with Delta instead. For that, `s3` adds the jars for
    tables on S3. `settings` win over all defaults. `size` has no effect.
    """
    from pyspark.sql import SparkSession

    settings = dict(settings or {})
    master = named_master(master, settings)
    if master and master.startswith("sc://"):
        return SparkSession.builder.remote(master).config(map={**settings}).getOrCreate()
    if active := SparkSession.getActiveSession():
        if master and _is_embedded(active):
            raise MediaprintError(f"The embedded engine is running: call its stop() before you start {master}.")
        return active
    if wants_apache_spark(master, settings):
        from mediaprint.engine.spark.launch import start_spark

        return start_spark(master, s3, settings)
    os.environ.setdefault(
        "GRPC_ENABLE_FORK_SUPPORT", "0"
    )  # its handlers crash the children of a `multiprocessing` pool
    from mediaprint.engine.embedded.launch import start_embedded

    return start_embedded(settings)


def named_master(master: str | None, settings: Mapping[str, str]) -> str | None:
    return master or settings.get("spark.master") or os.environ.get("SPARK_REMOTE")


def wants_apache_spark(master: str | None, settings: Mapping[str, str]) -> bool:
    return bool(named_master(master, settings)) or "PYSPARK_GATEWAY_PORT" in os.environ


def engine_of(spark: SparkSession) -> Engine:
    if _is_embedded(spark):
        return spark.mediaprint_engine  # type: ignore[attr-defined]
    from mediaprint.engine.spark.operations import ApacheSpark

    return ApacheSpark(spark)


def _is_embedded(spark: SparkSession) -> bool:
    return "mediaprint_engine" in vars(spark)
