"""Choosing how to run a Hamming join."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from pyspark.sql import DataFrame

from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.hamming.cell_recall import MOST_CELLS_PER_CODE, cells_reaching
from mediaprint.hamming.cells import SAMPLE_PER_CELL, Cells, train_cells
from mediaprint.pipelines.join.plan import JoinPlan, JoinSize, partitioned_plan, placing_seconds, scanning_plan
from mediaprint.pipelines.join.samples import sample_codes, sample_pairs

LONGEST_CODE = 512
# Below this many core-seconds of exact scanning, measuring recall would cost most of what partitioning saves.
WORTH_PARTITIONING_S = 40.0
_CELL_COUNTS = [2**power for power in range(7, 15)]
_LOAD_SAMPLE = 50_000


def plan_join(
    left: DataFrame,
    right: DataFrame | None,
    *,
    bits: int,
    radius: int,
    left_rows: int | None = None,
    right_rows: int | None = None,
    recall: float | None = None,
    recall_radius: int | None = None,
    nearest: int | None = None,
    cells: Cells | None = None,
    placings: int = 1,
) -> JoinPlan:
    """The fastest plan that is exact, or that keeps `recall` of the pairs within `recall_radius`.

    Row counts may be rough; with them, a plan that does not partition runs no Spark job. With the `cells` of an earlier
    plan, the join finds just the pairs that those find. New cells are chosen for codes that are placed in them
    `placings` times.
    """
    check_request(bits, radius, recall)
    if right is not None and right_rows is None:
        right_rows = right.count()
    left_rows = left.count() if left_rows is None else left_rows
    size = JoinSize(bits, radius, left_rows, None if right is None else right_rows, engine_of(left.sparkSession).slots)
    scan = scanning_plan(size, cells)
    if size.scanning_seconds(scan.comparisons) <= WORTH_PARTITIONING_S or (cells is None and (recall or 1) == 1):
        return scan
    count = len(cells) if cells else min(_CELL_COUNTS, key=lambda count: _rough_seconds(size, count, placings))
    if _rough_seconds(size, count) >= size.scanning_seconds(size.pairs):
        return scan
    samples = _samples(left, right, size, max(_LOAD_SAMPLE, SAMPLE_PER_CELL * count))
    if cells is None:
        within = replace(size, radius=min(radius, recall_radius or radius))
        cells = _measured_cells(left, right, within, samples, count, recall or 1, nearest)
    if cells is None:
        return scan
    homes = [cells.of(sample[:_LOAD_SAMPLE]) for sample in samples]
    return min(scan, partitioned_plan(size, cells, homes[0], homes[-1]), key=lambda plan: plan.seconds)


def estimate_hits(left: DataFrame, right: DataFrame | None, plan: JoinPlan, nearest: int | None = None) -> int:
    """About how many rows `near_codes` will return, from an exact join of a sample of the left side."""
    size = plan.size
    probes = sample_codes(left, size.code_bytes, size.left_rows, _probe_count(size))
    found = sample_pairs(probes, left, right, size, nearest).total
    return round(found * plan.recall * size.left_rows / max(1, len(probes)) / (2 if right is None else 1))


def expected_seconds(size: JoinSize) -> float:
    """Core-seconds of the quicker of an exact and a partitioned join, from the sizes alone."""
    return min(size.scanning_seconds(size.pairs), *(_rough_seconds(size, count) for count in _CELL_COUNTS))


def check_request(bits: int, radius: int, recall: float | None) -> None:
    if bits > LONGEST_CODE:
        raise MediaprintError(f"Codes of {bits} bits are too long to join: the limit is {LONGEST_CODE}.")
    if not 0 <= radius <= bits:
        raise MediaprintError(f"The radius must be from 0 to {bits}, the length of the codes in bits, not {radius}.")
    if recall is not None and not 0 < recall <= 1:
        raise MediaprintError(f"Recall is a share above 0 and at most 1, such as 0.98, not {recall:g}.")


def _rough_seconds(size: JoinSize, count: int, placings: int = 1) -> float:
    per_code = 6 * (count / 1024) ** 0.3  # for the same recall, finer cells need more for each code
    return size.scanning_seconds(size.pairs * per_code**2 / count) + placings * placing_seconds(size, count, per_code)


def _samples(left: DataFrame, right: DataFrame | None, size: JoinSize, count: int) -> list[np.ndarray]:
    sides = [(left, size.left_rows), (right, size.right_rows or 0)]
    return [sample_codes(side, size.code_bytes, rows, count) for side, rows in sides if side is not None]


def _probe_count(size: JoinSize) -> int:
    return min(10_000, max(1_000, math.ceil(size.left_rows / 100)))


def _measured_cells(
    left: DataFrame,
    right: DataFrame | None,
    size: JoinSize,
    samples: list[np.ndarray],
    count: int,
    recall: float,
    nearest: int | None,
) -> Cells | None:
    probes = samples[0][: _probe_count(size)]
    # Cells fit the codes that they were trained on too well, so those play no part in the measurement.
    training = np.concatenate([samples[0][len(probes) :], *samples[1:]])
    if len(training) < count:
        return None
    training = np.random.default_rng(0).permutation(training)[: SAMPLE_PER_CELL * count]
    cells = replace(train_cells(training, count), per_code=MOST_CELLS_PER_CODE)
    pairs = sample_pairs(probes, left, right, size, nearest)
    differ = (pairs.left != pairs.right).any(axis=1)  # equal codes are always found, and would flatter the figure
    return cells_reaching(recall, cells, pairs.left[differ], pairs.right[differ], probes, size.bits, size.radius)
