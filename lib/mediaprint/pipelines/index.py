"""Fingerprint what is new or changed, in batches that commit one by one."""

import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.sharing import share, task_slots
from mediaprint.errors import MediaprintError
from mediaprint.lake.fingerprint_rows import READABLE
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.run import Run
from mediaprint.lake.schemas import DEFAULT_COLLECTION
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.models.model import Model
from mediaprint.pipelines.balancing import balanced, cost_bytes
from mediaprint.pipelines.changes import compare_with_lake, gone_files, take_listing
from mediaprint.pipelines.fingerprinting import fingerprint_files, joined_parts, video_parts
from mediaprint.pipelines.reading import TIMEOUT_S
from mediaprint.sources.content import LOCATION
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import UNAVAILABLE
from mediaprint.sources.roots import Root, Sources, as_list, resolve_roots

BATCH_BYTES_PER_SLOT = 4 << 30
NO_FAILURE = (*READABLE, "not_media", "unsupported")


@dataclass(frozen=True)
class Reading:
    """How sources are read, wherever a command takes them."""

    layout: Layout = field(default_factory=Layout)
    thumbnails: bool | None = None  # None keeps the lake's earlier choice, which starts as True
    timeout_s: int = TIMEOUT_S
    retry_failed: bool = False
    max_failed: float = 1.0  # the run fails if a larger share of the listed files does
    batch_files: int | None = None  # by default, batches are sized by bytes


def index(
    spark: SparkSession,
    sources: Sources,
    lake: Location,
    *,
    model: str | Sequence[str] = DEFAULT_MODEL,
    collection: str = DEFAULT_COLLECTION,
    reading: Reading | None = None,
) -> DataFrame:
    """Bring a collection up to date with its sources. Returns a one-row summary."""
    sources, names, reading = as_list(sources), as_list(model), reading or Reading()
    roots = resolve_roots(sources)
    target = Lake(spark, lake, create=True)
    with target.run("index", sources=sources, model=names, collection=collection, **asdict(reading)) as run:
        index_roots(run, roots, collection, [target.model(name, pin=True) for name in names], reading)
    return run.summary_frame()


def index_roots(run: Run, roots: list[Root], collection: str, models: list[Model], reading: Reading) -> DataFrame:
    """Returns the listed paths."""
    lake, names = run.lake, [model.name for model in models]
    if not collection.strip():
        raise MediaprintError("A collection needs a name.")
    had_files = lake.version("files") is not None
    if reading.retry_failed:
        failed = lake.read("fingerprints").where(F.col("model").isin(names) & ~F.col("status").isin("ok", "blank"))
        lake.delete("fingerprints", failed.select("media_id", "model"))
    with run.phase("list", "Listing"):
        listing = take_listing(run, roots, reading.layout)
        files = run.materialise(compare_with_lake(run, listing.files, collection, names, reading.retry_failed))
        work = files.where("to_read OR to_write").withColumn("collection", F.lit(collection))
        totals = work.agg(
            F.count("*").alias("rows"),
            F.count_if("to_read").alias("files"),
            F.coalesce(F.sum(F.when(F.col("to_read"), cost_bytes())), F.lit(0)).alias("cost"),
            F.count_if("stored").alias("stored"),
        ).collect()[0]
    if totals.rows:
        _write_batches(run, work, totals, models, reading)
    removed = 0
    if had_files:
        gone = run.materialise(gone_files(run, listing, collection))
        if removed := gone.count():
            lake.delete("files", gone)
    _summarise(run, files.select("path"), collection, names, reading, read=totals.files, removed=removed)
    if listing.unlisted:
        run.summary["unlisted"] = listing.unlisted
        if not run.summary["files"]:
            raise MediaprintError("No source could be listed.")
    return files.select("path")


def _write_batches(run: Run, work: DataFrame, totals: Any, models: list[Model], reading: Reading) -> None:
    spark = run.lake.spark
    by_bytes = totals.cost / (BATCH_BYTES_PER_SLOT * task_slots(spark))
    batches = max(1, math.ceil(totals.files / reading.batch_files if reading.batch_files else by_bytes))
    shared = share(spark, {model.name: model for model in models})
    thumbnails = run.lake.keeps_thumbnails(reading.thumbnails)

    def fingerprint(jobs: DataFrame) -> DataFrame:
        return run.materialise(fingerprint_files(jobs, shared, thumbnails, reading.timeout_s))

    for number in range(batches):
        # A shard stays in one batch: the lake knows all of its members or none.
        batch = work.where(F.pmod(F.xxhash64(F.coalesce("container", "path")), batches) == number)
        activity = f"Fingerprinting {totals.files:,} files" + f", batch {number + 1} of {batches}" * (batches > 1)
        with run.phase("fingerprint", activity):
            if totals.files:
                jobs = batch.where("to_read").select(*LOCATION, "media_id", "missing")
                jobs = balanced(jobs, math.ceil(totals.files / batches), totals.cost // batches)
                batch = _commit_fingerprints(run, batch, fingerprint(jobs), fingerprint, totals.cost // batches)
        with run.phase("commit", "Committing"):
            if totals.stored:
                run.lake.upsert("files", batch.where("to_write"), ["collection", "path"])
            else:
                run.lake.append("files", batch.coalesce(math.ceil(totals.rows / batches / 1e6)))


def _commit_fingerprints(run: Run, batch: DataFrame, results: DataFrame, fingerprint: Any, cost: int) -> DataFrame:
    """Store the new fingerprints, and return the batch's file rows with what reading them showed."""
    done = run.lake.read("fingerprints").select("media_id", "model")
    prints = results.where("model IS NOT NULL AND deferred IS NULL")
    outcomes = results.select(
        "path",
        "media_id",
        "size",
        *(F.when(F.col("media_id").isNull(), F.col(c)).alias(c) for c in ("status", "error")),
    ).dropDuplicates(["path"])
    deferred = results.where("deferred")
    if deferred.count():
        parts = run.materialise(video_parts(deferred, batch, done))
        videos = run.materialise(joined_parts(fingerprint(parts.repartition(max(1, parts.count())))))
        prints = prints.unionByName(videos.where(F.col("status") != UNAVAILABLE), allowMissingColumns=True)
        outcomes = _without_unread(outcomes, videos.where(F.col("status") == UNAVAILABLE))
    # Sorted, so that a look-up of a few contents reads a few pages of thumbnails.
    fresh = prints.join(done, ["media_id", "model"], "anti").repartition(math.ceil(cost / (2 << 30)) or 1, "media_id")
    fresh = fresh.dropDuplicates(["media_id", "model"]).sortWithinPartitions("model", "media_id")
    run.lake.append("fingerprints", fresh)

    read = outcomes.select("path", F.struct("media_id", "size", "status", "error").alias("read"))
    # A known file that the store failed to deliver for another model is still known.
    learnt = F.col("read").isNotNull() & (F.col("media_id").isNull() | F.col("read.media_id").isNotNull())
    columns = {c: F.when(learnt, F.col(f"read.{c}")).otherwise(F.col(c)) for c in ("media_id", "status", "error")}
    columns["size"] = F.coalesce("read.size", "size")
    columns["to_write"] = F.col("to_write") | (learnt & ~F.col("read.media_id").eqNullSafe(F.col("media_id")))
    return batch.join(read, "path", "left").withColumns(columns)


def _without_unread(outcomes: DataFrame, unread: DataFrame) -> DataFrame:
    causes = unread.groupBy("media_id").agg(F.min("error").alias("cause"))
    failed = F.col("cause").isNotNull()
    columns = {
        "media_id": F.when(~failed, F.col("media_id")),
        "status": F.when(failed, UNAVAILABLE).otherwise(F.col("status")),
        "error": F.coalesce("cause", "error"),
    }
    return outcomes.join(causes, "media_id", "left").withColumns(columns)


def _summarise(run: Run, paths: DataFrame, collection: str, models: list[str], reading: Reading, **counts: int) -> None:
    files = run.lake.read("files").where(F.col("collection") == collection).join(paths, "path", "semi")
    prints = run.lake.read("fingerprints").where(F.col("model").isin(models)).groupBy("media_id")
    prints = prints.agg(F.max_by("status", ~F.col("status").isin(*NO_FAILURE)).alias("content"))
    status = F.coalesce("status", "content", F.lit(UNAVAILABLE))
    by_status = dict(files.join(prints, "media_id", "left").groupBy(status).count().collect())
    listed = sum(by_status.values())
    failed = sum(count for status, count in by_status.items() if status not in NO_FAILURE)
    skipped = by_status.get("not_media", 0) + by_status.get("unsupported", 0)
    run.summary |= {
        "files": listed,
        **counts,
        "unchanged": listed - counts["read"],
        "skipped": skipped,
        "failed": failed,
    }
    if failed and (failed > reading.max_failed * (listed - skipped) or by_status.get(UNAVAILABLE) == listed):
        causes = ", ".join(
            f"{count:,} {status}" for status, count in sorted(by_status.items()) if status not in NO_FAILURE
        )
        raise MediaprintError(
            f"{failed:,} of {listed - skipped:,} files failed ({causes}), which is more than allowed. "
            "The rest are indexed, and the `media` table has each cause."
        )
