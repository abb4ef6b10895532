import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from corpus import texture
from mediaprint.cli.app import COMMANDS
from servers import require_apache_spark

MEDIAPRINT = Path(sys.executable).with_name("mediaprint")


def run(*arguments, **environment):
    return subprocess.run([MEDIAPRINT, *arguments], capture_output=True, text=True, env=os.environ | environment)


@pytest.mark.parametrize("name", [name for names in COMMANDS.values() for name in names])
def test_each_command_has_help(command, name):
    code, out, _ = command(name, "--help")
    assert code == 0 and f"mediaprint {name}" in out


def test_hash_needs_no_java_and_names_a_bad_file(corpus):
    done = run("hash", corpus / "coffee.png", corpus / "broken.jpg", JAVA_HOME="/nowhere")
    [line] = map(json.loads, done.stdout.splitlines())
    assert (line["path"], line["time_s"], len(line["hash"])) == (str(corpus / "coffee.png"), 0, 64)
    assert done.returncode == 1 and "broken.jpg: corrupt" in done.stderr


def test_a_missing_or_old_java_gets_one_sentence(corpus, tmp_path):
    require_apache_spark()
    arguments = "index", corpus, "--lake", tmp_path / "lake", "--master", "local"
    missing = run(*arguments, JAVA_HOME=str(tmp_path))
    (java := tmp_path / "bin/java").parent.mkdir()
    java.write_text("#!/bin/sh\necho 'openjdk version \"1.8.0_392\"' >&2; exit 1\n")
    java.chmod(0o755)
    old = run(*arguments, JAVA_HOME=str(tmp_path))
    for done, words in ((missing, "Java was not found"), (old, "is Java 8")):
        assert done.returncode == 1 and words in done.stderr and len(done.stderr.splitlines()) == 1


def test_an_unreachable_maven_gets_one_sentence(tmp_path):
    require_apache_spark()
    closed = tmp_path / "ivy.xml"
    closed.write_text(
        '<ivysettings><settings defaultResolver="none"/><resolvers>'
        '<ibiblio name="none" m2compatible="true" root="http://127.0.0.1:1/"/></resolvers></ivysettings>'
    )
    (tmp_path / "spark-defaults.conf").write_text(f"spark.jars.ivySettings {closed}\n")
    done = run("jars", MEDIAPRINT_CACHE=str(tmp_path / "cache"), SPARK_CONF_DIR=str(tmp_path))
    assert done.returncode == 1 and done.stderr.splitlines()[-1].startswith("mediaprint: Maven could not be reached")


def test_a_plan_is_written_from_a_config_and_check_notices_each_change(command, tmp_path):
    (source := tmp_path / "source").mkdir()
    for seed in range(3):
        texture(seed).save(source / f"{seed}.png")
        shutil.copy(source / f"{seed}.png", source / f"{seed}, copy.png")
    plan = tmp_path / "plan.csv"
    (config := tmp_path / "job.toml").write_text(
        f'lake = "{tmp_path}/lake"\n[dedup]\nsources = "{source}"\noutput = "{plan}"\n'
    )

    code, out, _ = command("dedup", "--config", config, "--json")
    assert code == 0 and json.loads(out)["drop"] == 3
    assert command("check", plan)[0] == 0

    (source / "0.png").unlink()
    texture(9).save(source / "1, copy.png")
    code, out, _ = command("check", plan)
    assert code == 3 and "its keeper is missing" in out and "it has changed" in out and "2, copy" not in out


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("lkae = 'x'", "no setting 'lkae'. Did you mean 'lake'?"),
        ("[match]\nagaints = 'x'", "[match] 'againts'"),
        ("lake =", "not valid TOML"),
    ],
)
def test_a_bad_setting_is_named(command, tmp_path, text, words):
    (tmp_path / "job.toml").write_text(text)
    code, _, error = command("index", "--config", tmp_path / "job.toml")
    assert code == 1 and words in error


def test_the_example_config_is_valid(command):
    code, _, error = command("hash", "--config", Path(__file__).parents[2] / "conf/job.toml")
    assert code == 2 and "Missing argument" in error


def test_results_are_written_in_each_format_and_text_stays_text(command, corpus_lake, tmp_path):
    query = "SELECT collection, '=1+1' AS note, '-3' AS count, size FROM media"
    for name in ("out.csv", "out.jsonl", "out.parquet"):
        assert command("sql", query, "--lake", corpus_lake, "-o", tmp_path / name)[0] == 0
    with (tmp_path / "out.csv").open() as file:
        assert {(row["note"], row["count"]) for row in csv.DictReader(file)} == {("'=1+1", "-3")}
    lines = [json.loads(line) for line in (tmp_path / "out.jsonl").read_text().splitlines()]
    assert len(lines) == 10 and lines == pq.read_table(tmp_path / "out.parquet").to_pylist()

    table = "sql", query, "--lake", corpus_lake, "--format", "parquet", "--partition-by", "collection", "-o"
    assert command(*table, tmp_path / "table")[0] == 0
    assert pq.read_table(tmp_path / "table/collection=default").num_rows == 10
    code, _, error = command(*table, tmp_path)
    assert code == 1 and "holds something other" in error and (tmp_path / "out.csv").exists()


def test_sql_answers_in_json_and_names_the_tables_when_one_is_misspelt(command, corpus_lake):
    code, out, _ = command("sql", "SELECT path FROM media ORDER BY path", "--lake", corpus_lake, "--json", "--rows", 3)
    assert code == 0 and len(json.loads(out)["rows"]) == 3 and json.loads(out)["more"]
    code, _, error = command("sql", "SELECT * FROM medai", "--lake", corpus_lake)
    assert code == 1 and error.startswith("mediaprint: There is no table `medai`. The lake has codewords, ")
