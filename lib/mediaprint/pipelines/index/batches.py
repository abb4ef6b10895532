"""Reading files in batches, each of which commits its fingerprints first and its file rows last."""

import math
from collections import Counter
from collections.abc import Callable

from pyspark.sql import DataFrame, Row
from pyspark.sql import functions as F

from mediaprint.engine.frames import among, union_of
from mediaprint.engine.session import engine_of
from mediaprint.lake.run import Run
from mediaprint.models.model import Model
from mediaprint.pipelines.index.balancing import balanced, cost_bytes
from mediaprint.pipelines.index.fingerprinting import fingerprint_files, joined_parts, video_parts
from mediaprint.pipelines.settings import Reading
from mediaprint.sources.content import LOCATION
from mediaprint.sources.listed import UNAVAILABLE

BATCH_BYTES_PER_SLOT = 4 << 30


def work_totals(work: DataFrame) -> Row:
    """`work` has the columns of `compare_with_lake`, and `collection`."""
    return work.agg(
        F.expr("count_if(NOT gone) AS rows"),
        F.expr("count_if(to_read) AS files"),
        F.coalesce(F.sum(F.when(F.col("to_read"), cost_bytes())), F.lit(0)).alias("cost"),
        F.expr("count_if(stored AND NOT gone) AS stored"),
        F.expr("count_if(gone) AS gone"),
    ).collect()[0]


def write_batches(run: Run, work: DataFrame, totals: Row, models: list[Model], reading: Reading) -> Counter[str]:
    """Returns how many of the files ended with each status."""
    outcomes = Counter[str]()
    if not totals.rows:
        return outcomes
    spark = run.lake.spark
    by_bytes = totals.cost / (BATCH_BYTES_PER_SLOT * engine_of(spark).slots)
    batches = max(1, math.ceil(totals.files / reading.batch_files if reading.batch_files else by_bytes))
    shared = engine_of(spark).share({model.name: model for model in models})
    thumbnails = run.lake.keeps_thumbnails()

    def fingerprint(jobs: DataFrame) -> DataFrame:
        return run.scratch.materialise(fingerprint_files(jobs, shared, thumbnails, reading.timeout_s))

    for number in range(batches):
        # A shard stays in one batch: the lake knows all of its members or none.
        batch = work.where(F.pmod(F.xxhash64(F.coalesce("container", "path")), batches) == number)
        activity = f"Fingerprinting {totals.files:,} files" + f", batch {number + 1} of {batches}" * (batches > 1)
        with run.log.phase("fingerprint", activity):
            if totals.files:
                jobs = batch.where("to_read").select(*LOCATION, "media_id", "missing")
                files, cost = math.ceil(totals.files / batches), totals.cost // batches
                results = fingerprint(balanced(jobs, files, cost))
                batch = _commit_fingerprints(run, batch, results, fingerprint, files, cost)
        with run.log.phase("commit", "Committing"):
            outcomes.update(count_outcomes(batch))
            if totals.stored:
                run.lake.upsert("files", batch.where("to_write"), ["collection", "path"])
            else:
                run.lake.append("files", batch.coalesce(math.ceil(totals.rows / batches / 1e6)))
    return outcomes


def count_outcomes(files: DataFrame) -> Counter[str]:
    return Counter(dict(files.groupBy("outcome").count().collect()))


def _commit_fingerprints(
    run: Run, batch: DataFrame, results: DataFrame, fingerprint: Callable[[DataFrame], DataFrame], files: int, cost: int
) -> DataFrame:
    """Store the new fingerprints, and return the batch's file rows with what reading them showed."""
    done = run.lake.read("fingerprints").select("media_id", "model")
    if run.lake.is_large("files"):
        done = among(done, results.select("media_id"), files)
    prints = results.where("model IS NOT NULL AND deferred IS NULL")
    outcomes = results.select(
        "path",
        "media_id",
        "size",
        *(F.when(F.col("media_id").isNull(), F.col(c)).alias(c) for c in ("status", "error")),
    ).dropDuplicates(["path"])
    deferred = results.where("deferred")
    if deferred.count():
        parts = run.scratch.materialise(video_parts(deferred, batch, done))
        videos = run.scratch.materialise(
            joined_parts(fingerprint(run.lake.engine.spread(parts, max(1, parts.count()))))
        )
        prints = union_of(prints, videos.where(F.col("status") != UNAVAILABLE))
        outcomes = _without_unread(outcomes, videos.where(F.col("status") == UNAVAILABLE))
    # Sorted, so that a look-up of a few contents reads a few pages of thumbnails.
    fresh = prints.join(done, ["media_id", "model"], "anti").repartition(math.ceil(cost / (2 << 30)) or 1, "media_id")
    fresh = fresh.dropDuplicates(["media_id", "model"]).sortWithinPartitions("model", "media_id")
    run.lake.append("fingerprints", fresh)

    # With several models, a content counts by one that reads its kind.
    contents = prints.groupBy("media_id").agg(F.expr("min_by(status, status = 'unsupported') AS content"))
    read = outcomes.join(contents, "media_id", "left").selectExpr(
        "path", "struct(media_id, size, status, error, content) AS read"
    )
    # A known file that the store failed to deliver for another model is still known.
    learnt = F.col("read").isNotNull() & (F.col("media_id").isNull() | F.col("read.media_id").isNotNull())
    columns = {c: F.when(learnt, F.col(f"read.{c}")).otherwise(F.col(c)) for c in ("media_id", "status", "error")}
    columns["size"] = F.coalesce("read.size", "size")
    columns["to_write"] = F.col("to_write") | (learnt & ~F.col("read.media_id").eqNullSafe(F.col("media_id")))
    # Only a long video that the lake already has is read and gives no new fingerprint.
    columns["outcome"] = F.coalesce("read.status", "read.content", "outcome", F.lit("ok"))
    return run.scratch.materialise(batch.join(read, "path", "left").withColumns(columns))


def _without_unread(outcomes: DataFrame, unread: DataFrame) -> DataFrame:
    causes = unread.groupBy("media_id").agg(F.min("error").alias("cause"))
    failed = F.col("cause").isNotNull()
    columns = {
        "media_id": F.when(~failed, F.col("media_id")),
        "status": F.when(failed, UNAVAILABLE).otherwise(F.col("status")),
        "error": F.coalesce("cause", "error"),
    }
    return outcomes.join(causes, "media_id", "left").withColumns(columns)
