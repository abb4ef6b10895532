"""Bring a collection up to date with its sources."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.errors import MediaprintError
from mediaprint.lake.fingerprint_rows import READABLE
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.run import Run, start_run
from mediaprint.lake.tables.index import DEFAULT_COLLECTION
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.models.model import Model
from mediaprint.pipelines.contents import NOT_INDEXED, fingerprints_of, with_content
from mediaprint.pipelines.index.batches import count_outcomes, work_totals, write_batches
from mediaprint.pipelines.index.changes import Listing, compare_with_lake, take_listing
from mediaprint.pipelines.settings import Reading
from mediaprint.sources.listed import UNAVAILABLE
from mediaprint.sources.roots import Root, Sources, as_list, resolve_roots

SKIPPED = ("not_media", "unsupported")


def index(
    spark: SparkSession,
    sources: Sources,
    lake: Location,
    *,
    model: str | Sequence[str] = DEFAULT_MODEL,
    collection: str = DEFAULT_COLLECTION,
    reading: Reading | None = None,
) -> DataFrame:
    """Fingerprint the files that are new or changed, and forget those that are gone. Returns a one-row summary."""
    sources, names, reading = as_list(sources), as_list(model), reading or Reading()
    if not (roots := resolve_roots(sources)):
        raise MediaprintError("Give at least one source.")
    target = Lake(spark, lake, create=True)
    with start_run(target, "index", sources=sources, model=names, collection=collection, **asdict(reading)) as run:
        index_roots(run, roots, collection, [target.model(name, pin=True) for name in names], reading)
    return run.summary_frame()


def index_roots(run: Run, roots: list[Root], collection: str, models: list[Model], reading: Reading) -> Listing:
    lake, names = run.lake, [model.name for model in models]
    if not collection.strip():
        raise MediaprintError("A collection needs a name.")
    if unfit := [model.name for model in models if not model.features.kinds]:
        raise MediaprintError(f"The model {unfit[0]} hashes vectors, not media.")
    lake.keeps_thumbnails(reading.thumbnails)
    if reading.retry_failed:
        failed = lake.read("fingerprints").where(F.col("model").isin(names) & ~F.col("status").isin("ok", "blank"))
        lake.delete("fingerprints", failed.select("media_id", "model"))
    with run.log.phase("list", "Listing"):
        listing = take_listing(run, roots, reading.layout)
        files = compare_with_lake(run, listing, collection, names, reading.retry_failed)
        files = run.scratch.materialise(files.withColumn("collection", F.lit(collection)))
    work = files.where("to_read OR to_write OR gone")
    totals = work_totals(work)
    outcomes = write_batches(run, work.where("NOT gone"), totals, models, reading)
    if totals.gone:
        lake.delete("files", work.where("gone").select("collection", "path"))
    run.log.summary |= {"files": 0, "read": totals.files, "removed": totals.gone}
    if listing.unlisted:
        run.log.summary["unlisted"] = listing.unlisted
    if totals.rows < listing.count:
        outcomes.update(count_outcomes(files.where("NOT (to_read OR to_write OR gone)")))
    _summarise(run, outcomes, reading)
    return listing


def read_unseen(run: Run, scope: Column, model: Model, reading: Reading) -> None:
    """Fingerprint the lake's files in `scope` that only other models have seen."""
    if len(run.lake.model_names()) == 1:
        return
    files = with_content(run.lake.read("files").where(scope), fingerprints_of(run, model))
    flags = {"to_read": True, "to_write": False, "stored": True, "gone": False}
    columns = flags | {"outcome": NOT_INDEXED, "missing": [model.name]}
    unseen = files.where(F.col("status") == NOT_INDEXED).withColumn("status", F.lit(None).cast("string"))
    work = run.scratch.materialise(unseen.withColumns({name: F.lit(value) for name, value in columns.items()}))
    write_batches(run, work, work_totals(work), [model], reading)


def _summarise(run: Run, counts: Mapping[str, int], reading: Reading) -> None:
    """Record how many files have each status, and fail the run if too many of them failed."""
    failures = {status: count for status, count in sorted(counts.items()) if status not in (*READABLE, *SKIPPED)}
    total, failed, skipped = sum(counts.values()), sum(failures.values()), sum(counts.get(one, 0) for one in SKIPPED)
    run.log.summary |= {"files": total, "skipped": skipped, "failed": failed}
    if run.log.summary.get("unlisted") and not total:
        raise MediaprintError("No source could be listed.")
    if failed > reading.max_failed * (total - skipped) or counts.get(UNAVAILABLE) == total:
        causes = ", ".join(f"{count:,} {status}" for status, count in failures.items())
        raise MediaprintError(
            f"Too many files failed: {failed:,} of {total - skipped:,} ({causes}). "
            "The rest are indexed, and the `media` table has each cause."
        )
