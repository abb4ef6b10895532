"""Reading files in batches, each of which commits its fingerprints first and its file rows last."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.frames import among
from mediaprint.lake.run import Run
from mediaprint.media.decoders import reader_stamp
from mediaprint.models.model import Model
from mediaprint.pipelines.index.balancing import balanced, cost_bytes
from mediaprint.pipelines.index.changes import Change, fingerprint_stands, reader_of_file
from mediaprint.pipelines.index.fingerprinting import JOB, fingerprint_files, joined_parts, video_parts
from mediaprint.pipelines.settings import Reading
from mediaprint.pipelines.upkeep.forgetting import forget_derived
from mediaprint.vocabulary import Status

BATCH_BYTES_PER_SLOT = 4 << 30
KEYS = ["media_id", "model"]


class Totals(NamedTuple):
    to_read: int
    cost: int  # of reading those, in bytes
    to_commit: int  # rows that are to be read or written
    replaces: bool  # some of which the collection has
    stored: int
    missing: int
    outcomes: Counter[str]  # of the listed files that need no reading


def totals_of(files: DataFrame) -> Totals:
    """`files` has the columns of `compare_with_lake`."""
    keys = "to_read", "to_write", "stored", "change", "outcome"
    groups = files.groupBy(*keys).agg(F.count("*").alias("rows"), F.sum(cost_bytes()).alias("cost")).collect()
    outcomes = Counter[str]()
    for group in groups:
        outcomes[group.outcome] += group.rows * (not group.to_read and group.change != Change.MISSING)
    read, committed = [one for one in groups if one.to_read], [one for one in groups if one.to_read or one.to_write]
    return Totals(
        to_read=sum(group.rows for group in read),
        cost=sum(group.cost for group in read),
        to_commit=sum(group.rows for group in committed),
        replaces=any(group.stored for group in committed),
        stored=sum(group.rows for group in groups if group.stored),
        missing=sum(group.rows for group in groups if group.change == Change.MISSING),
        outcomes=+outcomes,
    )


def write_batches(run: Run, files: DataFrame, totals: Totals, models: list[Model], reading: Reading) -> Counter[str]:
    """Returns how many of the files that were read ended with each status."""
    outcomes = Counter[str]()
    if not totals.to_commit:
        return outcomes
    by_bytes = totals.cost / (BATCH_BYTES_PER_SLOT * run.lake.engine.slots)
    batches = max(1, math.ceil(totals.to_read / reading.batch_files if reading.batch_files else by_bytes))
    shared, thumbnails = run.lake.engine.share({model.name: model for model in models}), run.lake.keeps_thumbnails()
    reader = _BatchReader(
        run,
        lambda jobs: run.scratch.materialise(fingerprint_files(jobs, shared, thumbnails, reading.timeout_s)),
        math.ceil(totals.to_read / batches),
        totals.cost // batches,
        reading.retry_failed,
    )
    for number in range(batches):
        # A shard stays in one batch: the lake knows all of its members or none.
        batch = files.where(
            f"(to_read OR to_write) AND pmod(xxhash64(coalesce(container, path)), {batches}) = {number}"
        )
        if totals.to_read:
            activity = f"Fingerprinting {totals.to_read:,} files" + f", batch {number + 1} of {batches}" * (batches > 1)
            with run.log.phase("fingerprint", activity, reader.files):
                results, counts = reader.commit_fingerprints(batch)
            batch = _with_results(batch, results)
            outcomes += counts
        with run.log.phase("commit", "Committing"):
            rows = batch.where("to_write").withColumn("reader", F.expr(reader_of_file()))
            if totals.replaces:
                run.lake.upsert("files", rows, ["collection", "path"])
            else:
                run.lake.append("files", rows.coalesce(math.ceil(totals.to_commit / batches / 1e6)))
    return outcomes


@dataclass(frozen=True)
class _BatchReader:
    run: Run
    fingerprint: Callable[[DataFrame], DataFrame]
    files: int  # in a batch
    cost: int
    retry_failed: bool

    def commit_fingerprints(self, batch: DataFrame) -> tuple[DataFrame, Counter[str]]:
        """Returns each file's first Result, and how many have each outcome."""
        results = self.fingerprint(balanced(batch.where("to_read").select(*JOB), self.files, self.cost))
        stored = self._stored(results)
        firsts, counts = results.where("outcome IS NOT NULL"), _counted(results)
        prints = results.where(f"model IS NOT NULL AND status != '{Status.PENDING}'")
        if Status.PENDING in counts:
            videos = self._long_videos(results.where(f"status = '{Status.PENDING}'"), batch, stored)
            prints = prints.unionByName(videos.where(f"status != '{Status.UNAVAILABLE}'"))
            firsts = self.run.scratch.materialise(_with_long_videos(firsts, videos))
            counts = _counted(firsts)
        if stored is not None:
            self._forget_failures(stored.where("NOT stands").join(prints, KEYS, "semi"))
            prints = prints.join(stored.where("stands"), KEYS, "anti")
        prints = prints.repartition(math.ceil(self.cost / (2 << 30)) or 1, "media_id")
        # Two tasks may have met the same bytes. Sail's dropDuplicates is slow on rows that hold arrays.
        copy = F.expr("row_number() OVER (PARTITION BY media_id, model ORDER BY path)")
        prints = prints.withColumn("copy", copy).where("copy = 1")
        self.run.lake.append("fingerprints", prints.withColumn("reader", F.lit(reader_stamp())))
        return firsts, counts

    def _stored(self, results: DataFrame) -> DataFrame | None:
        """What the lake already has of these contents."""
        if not self.run.lake.has_rows("fingerprints"):
            return None
        stands = f"{fingerprint_stands(self.retry_failed)} AS stands"
        stored = self.run.lake.read("fingerprints").selectExpr(*KEYS, "status AS old_status", stands)
        return self.run.scratch.materialise(among(stored, results.select("media_id"), self.files))

    def _long_videos(self, deferred: DataFrame, batch: DataFrame, stored: DataFrame | None) -> DataFrame:
        deferred = deferred if stored is None else deferred.join(stored.where("stands"), KEYS, "anti")
        parts = self.run.scratch.materialise(video_parts(deferred, batch))
        count = parts.count()
        results = self.fingerprint(self.run.lake.engine.spread(parts, max(1, count)))
        return self.run.scratch.materialise(joined_parts(results, count))

    def _forget_failures(self, retried: DataFrame) -> None:
        """Only those that have been read again. A damaged file had codes, so its pairs are out of date too."""
        if statuses := {row.old_status for row in retried.select("old_status").distinct().collect()}:
            if Status.DAMAGED in statuses:
                forget_derived(self.run.lake, retried.select("media_id"))
            self.run.lake.delete("fingerprints", retried.select(*KEYS))


def _counted(results: DataFrame) -> Counter[str]:
    return Counter(dict(results.where("outcome IS NOT NULL").groupBy("outcome").count().collect()))


def _with_long_videos(firsts: DataFrame, videos: DataFrame) -> DataFrame:
    """A video that the lake already had is not among `videos`. One that the store failed on loses its `media_id`."""
    unread = f"status = '{Status.UNAVAILABLE}'"
    verdicts = videos.groupBy("media_id").agg(
        F.expr("min(status) AS verdict"), F.expr(f"min(IF({unread}, error, NULL)) AS cause")
    )
    outcome = f"IF(outcome = '{Status.PENDING}', coalesce(verdict, '{Status.OK}'), outcome)"
    return firsts.join(verdicts, "media_id", "left").selectExpr(
        *("path", "size", "IF(cause IS NULL, media_id, NULL) AS media_id", "coalesce(cause, error) AS error"),
        f"IF(cause IS NULL, {outcome}, '{Status.UNAVAILABLE}') AS outcome",
    )


def _with_results(batch: DataFrame, results: DataFrame) -> DataFrame:
    """The file rows, with what reading them showed."""
    read = results.selectExpr("path", *(f"{name} AS read_{name}" for name in ("media_id", "size", "outcome", "error")))
    # A known file that the store failed to deliver for another model is still known.
    failed = "read_outcome IS NOT NULL AND read_media_id IS NULL AND media_id IS NULL"
    columns = {
        "media_id": "coalesce(read_media_id, media_id)",
        "size": "coalesce(read_size, size)",
        "status": f"IF({failed}, read_outcome, status)",
        "error": f"IF({failed}, read_error, error)",
        "to_write": f"to_write OR {failed} OR NOT (coalesce(read_media_id, media_id) <=> media_id)",
    }
    return batch.join(read, "path", "left").withColumns({name: F.expr(value) for name, value in columns.items()})
