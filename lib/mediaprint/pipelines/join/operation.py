"""The Hamming join of any tables of hashes."""

import logging
from dataclasses import dataclass
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.frames import sized
from mediaprint.errors import MediaprintError
from mediaprint.pipelines.join.near_codes import near_codes
from mediaprint.pipelines.join.plan import JoinPlan
from mediaprint.pipelines.join.planner import LONGEST_CODE, estimate_hits, plan_join
from mediaprint.sources.hash_lists import HashList, HashSource, read_hash_list

log = logging.getLogger(__name__)


def join(
    spark: SparkSession,
    left: HashSource,
    right: HashSource | None = None,
    *,
    radius: int,
    recall: float | None = None,
    exact: bool = False,
    id_column: str | None = None,
    hash_column: str | None = None,
    right_id_column: str | None = None,
    right_hash_column: str | None = None,
    explain: bool = False,
) -> DataFrame:
    """`left_id, right_id, distance, exact, recall` for each pair of ids whose hashes are at most `radius` bits apart.

    The join is exact unless `recall` allows a faster one. With `explain`, the result is one row about the plan.
    """
    sides = read_sides(spark, left, right, id_column, hash_column, right_id_column, right_hash_column)
    planned = PlannedJoin.of(*sides, radius=radius, recall=None if exact else recall)
    if explain:
        figures = planned.explanation().items()
        return spark.range(0, 1, 1, 1).select([F.lit(value).alias(name) for name, value in figures])
    return planned.pairs()


def read_sides(
    spark: SparkSession,
    left: HashSource,
    right: HashSource | None,
    id_column: str | None,
    hash_column: str | None,
    right_id_column: str | None,
    right_hash_column: str | None,
) -> tuple[HashList, HashList | None]:
    first = read_hash_list(spark, left, id_column, hash_column)
    if right is None:
        return first, None
    second = read_hash_list(spark, right, right_id_column or id_column, right_hash_column or hash_column)
    if first.bits and second.bits and first.bits != second.bits:
        raise MediaprintError(f"The left hashes have {first.bits} bits and the right {second.bits}: they must agree.")
    return first, second


@dataclass(frozen=True)
class PlannedJoin:
    left: HashList
    right: HashList | None
    plan: JoinPlan

    @staticmethod
    def of(left: HashList, right: HashList | None, *, radius: int, recall: float | None) -> "PlannedJoin":
        other = right or left
        plan = plan_join(
            *_distinct_codes(left, right),
            bits=left.bits or other.bits or LONGEST_CODE,
            radius=radius,
            recall=recall,
            left_rows=left.distinct,
            right_rows=other.distinct,
        )
        log.info("Plan: %s.", plan.describe())
        return PlannedJoin(left, right, plan)

    def pairs(self) -> DataFrame:
        near = near_codes(*_distinct_codes(self.left, self.right), plan=self.plan)
        if self.right is None:
            near = near.union(_rows_per_code(self.left).where("rows > 1").selectExpr("code", "code", "0"))
        pairs = _with_ids(_with_ids(near, self.left, "left"), self.right or self.left, "right")
        if self.right is None:  # rows with equal codes meet in both orders
            pairs = pairs.where("left_id < right_id OR (left_id > right_id AND distance > 0)").selectExpr(
                "least(left_id, right_id) AS left_id", "greatest(left_id, right_id) AS right_id", "distance"
            )
        once = pairs.groupBy("left_id", "right_id").agg(F.min("distance").alias("distance"))
        return once.withColumns({"exact": F.lit(self.plan.exact), "recall": F.lit(self.plan.recall)})

    def summary(self) -> dict[str, Any]:
        plan = self.plan
        rows = self.left.count + (self.right.count if self.right else 0)
        cost = {"rows": rows, "strategy": plan.strategy, "comparisons": plan.comparisons}
        return cost | {"exact": plan.exact, "recall": round(plan.recall, 4)}

    def explanation(self) -> dict[str, Any]:
        """Equal hashes count apart: one in a million rows makes half a trillion pairs, and no sample would show it."""
        counts = _rows_per_code(self.left)
        if self.right is None:
            equal = counts.selectExpr("sum(rows * (rows - 1) DIV 2)")
        else:
            equal = counts.join(_rows_per_code(self.right).toDF("code", "others"), "code").selectExpr(
                "sum(rows * others)"
            )
        return self.summary() | {
            "expected_seconds": round(self.plan.seconds, 1),
            "expected_pairs_of_hashes": estimate_hits(*_distinct_codes(self.left, self.right), self.plan),
            "pairs_of_equal_rows": equal.collect()[0][0] or 0,
        }


def _distinct_codes(left: HashList, right: HashList | None) -> tuple[DataFrame, DataFrame | None]:
    return left.rows.select("code").distinct(), right.rows.select("code").distinct() if right else None


def _rows_per_code(hashes: HashList) -> DataFrame:
    return hashes.rows.groupBy("code").agg(F.count("*").alias("rows"))


def _with_ids(pairs: DataFrame, hashes: HashList, side: str) -> DataFrame:
    """The hint keeps Spark from broadcasting the pairs, whose number it cannot foresee."""
    ids = sized(hashes.rows.toDF(f"{side}_id", f"{side}_code"), hashes.count)
    return pairs.join(ids, f"{side}_code").drop(f"{side}_code")
