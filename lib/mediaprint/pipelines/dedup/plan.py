"""The plan: a decision for every file."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from more_itertools import partition
from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.frames import union_of
from mediaprint.engine.rows import map_rows
from mediaprint.engine.session import engine_of
from mediaprint.lake.fingerprint_rows import READABLE
from mediaprint.lake.run import Run
from mediaprint.pipelines.dedup.keepers import Decision, decide_group
from mediaprint.pipelines.dedup.preference import KeeperOrder
from mediaprint.pipelines.dedup.rules import asks_only_for_pictures
from mediaprint.sources.companions import Companions
from mediaprint.sources.content import LOCATION
from mediaprint.sources.homes import LIBRARY
from mediaprint.vocabulary import Relation

DECIDED = """
    collection STRING, path STRING, keep BOOLEAN, reason STRING, group_id STRING, keeper_path STRING,
    keeper_media_id STRING, relation STRING, score DOUBLE, coverage DOUBLE, keeper_coverage DOUBLE,
    relies_on ARRAY<STRING>"""
COMPANIONS = "path STRING, companions ARRAY<STRUCT<path: STRING, role: STRING, size: BIGINT>>"
SPLIT = "its keeper's companion is dropped, so it stays with its own"


def decide(run: Run, members: DataFrame, links: DataFrame, order: KeeperOrder, drop: Relation) -> DataFrame:
    """`members` are files `with_content`, and with `component`, `listed`, `protected` and `was_keeper`."""
    group = Window.partitionBy("component")
    ranked = members.withColumns(
        {
            "alone": F.min("path").over(group) == F.max("path").over(group),
            "tier": F.dense_rank().over(group.orderBy(*order.chosen)),
            "rank": F.row_number().over(group.orderBy(*order.whole)),
        }
    )
    ranked = ranked.where("NOT alone").join(_companions(members, drop).hint("merge"), "path", "left")
    ranked = ranked.select(
        *("component", "tier", "rank", "media_id", "collection", "object_id", "kind", "listed", "protected"),
        *("companions", F.struct(*LOCATION).alias("location")),
    )

    def decide_groups(rows: Iterator[Any]) -> Iterator[Decision]:
        for _, both in groupby(rows, itemgetter("component")):
            links, files = partition(itemgetter("rank"), both)
            yield from decide_group(links, list(files), drop)

    engine = engine_of(members.sparkSession)
    rows = engine.in_order(union_of(ranked, links), 4 * engine.slots, F.col("component"), ["rank"])
    decided = _without_splits(run.scratch.materialise(map_rows(rows, decide_groups, DECIDED)))
    return members.join(decided.hint("merge"), ["collection", "path"], "left")


def whole_plan(decided: DataFrame, others: DataFrame, drop: Relation) -> DataFrame:
    """Every file without a decision stays."""
    reason = F.when(F.col("status").isin(*READABLE), "no copy found").otherwise(F.concat_ws(": ", "status", "error"))
    columns = {
        "keep": F.coalesce("keep", F.lit(True)),
        "reason": F.coalesce("reason", reason),
        "protected": F.col("protected") | (F.regexp_extract("path", LIBRARY, 1) != ""),
        "source": F.col("root"),
        "rule": F.lit(drop.value),
    }
    return union_of(decided, others).withColumns(columns)


def links_of(pairs: DataFrame) -> DataFrame:
    """Each pair as seen from each of its ends."""
    ends = (_seen_from(*sides) for sides in (("left", "right"), ("right", "left")))
    return pairs.select("relation", "score", F.inline(F.array(*ends)))


def _seen_from(own: str, other: str) -> Column:
    return F.struct(
        F.col(f"{own}_media_id").alias("media_id"),
        F.col(f"{other}_media_id").alias("other"),
        F.col(f"{own}_coverage").alias("coverage"),
        F.col(f"{other}_coverage").alias("keeper_coverage"),
        F.col(f"{own}_in_{other}").alias("inside"),
        F.col(f"{own}_extra").alias("extra"),
    )


def _companions(members: DataFrame, drop: Relation) -> DataFrame:
    """Looked up at every run, since a sidecar comes and goes without a change to its picture."""
    plain = members.where(F.isnull("container") & F.lit(not asks_only_for_pictures(drop)))
    paths = plain.select("path", F.regexp_replace("path", "[^/]*$", "").alias("folder")).distinct()
    engine = engine_of(members.sparkSession)
    return map_rows(engine.in_order(paths, engine.slots, F.col("folder"), ["path"]), _list_companions, COMPANIONS)


def _list_companions(rows: Iterator[dict[str, str]]) -> Iterator[dict[str, object]]:
    for _, neighbours in groupby(rows, itemgetter("folder")):
        companions = Companions()
        for row in neighbours:
            if found := companions.of(row["path"]):
                yield {"path": row["path"], "companions": [one._asdict() for one in found]}


def _without_splits(decided: DataFrame) -> DataFrame:
    """A Live Photo's still and film are in two groups, which may choose their keepers in different folders."""
    relying = decided.where("size(relies_on) > 0").select("path", F.explode("relies_on").alias("needed"))
    dropped = decided.where("NOT keep").select(F.col("path").alias("needed"))
    split = relying.join(dropped, "needed", "semi").select("path", F.lit(True).alias("split")).distinct()
    columns = {"keep": F.col("keep") | F.col("split").isNotNull()}
    columns["reason"] = F.when(F.col("split"), SPLIT).otherwise(F.col("reason"))
    return decided.join(split, "path", "left").withColumns(columns).drop("split", "relies_on")
