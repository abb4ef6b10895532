from dataclasses import replace

import numpy as np
import pyarrow as pa
import pytest

from mediaprint.hamming.cell_recall import cells_reaching
from mediaprint.hamming.cells import Cells, train_cells
from mediaprint.hamming.grid import Grid
from mediaprint.hamming.masks import draw_masks
from mediaprint.pipelines.join import planner as join_planner
from mediaprint.pipelines.join.near_codes import near_codes
from mediaprint.pipelines.join.plan import JoinPlan, JoinSize, partitioned_plan, scanning_plan
from mediaprint.pipelines.join.planner import estimate_hits, plan_join
from near_codes import brute_force, clustered_codes

BITS, RADIUS = 259, 60
CODES = np.unique(clustered_codes(900, BITS, RADIUS), axis=0)  # sorted, so row order is code order
LEFT, RIGHT = CODES[::3], CODES[np.arange(len(CODES)) % 6 != 0]
CELLS = replace(train_cells(CODES, 16), per_code=2)
MASKED = replace(CELLS, masks=draw_masks(BITS, 12, 10))


def frame(spark, codes):
    return spark.createDataFrame(pa.table({"code": [code.tobytes() for code in codes[::-1]]}))


def joined(spark, left, right, plan, nearest=None):
    pairs = near_codes(frame(spark, left), None if right is None else frame(spark, right), plan=plan, nearest=nearest)
    return sorted(zip(*pairs.toArrow().to_pydict().values(), strict=True))


def expected(left, right, radius, cells=None, nearest=None):
    other = left if right is None else right
    pairs = brute_force(left, right, radius)
    if cells:
        homes, other_homes = cells.of(left), cells.of(other)
        pairs = [pair for pair in pairs if set(homes[pair[0]]) & set(other_homes[pair[1]])]
    if cells and len(cells.masks):
        pairs = [
            pair for pair in pairs if any(not ((left[pair[0]] ^ other[pair[1]]) & mask).any() for mask in cells.masks)
        ]
    if nearest:
        pairs.sort(key=lambda pair: (pair[0], pair[2], pair[1]))
        pairs = [pair for at, pair in enumerate(pairs) if at < nearest or pairs[at - nearest][0] != pair[0]]
    return sorted((left[i].tobytes(), other[j].tobytes(), distance) for i, j, distance in pairs)


def forced(strategy, left, right, cells=None):
    """A plan that the planner keeps for larger tables, with some cells split."""
    parts = np.arange(len(cells)) % 3 + 1 if strategy == "partitioned" else np.array([3])
    size = JoinSize(BITS, RADIUS, len(left), None if right is None else len(right), slots=1)
    return JoinPlan(strategy, size, 0, 0, Grid(parts, None if right is None else parts % 2 + 1), cells)


@pytest.mark.parametrize(
    ("strategy", "left", "right", "cells", "nearest"),
    [
        ("single", CODES, None, None, None),
        ("single", LEFT, RIGHT, None, 2),
        ("single", LEFT, RIGHT, CELLS, 2),
        ("broadcast", LEFT, RIGHT, None, None),
        ("broadcast", RIGHT, LEFT, CELLS, 1),
        ("blocked", CODES, None, None, None),
        ("blocked", LEFT, RIGHT, None, 2),
        ("partitioned", CODES, None, CELLS, None),
        ("partitioned", LEFT, RIGHT, CELLS, None),
        ("partitioned", LEFT, RIGHT, CELLS, 2),
        ("single", LEFT, RIGHT, MASKED, 2),
        ("partitioned", CODES, None, MASKED, None),
        ("partitioned", LEFT, RIGHT, MASKED, 2),
    ],
)
def test_every_strategy_finds_the_same_pairs_once(spark, strategy, left, right, cells, nearest):
    wanted = expected(left, right, RADIUS, cells, nearest)
    assert joined(spark, left, right, forced(strategy, left, right, cells), nearest) == wanted
    assert len(wanted) > 100


def test_the_cells_of_these_tests_lose_pairs():
    assert len(expected(CODES, None, RADIUS, CELLS)) < len(expected(CODES, None, RADIUS))


def test_radius_zero_is_an_equi_join(spark):
    plan = plan_join(frame(spark, LEFT), frame(spark, RIGHT), bits=BITS, radius=0)
    assert plan.strategy == "equal"
    assert joined(spark, LEFT, RIGHT, plan) == expected(LEFT, RIGHT, 0) != []


def test_planning_with_row_counts_runs_no_job(spark):
    poisoned = spark.sql("SELECT CAST(raise_error('read') AS BINARY) AS code")
    sizes = {(16_000, 10_000): "single", (500, 10**8): "broadcast", (10**6, 10**6): "blocked"}
    for (left_rows, right_rows), strategy in sizes.items():
        plan = plan_join(poisoned, poisoned, bits=256, radius=64, left_rows=left_rows, right_rows=right_rows)
        assert (plan.strategy, plan.exact, plan.comparisons) == (strategy, True, left_rows * right_rows)
        near_codes(poisoned, poisoned, plan=plan)


def test_the_recall_target_holds_for_the_whole_join(spark, monkeypatch):
    codes = np.unique(clustered_codes(6000, 128, 16), axis=0)
    monkeypatch.setattr(JoinSize, "scanning_seconds", lambda _, comparisons: comparisons * 1e-4)
    monkeypatch.setattr(JoinSize, "task_comparisons", lambda *_: 1e6)
    monkeypatch.setattr(join_planner, "_CELL_COUNTS", [128])
    plan = plan_join(frame(spark, codes), None, bits=128, radius=16, left_rows=len(codes), recall=0.9)
    found, true = joined(spark, codes, None, replace(plan, seconds=0)), expected(codes, None, 16)
    assert plan.strategy == "partitioned"
    assert set(found) < set(true)
    assert 0.9 <= len(found) / len(true) == pytest.approx(plan.recall, abs=0.03)
    assert f"recall {plan.recall:.1%} measured on" in plan.describe()
    assert estimate_hits(frame(spark, codes), None, plan) == pytest.approx(len(found), rel=0.15)


def test_a_hot_cell_is_split():
    size = JoinSize(256, 48, 10**7, None, slots=2)
    homes = np.r_[np.zeros(5000), np.arange(5000) % 16].astype(np.uint16)[:, None]
    parts = partitioned_plan(size, replace(CELLS, per_code=1), homes, homes).grid.left_parts
    assert parts[0] >= 4 * parts[1:].max()
    assert scanning_plan(size).grid.tasks >= 16


def test_recall_says_when_it_had_no_real_pairs():
    [cells] = cells_reaching(0.9, replace(CELLS, per_code=16), CODES[:0], CODES[:0], CODES, BITS, RADIUS)
    assert "flipped" in cells.recall_basis
    assert 0.9 < cells.recall < 1


def test_stored_cells_place_each_code_as_before():
    stored = Cells.from_bytes(replace(CELLS, recall=0.5, recall_basis="some").to_bytes())
    scores = np.unpackbits(CODES, axis=1).astype(int) @ CELLS.centres.T.astype(int) - CELLS.offsets
    assert (stored.of(CODES) == np.argsort(-scores, axis=1, kind="stable")[:, :2]).all()
    assert (stored.recall, stored.recall_basis) == (0.5, "some")


@pytest.mark.parametrize(("bits", "count"), [(22, 3), (256, 100), (512, 64)])
def test_a_codes_cells_are_those_with_the_highest_scores(bits, count):
    codes = np.vstack([clustered_codes(600, bits, bits // 4), np.packbits(np.ones((1, bits), bool), axis=1)])
    cells = replace(train_cells(codes, count), per_code=3)
    scores = np.unpackbits(codes, axis=1).astype(int) @ cells.centres.T.astype(int) - cells.offsets
    assert (cells.of(codes) == np.argsort(-scores, axis=1, kind="stable")[:, :3]).all()
