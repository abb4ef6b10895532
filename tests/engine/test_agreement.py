"""Both engines give the same rows, and each continues the lake that the other began."""

import pickle
import subprocess
import sys

import pytest

import every_operation
from servers import require_apache_spark, spark_environment


def rounded(value):
    if isinstance(value, dict):
        return {name: rounded(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return list(map(rounded, value))
    return float(f"{value:.6g}") if isinstance(value, float) else value


@pytest.fixture(scope="module")
def results(spark, tmp_path_factory):
    require_apache_spark()
    work = tmp_path_factory.mktemp("engines")
    every_operation.build_sources(work)
    embedded = every_operation.begin(spark, work, work / "begun embedded")
    subprocess.run([sys.executable, every_operation.__file__, work], check=True, env=spark_environment())
    embedded |= every_operation.go_on(spark, work, work / "begun by spark")
    return embedded, pickle.loads((work / "spark.pickle").read_bytes())


def test_every_operation_gives_the_same_rows(results):
    embedded, apache = ({name: sorted(map(repr, rounded(rows))) for name, rows in one.items()} for one in results)
    assert all(embedded.values())
    differing = {name: sorted(set(embedded[name]) ^ set(apache[name]))[:2] for name in embedded}
    assert {name: rows for name, rows in differing.items() if embedded[name] != apache[name]} == {}


def test_those_rows_are_right(results):
    found = results[0]
    assert (found["index"][0]["read"], found["index"][0]["removed"]) == (2, 1)
    assert sum(not row["keep"] for row in found["plan"]) >= 50
    assert len({row["query_path"] for row in found["match"]}) == 42
    assert "partial" in {row["relation"] for row in found["match"]}
