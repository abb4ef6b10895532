"""Apache Spark with Delta: the site's own under spark-submit, else one that we start."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from mediaprint.engine.machine import cores, engine_memory_bytes
from mediaprint.engine.spark.java import extra_jars, log_file, require_recent_java, spark_home
from mediaprint.errors import MediaprintError
from mediaprint.storage.s3 import hadoop_settings

DELTA_EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"
DELTA_CATALOG = "org.apache.spark.sql.delta.catalog.DeltaCatalog"
KEPT_LOGS = 20


def start_spark(master: str | None, s3: bool, settings: Mapping[str, str]) -> SparkSession:
    if master and "PYSPARK_GATEWAY_PORT" not in os.environ:
        _launch_jvm(master, s3, settings)
    SparkContext._ensure_initialized()
    conf = SparkConf().setAll(list(settings.items()))
    defaults = {"spark.sql.catalog.spark_catalog": DELTA_CATALOG, **(hadoop_settings() if s3 else {})}
    if (conf.get("spark.master") or "local").startswith("local"):
        defaults |= _local_settings()
    for key, value in defaults.items():
        conf.setIfMissing(key, value)
    extensions = [*(conf.get("spark.sql.extensions") or "").split(","), DELTA_EXTENSION]
    conf.set("spark.sql.extensions", ",".join(dict.fromkeys(filter(None, extensions))))
    return SparkSession.builder.config(conf=conf).getOrCreate()


def local_jvm_settings(jars: list[Path]) -> dict[str, str]:
    """For a JVM that is both driver and executor. They must be known before it starts."""
    return {
        "spark.driver.extraClassPath": os.pathsep.join(map(str, jars)),
        "spark.driver.defaultJavaOptions": "-XX:+UseParallelGC",
        "spark.driver.memory": f"{engine_memory_bytes() >> 20}m",
    }


def _local_settings() -> dict[str, str]:
    return {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.shuffle.partitions": str(8 * cores()),
        "spark.sql.parquet.columnarReaderBatchSize": "256",  # a video's row holds thousands of codes
        "spark.sql.constraintPropagation.enabled": "false",
        "spark.sql.ui.explainMode": "simple",
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        "spark.sql.maxPlanStringLength": "1024",
        "spark.sql.artifact.isolation.enabled": "false",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
    }


def _launch_jvm(master: str, s3: bool, settings: Mapping[str, str]) -> None:
    """Start the JVM ourselves, so that its output goes to a log and not to the terminal."""
    jars = extra_jars(s3)
    conf = SparkConf(loadDefaults=False).setMaster(master).setAppName("mediaprint")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    if master.startswith("local"):
        warehouse = tempfile.mkdtemp(prefix="mediaprint-")
        atexit.register(shutil.rmtree, warehouse, ignore_errors=True)
        conf.setAll(list(local_jvm_settings(jars).items())).set("spark.sql.warehouse.dir", warehouse)
        # The jars match the installed pyspark, whatever other Spark this machine has.
        os.environ.update(SPARK_HOME=str(spark_home()), SPARK_LOCAL_IP="127.0.0.1", PYSPARK_PYTHON=sys.executable)
    else:
        conf.set("spark.driver.extraClassPath", os.pathsep.join(map(str, jars)))
        conf.set("spark.jars", ",".join(jar.as_uri() for jar in jars))
    with _new_log().open("a") as log:
        try:
            gateway = launch_gateway(conf.setAll(list(settings.items())), {"stdout": log, "stderr": log})
        except PySparkRuntimeError:
            require_recent_java()
            raise MediaprintError(f"Spark did not start: see {log.name}.") from None
    SparkContext._ensure_initialized(gateway=gateway)


def _new_log() -> Path:
    log = log_file()
    log.parent.mkdir(exist_ok=True)
    for old in sorted(log.parent.iterdir(), key=os.path.getmtime)[:-KEPT_LOGS]:
        old.unlink(missing_ok=True)
    return log
