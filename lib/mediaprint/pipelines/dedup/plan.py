"""The plan: a decision for every file."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.frames import union_of
from mediaprint.engine.rows import Row, map_rows
from mediaprint.engine.session import engine_of
from mediaprint.lake.fingerprint_rows import READABLE
from mediaprint.pipelines.dedup.keepers import decide_group
from mediaprint.sources.content import LOCATION

DECIDED = """
    collection STRING, path STRING, keep BOOLEAN, reason STRING, group_id STRING, keeper_path STRING,
    keeper_media_id STRING, relation STRING, score DOUBLE, coverage DOUBLE, keeper_coverage DOUBLE"""


def has_company() -> Column:
    return F.col("component").isNotNull() & F.col("status").isin(*READABLE)


def decide(members: DataFrame, pairs: DataFrame, groups: DataFrame, order: list[Column], drop: str) -> DataFrame:
    """`members` are files `with_content`, and with `component`, `listed`, `protected` and `was_keeper`."""
    group = Window.partitionBy("component")
    ranked = members.withColumns(
        {
            "alone": F.min("path").over(group) == F.max("path").over(group),
            "rank": F.row_number().over(group.orderBy(*order)),
        }
    )
    ranked = ranked.where("NOT alone").select(
        *("component", "rank", "media_id", "collection", "object_id", "kind", "listed", "protected"),
        F.struct(*LOCATION).alias("location"),
    )
    rows = union_of(ranked, _links(pairs).join(groups, "media_id"))

    def decide_partition(rows: Iterator[Row]) -> Iterator[Row]:
        for _, group in groupby(rows, itemgetter("component")):
            both = list(group)
            yield from decide_group(
                (row for row in both if not row["rank"]), [row for row in both if row["rank"]], drop
            )

    engine = engine_of(members.sparkSession)
    decided = map_rows(engine.in_order(rows, 4 * engine.slots, F.col("component"), ["rank"]), decide_partition, DECIDED)
    return members.join(decided.hint("merge"), ["collection", "path"], "left")


def whole_plan(decided: DataFrame, others: DataFrame) -> DataFrame:
    """Every file without a decision stays."""
    reason = F.when(F.col("status").isin(*READABLE), "no copy found").otherwise(F.concat_ws(": ", "status", "error"))
    plan = union_of(decided, others)
    return plan.withColumns({"keep": F.coalesce("keep", F.lit(True)), "reason": F.coalesce("reason", reason)})


def _links(pairs: DataFrame) -> DataFrame:
    """Each pair as seen from each of its ends."""
    ends = (
        F.struct(
            F.col(f"{own}_media_id").alias("media_id"),
            F.col(f"{other}_media_id").alias("other"),
            F.col(f"{own}_coverage").alias("coverage"),
            F.col(f"{other}_coverage").alias("keeper_coverage"),
            F.col(f"{own}_in_{other}").alias("inside"),
        )
        for own, other in (("left", "right"), ("right", "left"))
    )
    return pairs.select("relation", "score", F.inline(F.array(*ends)))
