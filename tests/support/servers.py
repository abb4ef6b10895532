"""Real servers for the tests, all on loopback."""

import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import pytest

from mediaprint.engine.spark.java import spark_home

LOOPBACK = "127.0.0.1"
QUICK_JVM = "-XX:TieredStopAtLevel=1 -XX:+UseParallelGC"
SMALL_SPARK = {
    "spark.sql.shuffle.partitions": "2",
    "spark.sql.adaptive.enabled": "false",
    "spark.sql.codegen.wholeStage": "false",
    "spark.databricks.delta.snapshotPartitions": "1",
    "spark.ui.enabled": "false",
    "spark.driver.host": LOOPBACK,
    "spark.driver.extraJavaOptions": QUICK_JVM,
    "spark.executor.extraJavaOptions": QUICK_JVM,
}


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((LOOPBACK, 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in sockets]


def require_program(name):
    if not shutil.which(name):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not on the PATH")


def require_apache_spark():
    """These tests take as long as all the others together."""
    if not (os.environ.get("CI") or os.environ.get("SPARK_TESTS")):
        pytest.skip("SPARK_TESTS=1 runs the tests on Apache Spark")
    require_program("java")


def spark_environment():
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("PYSPARK", "SPARK_CONNECT"))}
    return kept | {"SPARK_HOME": str(spark_home()), "SPARK_LOCAL_IP": LOOPBACK, "SPARK_DAEMON_JAVA_OPTS": QUICK_JVM}


def wait_until(condition, what, seconds=180):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {what}"
        time.sleep(0.2)
    return result


def is_listening(port):
    with suppress(OSError), socket.create_connection((LOOPBACK, port), 1):
        return True
    return False


@contextmanager
def server(command, log, port=None, env=None):
    with log.open("w") as output:
        arguments = list(map(str, command))
        process = subprocess.Popen(
            arguments, stdout=output, stderr=output, env=env, cwd=log.parent, start_new_session=True
        )
    try:
        wait_until(lambda: port is None or is_listening(port) or process.poll() is not None, command[0])
        assert process.poll() in (None, 0), log.read_text()[-3000:]
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        process.wait()


@contextmanager
def standalone_cluster(folder):
    """A master and two workers of one core each. Yields the master's URL."""
    port, *pages = free_ports(4)
    url, launch = f"spark://{LOOPBACK}:{port}", spark_home() / "bin/spark-class"
    (folder / "cluster.conf").write_text("spark.master.rest.enabled false\n")
    shared = ["--host", LOOPBACK, "--properties-file", folder / "cluster.conf", "--webui-port"]
    with ExitStack() as stack:
        master = [launch, "org.apache.spark.deploy.master.Master", "--port", port, *shared, pages[0]]
        stack.enter_context(server(master, folder / "master.log", port, spark_environment()))
        for page in pages[1:]:
            sizes = ["--cores", 1, "--memory", "2g", "--work-dir", folder / f"work-{page}"]
            worker = [launch, "org.apache.spark.deploy.worker.Worker", *sizes, *shared, page, url]
            stack.enter_context(server(worker, folder / f"worker-{page}.log", env=spark_environment()))
        yield url


@contextmanager
def s3_server(folder):
    """SeaweedFS with one user. Yields the environment variables that reach it."""
    require_program("weed")
    keys = {"AWS_ACCESS_KEY_ID": "test-access-key", "AWS_SECRET_ACCESS_KEY": "test-secret-never-logged"}
    names = [f"-{part}.port{kind}" for part in ("s3", "master", "volume", "filer") for kind in ("", ".grpc")]
    ports = free_ports(len(names))
    command = ["weed", "server", "-s3", f"-dir={folder}", f"-ip={LOOPBACK}", f"-ip.bind={LOOPBACK}", "-volume.max=100"]
    command += ["-master.volumeSizeLimitMB=256", "-master.telemetry=false", "-s3.port.iceberg=0"]
    command += [f"{name}={port}" for name, port in zip(names, ports, strict=True)]
    with server(command, folder / "weed.log", ports[0], os.environ | keys):
        yield keys | {"AWS_ENDPOINT_URL": f"http://{LOOPBACK}:{ports[0]}", "AWS_REGION": "us-east-1"}
