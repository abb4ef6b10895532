import os
import subprocess
import sys
from pathlib import Path

from mediaprint.cli import endings


def test_a_query_that_outgrows_the_engines_memory_names_memory(corpus_lake):
    query = "SELECT count(*) FROM range(3000000) a JOIN range(3000000) b ON a.id = b.id"
    command = [Path(sys.executable).with_name("mediaprint"), "sql", query, "--lake", corpus_lake]
    done = subprocess.run(command, env=os.environ | {"MEDIAPRINT_MEMORY_GB": "0.005"}, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, f"mediaprint: {endings.MORE_MEMORY}\n")


def test_an_error_of_a_dead_jvm_is_explained_from_its_log(tmp_path, monkeypatch):
    class NeedsTheJvm(Exception):
        def __str__(self):
            raise ConnectionRefusedError

    monkeypatch.setattr("mediaprint.engine.spark.java.log_file", lambda: tmp_path / "spark.log")
    assert endings.explain(NeedsTheJvm()).startswith("Spark's JVM ended")
    (tmp_path / "spark.log").write_text("java.lang.OutOfMemoryError: Java heap space")
    assert endings.explain(NeedsTheJvm()) == endings.MORE_MEMORY
