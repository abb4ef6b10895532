"""A Spark session with Delta: the site's own under spark-submit or Connect, else one sized to this machine."""

import atexit
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path

import pyspark
from pyspark import SparkConf, SparkContext
from pyspark.errors import PySparkRuntimeError
from pyspark.java_gateway import launch_gateway
from pyspark.sql import SparkSession

from mediaprint.engine.class_archive import ClassArchive
from mediaprint.engine.java import cache_folder, extra_jars, require_recent_java, spark_home
from mediaprint.engine.local_jvm import Size, local_jvm_settings
from mediaprint.errors import MediaprintError
from mediaprint.storage.s3 import hadoop_settings

DELTA_EXTENSION = "io.delta.sql.DeltaSparkSessionExtension"
DELTA_CATALOG = "org.apache.spark.sql.delta.catalog.DeltaCatalog"
KEPT_LOGS = 20


def start_session(
    *, master: str | None = None, s3: bool = False, size: Size = "large", settings: Mapping[str, str] | None = None
) -> SparkSession:
    """Start Spark, or join the one that spark-submit or SPARK_REMOTE provides.

    `s3` adds the jars for tables on S3, and `settings` win over all defaults. A local `size` of "small" (a few thousand
    files) or "medium" (a few hundred thousand) does without the compilers that only pay on more.
    """
    master = master or os.environ.get("SPARK_REMOTE")
    if master and master.startswith("sc://"):
        return SparkSession.builder.remote(master).config(map=dict(settings or {})).getOrCreate()
    if active := SparkSession.getActiveSession():
        return active
    if "PYSPARK_GATEWAY_PORT" not in os.environ:
        _launch_jvm(master or "local[*]", s3, size, settings or {})
    SparkContext._ensure_initialized()
    conf = SparkConf().setAll(list((settings or {}).items()))
    defaults = {"spark.sql.catalog.spark_catalog": DELTA_CATALOG, **(hadoop_settings() if s3 else {})}
    if (conf.get("spark.master") or "local").startswith("local"):
        defaults |= _local_settings(size == "small")
    for key, value in defaults.items():
        conf.setIfMissing(key, value)
    extensions = [*(conf.get("spark.sql.extensions") or "").split(","), DELTA_EXTENSION]
    conf.set("spark.sql.extensions", ",".join(dict.fromkeys(filter(None, extensions))))
    return SparkSession.builder.config(conf=conf).getOrCreate()


def _local_settings(small: bool) -> dict[str, str]:
    cores = os.cpu_count() or 1
    # That module swaps Spark's zipped Python sources for the installed ones, which spark-submit's may differ from.
    daemon = "mediaprint.engine.worker_daemon" if pyspark.__version__ == version("pyspark") else "pyspark.daemon"
    return {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.ui.enabled": "false",
        "spark.ui.showConsoleProgress": "false",
        "spark.sql.catalogImplementation": "in-memory",
        "spark.sql.shuffle.partitions": str(cores if small else 8 * cores),
        # Re-planning and code generation cost more than they save on little data.
        "spark.sql.adaptive.enabled": str(not small),
        "spark.sql.codegen.wholeStage": str(not small),
        "spark.sql.codegen.factoryMode": "NO_CODEGEN" if small else "FALLBACK",
        "spark.sql.parquet.columnarReaderBatchSize": "256",  # a video's row holds thousands of codes
        "spark.sql.constraintPropagation.enabled": "false",
        "spark.sql.ui.explainMode": "simple",
        "spark.python.sql.dataFrameDebugging.enabled": "false",
        "spark.sql.maxPlanStringLength": "1024",
        "spark.sql.artifact.isolation.enabled": "false",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.databricks.delta.stats.collect": "false",
        "spark.python.daemon.module": daemon,
        "spark.executorEnv.OPENBLAS_NUM_THREADS": "1",
    }


def _launch_jvm(master: str, s3: bool, size: Size, settings: Mapping[str, str]) -> None:
    """Start the JVM ourselves, so that its output goes to a log and not to the terminal."""
    jars = extra_jars(s3)
    conf = SparkConf(loadDefaults=False).setMaster(master).setAppName("mediaprint")
    os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
    archive = None
    if master.startswith("local"):
        scratch = Path(tempfile.mkdtemp(prefix="mediaprint-"))
        atexit.register(shutil.rmtree, scratch, ignore_errors=True)
        archive = ClassArchive(jars)
        conf.setAll(list(local_jvm_settings(jars, size, archive.java_option(scratch)).items()))
        conf.set("spark.sql.warehouse.dir", str(scratch))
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
    if archive:
        atexit.register(archive.build_in_background, scratch, gateway.jvm.System.getProperty("java.class.path"))


def log_file() -> Path:
    return cache_folder() / "logs" / f"spark-{os.getpid()}.log"


def _new_log() -> Path:
    log = log_file()
    log.parent.mkdir(exist_ok=True)
    for old in sorted(log.parent.iterdir(), key=os.path.getmtime)[:-KEPT_LOGS]:
        old.unlink(missing_ok=True)
    return log
