import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable
from pyspark.sql import functions as F

from mediaprint import MediaprintError, export, start_session
from mediaprint.engine.ddl import arrow_schema
from mediaprint.engine.embedded.sealing import seal
from mediaprint.engine.frames import checkpointed
from mediaprint.engine.rows import map_rows, struct_of
from mediaprint.engine.session import engine_of
from mediaprint.lake.schemas import TABLES

MEDIAPRINT = Path(sys.executable).with_name("mediaprint")


def test_the_engine_listens_on_nothing_and_still_answers(spark):
    address = spark.server.listening_address
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(address, 1)
    assert not [one for one in psutil.Process().net_connections() if one.status == "LISTEN" and one.laddr == address]
    assert spark.range(3).count() == 3


def test_a_connection_from_another_process_is_cut_and_reported():
    with socket.create_server(("127.0.0.1", 0)) as server:
        address = server.getsockname()
        wait = f"import socket; assert socket.create_connection({address}).recv(1) == b''"
        with subprocess.Popen([sys.executable, "-c", wait]) as other, server.accept()[0]:
            with pytest.raises(MediaprintError, match="Another process"):
                seal(address)
            assert other.wait(20) == 0


def test_a_task_gets_each_key_whole_and_in_order(spark):
    rows = spark.range(0, 20_000, 1, 5).withColumn("key", F.col("id") % 7)

    def runs(task_rows):
        seen = [(row["key"], row["id"]) for row in task_rows]
        for key in {key for key, _ in seen}:
            start = next(at for at, row in enumerate(seen) if row[0] == key)
            wanted = [(key, number) for number in reversed(range(key, 20_000, 7))]
            yield {"key": key, "whole": seen[start : start + len(wanted)] == wanted}

    ordered = engine_of(spark).in_order(rows, 3, F.col("key"), [F.desc("id")])
    assert sorted(map_rows(ordered, runs, "key INT, whole BOOLEAN").collect()) == [(key, True) for key in range(7)]


def test_column_lists_are_read_as_the_engine_reads_them(spark):
    for ddl in TABLES.values():
        assert struct_of(ddl).simpleString() == spark.createDataFrame([], ddl).schema.simpleString()
    assert str(arrow_schema("a MAP<STRING, ARRAY<INT>>").field("a").type) == "map<string, list<element: int32>>"


def test_another_master_is_not_silently_ignored(spark):
    with pytest.raises(MediaprintError, match="embedded engine is running"):
        start_session(master="local[2]")


def test_it_needs_no_java_and_leaves_no_scratch_files_even_after_ctrl_c(corpus, tmp_path):
    (scratch := tmp_path / "scratch").mkdir()
    environment = os.environ | {"JAVA_HOME": "/nowhere", "PATH": "", "TMPDIR": str(scratch)}
    command = [MEDIAPRINT, "dedup", corpus, "--lake", tmp_path / "lake"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True, start_new_session=True) as run:
        while not run.stderr.readline().startswith("Fingerprinting"):
            assert run.poll() is None
        os.killpg(run.pid, signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            run.wait(60)
        run.kill()
        assert run.wait() == 130 and "Traceback" not in run.stderr.read()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    assert list(scratch.iterdir()) == []


def test_a_checkpoint_of_a_python_step_is_grouped_anew(spark):
    spread = engine_of(spark).spread(spark.range(1000), 2, "id")
    mapped = map_rows(spread, lambda rows: ({"id": row["id"] % 3} for row in rows), "id BIGINT")
    assert sorted(checkpointed(mapped).groupBy("id").count().collect()) == [(0, 334), (1, 333), (2, 333)]


def test_group_by_all_groups_by_what_is_not_aggregated(spark):
    inner = "SELECT id % 2 AS odd, round(avg(id), 1) AS mean, pmod(id, 1) AS zero FROM range(6) GROUP BY ALL"
    assert spark.sql(f"SELECT 'group by all', * FROM ({inner}) ORDER BY odd").collect() == [
        ("group by all", 0, 2.0, 0),
        ("group by all", 1, 3.0, 0),
    ]


@pytest.mark.parametrize("format", ["parquet", "delta"])
@pytest.mark.parametrize("name", ["plain", "an export 100% é#1"])
def test_a_second_export_replaces_the_first_where_it_was_asked_to(spark, tmp_path, format, name):
    for count in (30, 10):
        rows = spark.range(count).selectExpr("id", "IF(id < 20, 'a b/c%', 'gone') AS part")
        export(rows, tmp_path / name, format, partition_by=["part"])
    assert [file.name for file in tmp_path.iterdir()] == [name]
    stored = DeltaTable(tmp_path / name).to_pyarrow_table() if format == "delta" else pq.read_table(tmp_path / name)
    assert sorted(zip(stored["id"].to_pylist(), stored["part"].to_pylist(), strict=True)) == [
        (n, "a b/c%") for n in range(10)
    ]


def test_a_program_can_fork_beside_the_engine():
    program = """
import mediaprint, multiprocessing
spark = mediaprint.start_session()
for _ in range(5):
    child = multiprocessing.get_context("fork").Process(target=print)
    child.start(), child.join()
    assert (child.exitcode, spark.range(3).count()) == (0, 3)"""
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GRPC")}
    subprocess.run([sys.executable, "-c", program], check=True, env=environment, timeout=120)
