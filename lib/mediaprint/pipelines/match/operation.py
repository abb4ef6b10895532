"""Find queries among the references."""

import json
from collections.abc import Sequence
from dataclasses import asdict, replace

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.frames import among
from mediaprint.errors import MediaprintError
from mediaprint.lake.collections import require_collections
from mediaprint.lake.fingerprint_rows import READABLE
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.run import Run, start_run
from mediaprint.lake.tables.index import QUERY_COLLECTION
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.pipelines.contents import fingerprints_among, fingerprints_of, with_content
from mediaprint.pipelines.index.changes import Listing
from mediaprint.pipelines.index.operation import index_roots, read_unseen
from mediaprint.pipelines.lookup.joins import Lookups, explain_lookups
from mediaprint.pipelines.lookup.search import Search
from mediaprint.pipelines.match.known_hashes import STRICT_DISTANCE, HashSearch
from mediaprint.pipelines.match.media_search import MediaSearch
from mediaprint.pipelines.settings import Reading, Searching
from mediaprint.sources.content import LOCATION
from mediaprint.sources.hash_lists import read_hash_list
from mediaprint.sources.roots import Source, Sources, as_list, resolve_roots

ANSWERED = ("matched", "no_match")


def match(
    spark: SparkSession,
    sources: Sources | None,
    lake: Location,
    *,
    model: str | None = None,
    query_collection: str | None = None,
    against: str | Sequence[str] = (),
    hashes: Source | None = None,
    only_new: bool = False,
    searching: Searching | None = None,
    reading: Reading | None = None,
    explain: bool = False,
) -> DataFrame:
    """One row for each picture or stretch of video that a query shares with a reference.

    The queries are the sources, kept in `query_collection` if one is named; or with no sources, all of that collection.
    The references are the `against` collections, by default all the others; or a list of `hashes`, by default PDQ's.
    """
    sources, against, searching, reading = (
        as_list(sources),
        as_list(against),
        searching or Searching(),
        reading or Reading(),
    )
    if not sources and not query_collection:
        raise MediaprintError("Give the files to look for, or a stored collection with --query-collection.")
    roots, collection = resolve_roots(sources), query_collection or QUERY_COLLECTION
    target = Lake(spark, lake, create=bool(hashes and sources))
    question = {"model": model or ("pdq" if hashes else DEFAULT_MODEL), "against": sorted(against), "hashes": hashes}
    settings = {"sources": sources, "query_collection": query_collection, "only_new": only_new, **question}
    with start_run(target, "match", **settings, **asdict(searching), **asdict(reading)) as run:
        chosen = target.model(str(question["model"]), pin=True)
        require_collections(target, {*against, query_collection} - {collection if sources else None})
        known = read_hash_list(spark, str(hashes)) if hashes else None
        if known and searching.radius is None:
            searching = replace(searching, radius=round(STRICT_DISTANCE * chosen.bits))
        is_query = F.col("collection") == collection
        is_reference = F.lit(False) if known else _references(against, collection)
        listing = index_roots(run, roots, collection, [chosen], reading) if roots else None
        read_unseen(run, is_query | is_reference, chosen, reading)
        columns = "collection", "media_id", "source_id", "status", "error", *LOCATION
        files = run.scratch.materialise(target.read("files").where(is_query | is_reference).select(*columns))
        queries, count = _queries(files, is_query, listing, fingerprints_of(run, chosen))
        asked = json.dumps({**question, "radius": searching.radius}, default=str)
        queries = run.scratch.materialise(_with_history(target, queries, asked if only_new else None))
        reach, unanswered = Search.of(chosen, searching, explain), queries.where("NOT answered")
        search = (
            HashSearch(run, reach, unanswered, known)
            if known
            else MediaSearch(run, reach, unanswered, count, files.where(is_reference))
        )
        if explain:
            return explain_lookups(run, search.lookups, search.size, None if known else files)
        matches, crowded = search.matches()
        _commit(run, queries.withColumn("settings", F.lit(asked)), matches, crowded, search.lookups)
        return target.read("matches").where(F.col("run_id") == run.log.id)


def _references(against: list[str], queries: str) -> Column:
    return F.col("collection").isin(against) if against else ~F.col("collection").isin(queries, QUERY_COLLECTION)


def _queries(files: DataFrame, is_query: Column, listing: Listing | None, prints: DataFrame) -> tuple[DataFrame, int]:
    """The files that this run was given, `with_content`, and at most how many they are."""
    queries, (count, total) = files.where(is_query), files.agg(F.count_if(is_query), F.count("*")).collect()[0]
    if listing:
        queries, count = among(queries, listing.files.select("path"), listing.count), listing.count
    return with_content(queries, fingerprints_among(prints, queries, count, total)), count


def _with_history(lake: Lake, queries: DataFrame, question: str | None) -> DataFrame:
    """Adds `answered`: an earlier run put the same question about this path with this content."""
    if question is None:
        return queries.withColumn("answered", F.lit(False))
    earlier = lake.read("queries").where((F.col("settings") == question) & F.col("outcome").isin(*ANSWERED))
    earlier = earlier.select("path", "media_id", F.lit(True).alias("answered")).distinct()
    return queries.join(earlier, ["path", "media_id"], "left").fillna({"answered": False})


def _commit(run: Run, queries: DataFrame, matches: DataFrame, crowded: DataFrame, lookups: Lookups) -> None:
    with run.log.phase("commit", "Committing"):
        matches = run.scratch.materialise(matches.withColumn("exact", F.lit(lookups.summary()["exact"])))
        counts = matches.groupBy(F.col("query_path").alias("path")).agg(F.count("*").alias("matches"))
        crowded = crowded.select(F.col("query_id").alias("media_id"), F.lit(True).alias("budget_reached")).distinct()
        outcome = (
            F.when(F.col("answered"), "already_answered")
            .when(F.col("matches") > 0, "matched")
            .when(F.col("status").isin(*READABLE), "no_match")
            .otherwise("unreadable")
        )
        queries = queries.join(counts, "path", "left").join(crowded, "media_id", "left")
        queries = run.scratch.materialise(
            queries.fillna({"matches": 0, "budget_reached": False}).withColumn("outcome", outcome)
        )
        totals = queries.agg(
            F.count("*").alias("files"),
            F.count_if(F.col("outcome") == "matched").alias("matched"),
            F.count_if("answered").alias("already_answered"),
            F.coalesce(F.sum("matches"), F.lit(0)).alias("matches"),
            F.count_if("budget_reached").alias("budget_reached"),
        )
        run.log.summary |= totals.collect()[0].asDict() | lookups.summary()
        if run.log.summary["matches"]:
            run.lake.append("matches", run.labelled(matches))
        run.lake.append("queries", run.labelled(queries))
