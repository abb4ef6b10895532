"""The totals and the bounded samples that the report shows of a lake."""

from collections import Counter
from collections.abc import Iterable
from itertools import groupby
from operator import itemgetter
from typing import Any, NamedTuple

from more_itertools import flatten, map_reduce
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.frames import checkpointed, union_of
from mediaprint.engine.rows import frame_of
from mediaprint.lake.lake import Lake
from mediaprint.pipelines.labels import label_conflicts
from mediaprint.report.gallery import MEMBERS_SHOWN, Card, Gallery
from mediaprint.vocabulary import Relation, Status

SEGMENTS_SHOWN = 30
ROLES = ("query", "reference")
PAIR_KEYS = [f"{role}_{column}" for role in ROLES for column in ("path", "media_id")]
NOT_IDENTICAL = f"relation != '{Relation.IDENTICAL}'"


class Overview(NamedTuple):
    files: int
    size: int
    kinds: Counter[str]
    outcomes: Counter[str]
    failures: list[dict[str, Any]]


class DedupSample(NamedTuple):
    groups: int
    files: int
    dropped: int
    reclaimed: int
    sample: list[list[Card]]
    doubts: list[Card]
    conflicting: int
    conflicts: list[Card]


class MatchSample(NamedTuple):
    picture_pairs: int
    video_pairs: int
    pictures: list[Card]
    videos: list[Card]
    doubts: list[Card]


def rows_of(frame: DataFrame) -> list[dict[str, Any]]:
    return [row.asDict(recursive=True) for row in frame.collect()]


def overview(lake: Lake, with_queries: bool) -> Overview:
    """Counts of the lake's files and of the latest queries, and their failures by cause."""
    files = lake.view("media").select(
        "path", "kind", "status", "error", "size", F.lit(None).cast("string").alias("outcome")
    )
    if with_queries:
        queries = lake.view("queries").select("path", "kind", "status", "error", "outcome")
        files = union_of(files, queries)
    totals = F.count("*").alias("files"), F.sum("size").alias("size"), F.min(F.struct("path", "error")).alias("example")
    rows = rows_of(files.groupBy("outcome", "kind", "status").agg(*totals).orderBy(F.desc("files"), "status"))
    kinds: Counter[str] = Counter()
    outcomes: Counter[str] = Counter()
    failures: dict[tuple[str, bool], dict[str, Any]] = {}
    for row in rows:
        is_query = row["outcome"] is not None
        (outcomes if is_query else kinds)[row["outcome"] or row["kind"]] += row["files"]
        if row["status"] != Status.OK:
            failures.setdefault((row["status"], is_query), row | {"files": 0})["files"] += row["files"]
    size = sum(row["size"] or 0 for row in rows)
    return Overview(kinds.total(), size, kinds, outcomes, [*failures.values()])


def dedup_sample(plan: DataFrame, passing: DataFrame | None, gallery: Gallery, count: int) -> DedupSample:
    """Of the whole plan, or of the groups that hold one of its `passing` rows."""
    grouped = plan.where("group_id IS NOT NULL")
    if passing is not None:
        grouped = grouped.join(passing.select("group_id"), "group_id", "semi")
    grouped = checkpointed(grouped)
    passing = grouped if passing is None else passing
    dropped = ~F.col("keep")
    groups = grouped.groupBy("group_id").agg(
        F.count("*").alias("files"),
        F.count_if(dropped).alias("dropped"),
        F.sum(F.when(dropped, F.coalesce("size", F.lit(0))).otherwise(0)).alias("reclaimed"),
    )
    totals = groups.agg(
        F.count("*").alias("groups"),
        *(F.coalesce(F.sum(column), F.lit(0)).alias(column) for column in ("files", "dropped", "reclaimed")),
    )
    largest = groups.orderBy(F.desc("reclaimed"), F.desc("files"), "group_id").limit(count)
    conflicting = passing.join(label_conflicts(grouped).select("path"), "path", "semi").dropDuplicates(["path"])
    conflicts = rows_of(conflicting.orderBy("keep", F.xxhash64("path")).limit(-(-count // 2)))
    return DedupSample(
        **rows_of(totals)[0],
        sample=_members(grouped.join(F.broadcast(largest), "group_id"), gallery),
        doubts=_doubtful_decisions(passing, gallery, count),
        conflicting=conflicting.count() if conflicts else 0,
        conflicts=[gallery.add_decision(row, with_keeper=True) for row in conflicts],
    )


def _members(decisions: DataFrame, gallery: Gallery) -> list[list[Card]]:
    """Each group's first files: a keeper, then what is dropped for it, then what stays."""
    leads = F.coalesce(F.col("path") == F.col("keeper_path"), F.lit(False))
    marked = decisions.withColumn("led", F.max(leads).over(Window.partitionBy("group_id", "keeper_path")))
    order = Window.partitionBy("group_id").orderBy(
        F.desc("led"), "keeper_path", leads.desc(), "keep", F.desc("score"), "path"
    )
    first = marked.withColumn("place", F.row_number().over(order)).where(F.col("place") <= MEMBERS_SHOWN)
    rows = rows_of(first.drop("attributes"))
    rows.sort(key=lambda row: (-row["reclaimed"], -row["files"], row["group_id"], row["place"]))
    return [[gallery.add_decision(row) for row in group] for _, group in groupby(rows, itemgetter("group_id"))]


def _doubtful_decisions(decisions: DataFrame, gallery: Gallery, count: int) -> list[Card]:
    """The lowest scores among the dropped files, where a mistake costs most, and among the kept ones."""
    judged = (
        decisions.where(f"{NOT_IDENTICAL} AND score IS NOT NULL AND keeper_path IS NOT NULL")
        .drop("attributes")
        .orderBy("score", "path")
    )
    share = -(-count // 4)
    rows = rows_of(judged.where("NOT keep").limit(share).union(judged.where("keep").limit(share)))
    return [gallery.add_decision(row, with_keeper=True) for row in sorted(rows, key=itemgetter("score", "path"))]


def match_sample(matches: DataFrame, gallery: Gallery, count: int) -> MatchSample:
    """Pairs of files, each with its longest segments."""
    is_timed = F.coalesce("query_start_s", "reference_start_s").isNotNull()
    sums = F.max(is_timed).alias("timed"), F.max("score").alias("best"), F.min("verified").alias("is_verified")
    pairs = checkpointed(matches.groupBy(*PAIR_KEYS).agg(*sums, F.min("relation").alias("relation")))
    by_chance, half = (F.xxhash64("query_path"), F.desc("best"), "reference_path"), -(-count // 2)
    samples = {
        "pictures": (pairs.where("NOT timed"), by_chance, count),
        "videos": (pairs.where("timed"), by_chance, half),
        "doubts": (pairs.where(NOT_IDENTICAL), ("is_verified", "best", *by_chance), half),
    }
    chosen = {name: rows_of(rows.orderBy(*order).limit(size)) for name, (rows, order, size) in samples.items()}
    segments = _longest_segments(matches, flatten(chosen.values()))
    cards = {name: [gallery.add_pair(segments[_paths(row)], ROLES) for row in rows] for name, rows in chosen.items()}
    stills, timed = pairs.agg(F.count_if(~F.col("timed")), F.count_if("timed")).collect()[0]
    return MatchSample(stills, timed, **cards)


_paths = itemgetter("query_path", "reference_path")


def _longest_segments(matches: DataFrame, pairs: Iterable[dict[str, Any]]) -> dict[Any, list[dict[str, Any]]]:
    keys, ddl = ["query_path", "reference_path"], "query_path STRING, reference_path STRING"
    # A reference in two collections has each row twice.
    rows = matches.join(frame_of(matches.sparkSession, pairs, ddl), keys, "semi")
    rows = rows.drop("query_attributes", "reference_attributes").dropDuplicates(
        [*keys, "query_start_s", "reference_start_s"]
    )
    longest = Window.partitionBy(*keys).orderBy(F.col("query_start_s") - F.col("query_end_s"), F.desc("score"))
    first = rows.withColumn("place", F.row_number().over(longest)).where(F.col("place") <= SEGMENTS_SHOWN)
    return map_reduce(sorted(rows_of(first), key=itemgetter("place")), _paths)
