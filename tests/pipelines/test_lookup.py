"""What only a large lake sets off, with the sizes that set it off made small."""

import pytest

import mediaprint
from corpus import name_of, texture
from mediaprint import Searching
from mediaprint.models.catalog import load_model
from mediaprint.pipelines.contents import Size
from mediaprint.pipelines.lookup.search import Search


@pytest.mark.parametrize(("pictures", "radius"), [(99_999, 68), (100_000, 60), (1_000_000, 52), (10_000_000, 48)])
def test_the_default_radius_narrows_with_the_lake_and_a_given_one_does_not(pictures, radius):
    model, size = load_model("gradient"), Size(pictures, 6 * pictures)
    assert Search.of(model, Searching()).narrowed(size, size).radius == radius
    assert Search.of(model, Searching(radius=68)).narrowed(size, size).radius == 68


def test_cells_are_stored_and_a_later_run_finds_its_pairs_in_them(spark, tmp_path, monkeypatch):
    planner = "mediaprint.pipelines.join.planner"
    monkeypatch.setattr(f"{planner}.WORTH_PARTITIONING_S", 0)
    monkeypatch.setattr(f"{planner}._CELL_COUNTS", [256])
    monkeypatch.setattr(f"{planner}._rough_seconds", lambda *_: 0)
    monkeypatch.setattr("mediaprint.pipelines.join.plan._PER_COMPARISON_S", {0: 1e-6, 0.19: 1e-6, 0.5: 1e-6})
    (source := tmp_path / "source").mkdir()
    for seed in range(250):
        texture(seed, 64).save(source / f"{seed}.png")
    mediaprint.dedup(spark, source, lake := tmp_path / "lake")
    [cells] = [file for file in (lake / "cells").rglob("*") if file.is_file()]
    stored = cells.read_bytes(), cells.stat().st_mtime_ns

    for seed in range(5):
        texture(seed, 64).save(source / f"{seed}-copy.jpg", quality=95)
    plan = mediaprint.dedup(spark, source, lake).where("group_id IS NOT NULL").collect()

    assert sorted(name_of(row.path) for row in plan) == sorted(
        f"{n}{end}" for n in range(5) for end in ("-copy.jpg", ".png")
    )
    assert (cells.read_bytes(), cells.stat().st_mtime_ns) == stored
    summary = mediaprint.sql(spark, "SELECT summary FROM runs ORDER BY run_id DESC", lake).head().summary
    assert '"exact": false' in summary and '"compared": 5' in summary
