"""One corpus gives the same codes and groups on a standalone cluster and through Connect."""

import json
import os
import shutil
import site
import subprocess
import sys
import venv
from pathlib import Path

import psutil
import pytest

from corpus import assert_right_plan, codes_in
from mediaprint.engine.spark.java import extra_jars, spark_home
from mediaprint.engine.spark.launch import DELTA_CATALOG, DELTA_EXTENSION
from servers import (
    LOOPBACK,
    SMALL_SPARK,
    free_ports,
    require_apache_spark,
    server,
    spark_environment,
    standalone_cluster,
    wait_until,
)

PROJECT = Path(__file__).parents[2]
SUBMIT = spark_home() / "bin/spark-submit"


@pytest.fixture(autouse=True)
def apache_spark():
    require_apache_spark()


def as_options(settings):
    return [part for name, value in settings.items() for part in ("--conf", f"{name}={value}")]


def read_plan(file):
    return [json.loads(line) for line in file.read_text().splitlines()]


def packed_environment(folder):
    """An archive of a virtual environment. It borrows this one's packages, where a real one would hold them."""
    venv.create(folder / "env", symlinks=False)
    [packages] = (folder / "env").glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(f"import site; site.addsitedir({site.getsitepackages()[0]!r})\n")
    return shutil.make_archive(folder / "environment", "gztar", folder / "env")


def executors_under(folder):
    found = psutil.process_iter(["cmdline", "cwd"])
    return [
        one
        for one in found
        if "--executor-id" in (one.info["cmdline"] or ()) and str(folder) in (one.info["cwd"] or "")
    ]


def test_spark_submit_on_a_standalone_cluster_outlives_an_executor(corpus, corpus_lake, tmp_path):
    lake, plan = tmp_path / "lake", tmp_path / "plan.jsonl"
    (tmp_path / "job.toml").write_text(f'lake = "{lake}"\n[dedup]\nsources = ["{corpus}"]\noutput = "{plan}"\n')
    python = {"spark.pyspark.python": "./environment/bin/python", "spark.pyspark.driver.python": sys.executable}
    with standalone_cluster(tmp_path) as master:
        command = [SUBMIT, "--master", master, "--properties-file", PROJECT / "conf/spark/standalone.conf"]
        command += [
            "--jars",
            ",".join(map(str, extra_jars())),
            "--archives",
            f"{packed_environment(tmp_path)}#environment",
        ]
        command += [*as_options(SMALL_SPARK | python), PROJECT / "jobs/dedup.py", tmp_path / "job.toml"]
        with server(command, tmp_path / "job.log", env=spark_environment()) as job:
            wait_until(lambda: (lake / "files").exists() or job.poll() is not None, "the first batch", 400)
            executors = executors_under(tmp_path)
            assert len(executors) == 2, (tmp_path / "job.log").read_text()[-3000:]
            executors[0].kill()
            assert job.wait(600) == 0, (tmp_path / "job.log").read_text()[-3000:]
    assert_right_plan(read_plan(plan))
    assert codes_in(lake) == codes_in(corpus_lake)


def test_through_spark_connect(corpus, corpus_lake, tmp_path):
    [port] = free_ports(1)
    settings = SMALL_SPARK | {
        "spark.connect.grpc.binding.address": LOOPBACK,
        "spark.connect.grpc.binding.port": port,
        "spark.sql.extensions": DELTA_EXTENSION,
        "spark.sql.catalog.spark_catalog": DELTA_CATALOG,
        "spark.driver.extraClassPath": os.pathsep.join(map(str, extra_jars())),
    }
    command = [SUBMIT, "--class", "org.apache.spark.sql.connect.service.SparkConnectServer", *as_options(settings)]
    environment = spark_environment() | {"PYSPARK_PYTHON": sys.executable}
    lake, plan = tmp_path / "lake", tmp_path / "plan.jsonl"
    with server([*command, "spark-internal"], tmp_path / "connect.log", port, environment):
        client = [Path(sys.executable).with_name("mediaprint")]
        remote = ["--lake", lake, "--master", f"sc://{LOOPBACK}:{port}"]
        no_java = os.environ | {"JAVA_HOME": "/nowhere"}
        subprocess.run([*client, "dedup", corpus, "-o", plan, *remote], check=True, env=no_java)
        query = "SELECT max(hamming(hash, hash)) AS own, count(DISTINCT media_id) AS contents FROM codewords"
        answer = subprocess.run([*client, "sql", query, *remote], check=True, env=no_java, stdout=subprocess.PIPE)
    assert_right_plan(read_plan(plan))
    assert codes_in(lake) == codes_in(corpus_lake)
    assert answer.stdout.split() == [b"own", b"contents", b"0", b"7"]
