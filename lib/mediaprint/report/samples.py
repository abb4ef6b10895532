"""The totals and the bounded samples that the report shows of a lake."""

from collections import Counter
from functools import reduce
from itertools import groupby
from operator import itemgetter
from typing import Any

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.frames import union_of
from mediaprint.engine.rows import Row
from mediaprint.lake.lake import Lake
from mediaprint.report.gallery import Gallery

MEMBERS_SHOWN = 10
STRETCHES_SHOWN = 30
ROLES = ("query", "reference")


def rows_of(frame: DataFrame) -> list[Row]:
    return [row.asDict(recursive=True) for row in frame.collect()]


def overview(lake: Lake, with_queries: bool) -> Row:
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
    failures: dict[tuple[str, bool], Row] = {}
    for row in rows:
        is_query = row["outcome"] is not None
        (outcomes if is_query else kinds)[row["outcome"] or row["kind"]] += row["files"]
        if row["status"] != "ok":
            failures.setdefault((row["status"], is_query), row | {"files": 0})["files"] += row["files"]
    size = sum(row["size"] or 0 for row in rows)
    return {
        "files": kinds.total(),
        "size": size,
        "kinds": kinds,
        "outcomes": outcomes,
        "failures": [*failures.values()],
    }


def dedup_sample(lake: Lake, gallery: Gallery, count: int) -> Row:
    grouped = lake.view("decisions").where("group_id IS NOT NULL")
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
    return rows_of(totals)[0] | {
        "sample": _members(grouped.join(F.broadcast(largest), "group_id"), gallery),
        "doubts": _doubtful_decisions(grouped, gallery, count),
    }


def _members(decisions: DataFrame, gallery: Gallery) -> list[list[Row]]:
    """Each group's first files: a keeper, then what is dropped for it, then what stays."""
    leads = F.coalesce(F.col("path") == F.col("keeper_path"), F.lit(False))
    marked = decisions.withColumn("led", F.max(leads).over(Window.partitionBy("group_id", "keeper_path")))
    order = Window.partitionBy("group_id").orderBy(
        F.desc("led"), "keeper_path", leads.desc(), "keep", F.desc("score"), "path"
    )
    first = marked.withColumn("place", F.row_number().over(order)).where(F.col("place") <= MEMBERS_SHOWN)
    rows = rows_of(first.drop("attributes"))
    rows.sort(key=lambda row: (-row["reclaimed"], -row["files"], row["group_id"], row["place"]))
    return [[_with_files(row, gallery) for row in group] for _, group in groupby(rows, itemgetter("group_id"))]


def _doubtful_decisions(decisions: DataFrame, gallery: Gallery, count: int) -> list[Row]:
    """The lowest scores among the dropped files, where a mistake costs most, and among the kept ones."""
    judged = decisions.where("relation != 'identical'").drop("attributes").orderBy("score", "path")
    share = -(-count // 4)
    rows = rows_of(judged.where("NOT keep").limit(share).union(judged.where("keep").limit(share)))
    return [_with_files(row, gallery, keeper=True) for row in sorted(rows, key=itemgetter("score", "path"))]


def _with_files(decision: Row, gallery: Gallery, keeper: bool = False) -> Row:
    files = {"file": gallery.add(decision["path"], decision["media_id"], None)}
    if decision["keeper_path"]:
        files["keeper"] = gallery.add(decision["keeper_path"], decision["keeper_media_id"], *[None] * keeper)
    return decision | files


def match_sample(lake: Lake, gallery: Gallery, count: int) -> Row:
    """Pairs of files, each with its longest stretches."""
    pairs = _pairs(lake.view("matches")).localCheckpoint()
    by_chance, half = (F.xxhash64("query_path"), F.desc("score"), "reference_path"), -(-count // 2)
    samples = {
        "pictures": pairs.where("NOT timed").orderBy(*by_chance).limit(count),
        "videos": pairs.where("timed").orderBy(*by_chance).limit(half),
        "doubts": pairs.where("relation != 'identical'").orderBy("verified", "score", *by_chance).limit(half),
    }
    rows = rows_of(reduce(DataFrame.union, (part.withColumn("part", F.lit(name)) for name, part in samples.items())))
    totals = pairs.agg(F.count_if(~F.col("timed")).alias("picture_pairs"), F.count_if("timed").alias("video_pairs"))
    shown = {name: [_with_sides(row, gallery) for row in rows if row["part"] == name] for name in samples}
    return rows_of(totals)[0] | shown


def _pairs(matches: DataFrame) -> DataFrame:
    times = [f"{role}_{end}_s" for role in ROLES for end in ("start", "end")]
    length: Column = F.col("query_end_s") - F.col("query_start_s")
    stretches = F.sort_array(F.collect_set(F.struct(length.alias("length"), *times)), asc=False)
    return matches.groupBy(*(f"{role}_{column}" for role in ROLES for column in ("path", "media_id"))).agg(
        F.slice(stretches, 1, STRETCHES_SHOWN).alias("stretches"),
        F.max(F.coalesce(*times).isNotNull()).alias("timed"),
        *(F.min(column).alias(column) for column in ("relation", "verified", "distance")),
        *(F.max(column).alias(column) for column in ("score", "query_coverage", "reference_coverage")),
    )


def _with_sides(pair: Row, gallery: Gallery) -> Row:
    sides: dict[str, Any] = {}
    for role in ROLES:
        spans = [(stretch[f"{role}_start_s"], stretch[f"{role}_end_s"]) for stretch in pair["stretches"]]
        sides[role] = gallery.add_side(pair[f"{role}_path"], pair[f"{role}_media_id"], spans, pair[f"{role}_coverage"])
    return pair | sides
