"""Plans and matches under the lake's verdicts. Only the rows that a verdict can touch go through Python."""

from collections.abc import Collection, Iterator
from itertools import groupby
from operator import itemgetter
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.frames import among, checkpointed, sized
from mediaprint.engine.rows import frame_of, map_rows
from mediaprint.lake.lake import Lake, conformed
from mediaprint.lake.schemas import TABLES
from mediaprint.pipelines.verdicts.clusters import clusters_of
from mediaprint.pipelines.verdicts.log import VerdictLog
from mediaprint.pipelines.verdicts.matches import MATCH_SIDES, PAIR_SIDES, rejected, shared_in
from mediaprint.pipelines.verdicts.overruling import overrule
from mediaprint.pipelines.verdicts.rulings import Rulings
from mediaprint.sources.companions import Companions
from mediaprint.vocabulary import Relation

CLUSTERS = "unit STRING, cluster STRING"


def obeyed_plan(lake: Lake, plan: DataFrame) -> DataFrame:
    """`plan` has the columns of `decisions`, and may have obeyed other verdicts before. The pairs are committed."""
    log = VerdictLog(lake.path)
    rulings = Rulings(log.standing().values())
    if not log.was_ever_used:
        return plan
    if rulings.ignored:
        pairs = _naming(lake.read("pairs").where("relation IS NOT NULL"), rulings.ignored, PAIR_SIDES)
        rulings = rulings.spreading(shared_in(pair, PAIR_SIDES) for pair in pairs.toArrow().to_pylist())
    was_overruled = F.col("overruled").isNotNull()
    group = F.when(was_overruled, F.col("overruled.group_id")).otherwise(F.col("group_id"))
    plan = conformed(plan, "decisions").withColumn("unit", F.coalesce(group, "media_id", F.lit("")))
    ruled = among(plan, _ids(plan, rulings.contents, "media_id"), len(rulings.contents)).unionByName(
        plan.where(was_overruled)
    )
    clusters = clusters_of(rulings, dict(ruled.select("media_id", "unit").distinct().collect()))
    if not clusters:
        return plan.drop("unit")
    named = frame_of(lake.spark, ({"unit": unit, "cluster": name} for unit, name in clusters.items()), CLUSTERS)
    plan = plan.join(sized(named, len(clusters)), "unit", "left").drop("unit")

    def decide(rows: Iterator[Any]) -> Iterator[Any]:
        companions = Companions()
        for _, cluster in groupby(rows, itemgetter("cluster")):
            yield from overrule(list(cluster), rulings, companions)

    touched = lake.engine.in_order(plan.where("cluster IS NOT NULL"), lake.engine.slots, F.col("cluster"), ["path"])
    decided = checkpointed(map_rows(touched, decide, TABLES["decisions"]))
    return plan.where("cluster IS NULL").drop("cluster").union(decided)


def obeyed_matches(lake: Lake, matches: DataFrame) -> DataFrame:
    """Without those that a verdict rejects."""
    return without_rejected(lake, matches, standing_rulings(lake))


def standing_rulings(lake: Lake) -> Rulings:
    return Rulings(VerdictLog(lake.path).standing().values())


def without_rejected(lake: Lake, matches: DataFrame, rulings: Rulings) -> DataFrame:
    if not rulings.contents:
        return matches
    matches = checkpointed(conformed(matches, "matches"))
    queries = _naming(matches, rulings.contents, MATCH_SIDES).select("query_path").distinct()

    def keep(rows: Iterator[Any]) -> Iterator[Any]:
        for _, group in groupby(rows, itemgetter("query_path")):
            own = list(group)
            yield from (row for row, is_rejected in zip(own, rejected(own, rulings), strict=True) if not is_rejected)

    touched = matches.join(queries, "query_path", "semi")
    touched = lake.engine.in_order(touched, lake.engine.slots, F.col("query_path"), ["reference_path"])
    return matches.join(queries, "query_path", "anti").unionByName(map_rows(touched, keep, TABLES["matches"]))


def marked_matches(lake: Lake, queries: DataFrame, references: DataFrame, rulings: Rulings) -> DataFrame:
    """A row of `matches` for each query and reference that are marked as copies."""
    ends = {(one.media_id, one.other_media_id) for one in rulings.copies if one.media_id != one.other_media_id}
    names = [f"{side}_media_id" for side in MATCH_SIDES]
    pairs = (dict(zip(names, pair, strict=True)) for one, other in ends for pair in ((one, other), (other, one)))
    rows = frame_of(lake.spark, pairs, ", ".join(f"{name} STRING" for name in names))
    for side, files in zip(MATCH_SIDES, (queries, references), strict=True):
        own = [name for name in ("path", "source_id", "collection", "media_id", "attributes") if name in files.columns]
        rows = rows.join(files.select([F.col(name).alias(f"{side}_{name}") for name in own]), f"{side}_media_id")
    found = {"relation": F.lit(Relation.MARKED.value), "score": F.lit(1.0), "verified": F.lit(True)}
    return conformed(rows.withColumns(found), "matches")


def _ids(rows: DataFrame, contents: Collection[str], name: str) -> DataFrame:
    return frame_of(rows.sparkSession, ({name: content} for content in contents), f"{name} STRING")


def _naming(rows: DataFrame, contents: Collection[str], sides: tuple[str, str]) -> DataFrame:
    """The rows with one of the contents on either side. One with both comes twice."""
    one, other = (among(rows, _ids(rows, contents, f"{side}_media_id"), len(contents)) for side in sides)
    return one.unionByName(other)
