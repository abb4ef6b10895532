"""The Hamming join behind `join`, `match` and `dedup`."""

from collections.abc import Iterator
from functools import reduce

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.interface import Shared
from mediaprint.engine.rows import struct_of
from mediaprint.engine.session import engine_of
from mediaprint.hamming.grid import BOTH, LEFT, RIGHT
from mediaprint.pipelines.join.plan import JoinPlan
from mediaprint.pipelines.join.tasks import BLOCKS, PAIRS, ROUTED_BLOCKS, Comparison, pack, route

_LONGEST_PARTITION_S = 20
_PARTITION_BYTES = 64 << 20


def near_codes(left: DataFrame, right: DataFrame | None, *, plan: JoinPlan, nearest: int | None = None) -> DataFrame:
    """`left_code, right_code, distance` for the pairs within the plan's radius. Runs nothing until it is read.

    Each side has a BINARY column `code` without repeats. Without `right`, each pair of different codes comes once, the
    lower code on the left. `nearest` keeps that many right codes for each left one, and ties go to the lower code.
    """
    if (right is None) != (plan.size.right_rows is None) or (right is None and nearest is not None):
        raise ValueError("a self-join needs a plan for one, and takes no `nearest`")
    sides = {LEFT: left.select("code")} | ({} if right is None else {RIGHT: right.select("code")})
    if plan.strategy == "equal":
        equal = sides[LEFT].limit(0) if right is None else sides[LEFT].join(sides[RIGHT], "code")
        return equal.selectExpr("code AS left_code", "code AS right_code", "0 AS distance")
    comparison = Comparison(plan.size.code_bytes, plan.size.radius, nearest, plan.cells)
    shared = engine_of(left.sparkSession).share(comparison) if plan.cells else Shared(comparison)
    pairs = {"single": _in_one_task, "broadcast": _broadcast}.get(plan.strategy, _on_grid)(sides, plan, shared)
    if right is None:
        lower, higher = (pick("left_code", "right_code") for pick in (F.least, F.greatest))
        return pairs.select(lower.alias("left_code"), higher.alias("right_code"), "distance")
    return pairs if nearest is None or plan.strategy == "single" else _nearest(pairs, nearest)


def _in_one_task(sides: dict[int, DataFrame], _: JoinPlan, comparison: Shared[Comparison]) -> DataFrame:
    rows = (codes.withColumn("role", F.lit(side if RIGHT in sides else BOTH)) for side, codes in sides.items())
    together = reduce(lambda first, second: first.union(second), rows)
    return together.coalesce(1).mapInArrow(lambda batches: comparison.value.of_rows(batches), struct_of(PAIRS))


def _broadcast(sides: dict[int, DataFrame], plan: JoinPlan, comparison: Shared[Comparison]) -> DataFrame:
    size, width = plan.size, plan.size.code_bytes
    small = LEFT if size.left_rows <= (size.right_rows or 0) else RIGHT

    def blocks(side: int) -> DataFrame:
        codes = sides[side].repartition(1) if side == small else sides[side]
        packed = codes.mapInArrow(lambda batches: pack(batches, width), struct_of(BLOCKS)).toDF(f"block_{side}")
        return packed.hint("broadcast") if side == small else packed

    both = blocks(LEFT).crossJoin(blocks(RIGHT))
    return both.mapInArrow(lambda batches: comparison.value.of_block_pairs(batches), struct_of(PAIRS))


def _on_grid(sides: dict[int, DataFrame], plan: JoinPlan, comparison: Shared[Comparison]) -> DataFrame:
    grid, width, in_cells = plan.grid, plan.size.code_bytes, plan.strategy == "partitioned"
    assert grid

    def routed(side: int) -> DataFrame:
        return sides[side].mapInArrow(
            lambda batches: route(batches, width, side, grid, comparison.value if in_cells else None),
            struct_of(ROUTED_BLOCKS),
        )

    def compare(blocks: pa.Table) -> Iterator[pa.RecordBatch]:
        return comparison.value.of_task(blocks, in_cells)

    blocks = routed(LEFT).union(routed(RIGHT)) if RIGHT in sides else routed(LEFT)
    moved_bytes = plan.size.rows * width * (plan.cells.per_code if plan.cells and in_cells else grid.left_parts.max())
    by_time = plan.size.slots * max(16, round(plan.seconds / _LONGEST_PARTITION_S))
    tasks = min(grid.tasks, max(by_time, int(moved_bytes) // _PARTITION_BYTES))
    return engine_of(blocks.sparkSession).map_groups(blocks, tasks, "task", compare, struct_of(PAIRS))


def _nearest(pairs: DataFrame, nearest: int) -> DataFrame:
    """The best of what the tasks found for each left code. Several cells may have found the same pair."""
    rank = F.dense_rank().over(Window.partitionBy("left_code").orderBy("distance", "right_code"))
    return pairs.withColumn("rank", rank).where(F.col("rank") <= nearest).drop("rank").distinct()
