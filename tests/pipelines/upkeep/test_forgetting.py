import json
import os
import shutil
import time

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake

import mediaprint
from corpus import texture
from mediaprint import MediaprintError
from mediaprint.lake.lake import Lake
from mediaprint.pipelines.upkeep.vacuuming import vacuum

DAY_S = 86_400


def files_with(text, lake):
    def content(file):
        return str(pq.read_table(file).to_pylist()).encode() if file.suffix == ".parquet" else file.read_bytes()

    return [
        str(file.relative_to(lake)) for file in lake.rglob("*") if file.is_file() and text.encode() in content(file)
    ]


def test_remove_leaves_no_name_in_any_file_of_the_lake(spark, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lake = tmp_path / "lake"
    for folder in ("photos", "secret [1]", "uploads"):
        (tmp_path / folder).mkdir()
    for name, seed in {"photos/a": 1, "photos/b": 2, "secret [1]/x": 1, "secret [1]/y": 3, "uploads/secret": 3}.items():
        texture(seed).save(f"{name}.png")
    texture(3).save("secret [1]/z.bmp")
    mediaprint.dedup(spark, ["photos", "./secret [1]/"], lake)
    mediaprint.match(spark, "uploads/secret.png", lake)
    mediaprint.collisions(spark, lake, keep_copies=True)
    mediaprint.mark(lake, "keeper", "secret [1]/x.png", "photos/a.png")
    mediaprint.mark(lake, "keep", "photos/b.png")
    content = Lake(spark, lake).view("media").where("path LIKE '%y.png'").head().media_id
    (tmp_path / "secret [1]/y.png").unlink()
    mediaprint.index(spark, "secret [1]", lake)
    assert {name.partition("/")[0] for name in files_with("secret", lake)} >= {
        "runs",
        "matches",
        "collision_runs",
        "verdicts",
    }

    monkeypatch.chdir(tmp_path / "photos")
    assert mediaprint.remove(spark, ["../secret [1]", "../uploads/*.png"], lake).head().removed == 3
    with pytest.raises(MediaprintError, match="knows no file"):
        mediaprint.remove(spark, "../secret [1]", lake)

    assert files_with("secret", lake) == files_with(content, lake) == []
    assert [row.verdict for row in Lake(spark, lake).view("verdicts").collect()] == ["keep"]
    first = Lake(spark, lake).read("runs").where("command = 'dedup'").head()
    assert json.loads(first.settings)["sources"] == ["photos", "(removed)"]
    assert [row.keep for row in Lake(spark, lake).read("decisions").collect()] == [True, True]


def age(table, days):
    """As if each commit had been made so many days ago."""
    for commit, old in zip(sorted(table.glob("_delta_log/*.json")), days, strict=True):
        then, actions = time.time() - old * DAY_S, list(map(json.loads, commit.read_text().splitlines()))
        for kind, action in (item for one in actions for item in one.items()):
            action.update((key, int(1000 * then)) for key in action.keys() & {"timestamp", "deletionTimestamp"})
            if kind == "add":
                os.utime(table / action["path"], (then, then))
        commit.write_text("\n".join(map(json.dumps, actions)))


@pytest.mark.parametrize("checkpoint", [False, True])
@pytest.mark.parametrize("hours, readable", [(720, [1, 2, 3]), (168, [2, 3]), (0.4, [2, 3]), (0, [3])])
def test_the_versions_of_the_retained_hours_stay_readable(tmp_path, hours, readable, checkpoint):
    table = tmp_path / "files"
    for version in range(4):
        write_deltalake(table, pa.table({"version": [version]}), mode="overwrite")
    age(table, [90, 60, 10, 0.01])
    if checkpoint:  # which forgets what was removed over a week ago
        DeltaTable(table).create_checkpoint()
    shutil.copy(next(table.glob("*.parquet")), table / "part-of-a-killed-run.parquet")
    os.utime(table / "part-of-a-killed-run.parquet", (0, 0))

    vacuum(str(tmp_path), "files", hours)

    assert sorted(pq.read_table(file)["version"][0].as_py() for file in table.glob("*.parquet")) == readable
