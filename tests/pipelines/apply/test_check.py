import json
import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

import mediaprint
from mediaprint.pipelines.apply.checking import check_rows
from mediaprint.pipelines.apply.plans import read_plan
from planned_files import content_id, copies, plan_rows, write, write_plan


def problems(plan):
    return {row.path.rpartition("/")[2]: row.problem for row in check_rows(read_plan(str(plan)))}


def test_this_process_and_the_executors_name_every_change_alike(spark, tmp_path):
    drops = copies(tmp_path, 9)
    spaced, trashed = write(tmp_path / "backup/a.jpg ", b"a"), write(tmp_path / ".Trash/b.jpg", b"b")
    write(tmp_path / "backup/a.jpg", b"a")
    drops |= {spaced: write(tmp_path / "photos/a.jpg", b"a"), write(tmp_path / "b.jpg", b"b"): trashed}
    rows, files = plan_rows(drops), list(drops)
    rows += [rows[7] | {"keep": False, "keeper_path": ""}, rows[-3] | {"keep": True}]
    plan = write_plan(tmp_path / "plan.csv", rows)
    files[1].unlink(), drops[files[2]].unlink(), files[3].write_bytes(b"new"), drops[files[4]].write_bytes(b"new")
    files[5].unlink(), os.link(drops[files[5]], files[5]), spaced.write_bytes(b"edited")
    sidecar = write(files[6].with_suffix(".xmp"), b"five stars")

    here = {(row.path, row.problem) for row in check_rows(read_plan(str(plan)))}
    assert here == {
        (str(files[0]), None),
        (str(files[1]), "it is missing"),
        (str(files[2]), "its keeper is missing"),
        (str(files[3]), "it has changed"),
        (str(files[4]), "its keeper has changed"),
        (str(files[5]), "it and its keeper are now one file"),
        (str(files[6]), f"it has a sidecar that its keeper lacks: {sidecar}"),
        (str(files[7]), "the plan drops its keeper too"),
        (str(drops[files[7]]), "it has no keeper"),
        (str(files[8]), "another row of the plan keeps it"),
        (str(spaced), "it has changed"),
        (str(tmp_path / "b.jpg"), f"its keeper is in a folder that gets emptied: {trashed.parent}"),
    }
    assert {(row.path, row.problem) for row in mediaprint.check(spark, plan).collect()} == here


def test_a_keepers_sidecar_must_still_equal_the_dropped_files(tmp_path):
    ((copy, keeper),) = (drops := copies(tmp_path, 1)).items()
    write(copy.with_suffix(".xmp"), b"tags"), write(keeper.with_suffix(".xmp"), b"tags")
    plan = write_plan(tmp_path / "plan.csv", plan_rows(drops))
    assert problems(plan) == {"0.jpg": None}
    keeper.with_suffix(".xmp").write_bytes(b"gone")
    assert "a sidecar that its keeper lacks" in problems(plan)["0.jpg"]
    assert problems(write_plan(plan, [row | {"rule": "edited"} for row in plan_rows(drops)])) == {"0.jpg": None}


def test_a_keeper_that_was_deleted_from_its_delta_table_is_missing(tmp_path):
    write_deltalake(table := tmp_path / "table", pa.table({"id": [1, 2], "image": [b"one", b"two"]}))
    keeper, copy = f"{next(table.glob('*.parquet'))}#image/0", write(tmp_path / "copy.jpg", b"one")
    row = {"path": copy, "keep": False, "keeper_path": keeper}
    plan = write_plan(tmp_path / "plan.csv", [row | dict.fromkeys(("media_id", "keeper_media_id"), content_id(b"one"))])
    assert problems(plan) == {"copy.jpg": None}
    DeltaTable(table).delete("id = 1")
    assert problems(plan) == {"copy.jpg": "its keeper is missing"}


def test_every_form_of_a_plan_gives_the_same_rows(tmp_path):
    rows = plan_rows(copies(tmp_path, 2))
    pq.write_table(table := pa.Table.from_pylist(rows), tmp_path / "plan.parquet")
    pq.write_to_dataset(table, tmp_path / "parts", partition_cols=["keep"])
    write_deltalake(tmp_path / "delta", table, partition_by=["keep"])
    (tmp_path / "plan.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    saved = write_plan(tmp_path / "plan.csv", rows).read_text().replace(",", ";").replace("False", "FALSE")
    (tmp_path / "saved.csv").write_text(f"\ufeffOur plan\n\n{saved.replace('keeper_path', 'Keeper Path')}\n;;;;\n")
    expected = sorted(tuple(row.values()) for row in rows)
    for name in ("plan.csv", "saved.csv", "plan.jsonl", "plan.parquet", "parts", "delta"):
        assert sorted(row[:5] for row in read_plan(str(tmp_path / name))) == expected, name


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("path,size\n/a,1\n", "lacks the columns keep, keeper_path"),
        ("path,keep,keeper_path,media_id,keeper_media_id\n/a,maybe,,,\n", "is 'maybe' for /a"),
    ],
)
def test_what_is_no_plan_is_refused(command, tmp_path, text, words):
    code, _, errors = command("check", write(tmp_path / "plan.csv", text.encode()))
    assert code == 1 and words in errors


def test_the_command_loads_no_engine(tmp_path):
    plan = write_plan(tmp_path / "plan.csv", plan_rows(copies(tmp_path, 2)))
    script = "from mediaprint.cli.app import main; main()"
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-c", script, "check", plan], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0 and "safe to drop 2" in done.stderr
    assert "sqlite3" in imported and not imported & {"pyspark", "pysail", "pyarrow", "numpy"}
