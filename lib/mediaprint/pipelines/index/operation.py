"""Bring a collection up to date with its sources."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.errors import MediaprintError
from mediaprint.lake.delta import table_of
from mediaprint.lake.fingerprint_rows import READABLE
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.run import Run, start_run
from mediaprint.lake.tables.index import DEFAULT_COLLECTION
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.models.model import Model
from mediaprint.pipelines.contents import fingerprints_of, with_content
from mediaprint.pipelines.index.batches import totals_of, write_batches
from mediaprint.pipelines.index.changes import Change, compare_with_lake
from mediaprint.pipelines.index.departures import forget_departed
from mediaprint.pipelines.index.keyframes import completing_keyframes
from mediaprint.pipelines.index.survey import Listing, take_listing
from mediaprint.pipelines.settings import Reading
from mediaprint.sources.roots import Root, Sources, as_list, resolve_roots
from mediaprint.vocabulary import Status

SKIPPED = (Status.NOT_MEDIA, Status.UNSUPPORTED)


def index(
    spark: SparkSession,
    sources: Sources,
    lake: Location,
    *,
    model: str | Sequence[str] = DEFAULT_MODEL,
    collection: str = DEFAULT_COLLECTION,
    partial: bool = False,
    reading: Reading | None = None,
) -> DataFrame:
    """Fingerprint the files that are new or changed, and forget those that are gone. Returns a one-row summary."""
    sources, names, reading = as_list(sources), as_list(model), reading or Reading()
    if not (roots := resolve_roots(sources)):
        raise MediaprintError("Give at least one source.")
    target = Lake(spark, lake, create=True)
    with start_run(target, "index", sources=sources, model=names, collection=collection, **asdict(reading)) as run:
        models = [target.model(name, pin=True) for name in names]
        with completing_keyframes(run):
            index_roots(run, roots, collection, models, reading)
        if partial:
            from mediaprint.pipelines.local_codes.references import index_local_codes

            index_local_codes(run, models[0], collection)
    return run.summary_frame()


def index_roots(run: Run, roots: list[Root], collection: str, models: list[Model], reading: Reading) -> Listing:
    lake, names = run.lake, [model.name for model in models]
    if not collection.strip():
        raise MediaprintError("A collection needs a name.")
    if unfit := [model.name for model in models if not model.features.kinds]:
        raise MediaprintError(f"The model {unfit[0]} hashes vectors, not media.")
    if local := [model.name for model in models if model.features.cell_bits]:
        raise MediaprintError(f"The model {local[0]} finds partial copies: give it to match as --partial-model.")
    lake.keeps_thumbnails(reading.thumbnails)
    with run.log.phase("list", "Listing"):
        listing = take_listing(run, roots, reading)
        files = compare_with_lake(lake, listing, collection, names, reading.retry_failed)
        files = run.scratch.materialise(files.withColumn("collection", F.lit(collection)))
        totals = totals_of(files)
        missing = files.where(f"change = '{Change.MISSING}'") if totals.missing else None
        removed = forget_departed(run, listing, collection, missing, _has_more_rows(lake, totals.stored))
    outcomes = totals.outcomes + write_batches(run, files, totals, models, reading)
    run.log.summary.update(files=0, read=totals.to_read, removed=removed)
    run.log.summary.update({name: count for name in ("unlisted", "ignored") if (count := getattr(listing, name))})
    _summarise(run, outcomes, reading)
    return listing


def _has_more_rows(lake: Lake, count: int) -> bool:
    """As far as the log of `files` tells."""
    opened = table_of(lake.path, "files")
    rows = [*opened.get_add_actions()["num_records"].to_pylist()] if opened and opened.file_uris() else []
    return None in rows or sum(rows) > count


def read_unseen(run: Run, scope: Column, model: Model, reading: Reading) -> None:
    """Fingerprint the lake's files in `scope` that only other models have seen."""
    if len(run.lake.model_names()) == 1:
        return
    files = with_content(run.lake.read("files").where(scope), fingerprints_of(run, model))
    flags = {"to_read": True, "to_write": False, "stored": True, "change": Change.KNOWN.value, "missing": [model.name]}
    unknown = F.lit(None).cast("string")
    columns = {name: F.lit(value) for name, value in flags.items()} | {"status": unknown, "outcome": unknown}
    work = run.scratch.materialise(files.where(f"status = '{Status.PENDING}'").withColumns(columns))
    write_batches(run, work, totals_of(work), [model], reading)


def _summarise(run: Run, counts: Mapping[str, int], reading: Reading) -> None:
    """Record how many files have each status, and fail the run if too many of them failed."""
    failures = {status: count for status, count in sorted(counts.items()) if status not in (*READABLE, *SKIPPED)}
    total, failed, skipped = sum(counts.values()), sum(failures.values()), sum(counts.get(one, 0) for one in SKIPPED)
    run.log.summary |= {"files": total, "skipped": skipped, "failed": failed}
    if run.log.summary.get("unlisted") and not total:
        raise MediaprintError("No source could be listed.")
    if failed > reading.max_failed * (total - skipped) or counts.get(Status.UNAVAILABLE) == total:
        causes = ", ".join(f"{count:,} {status}" for status, count in failures.items())
        raise MediaprintError(
            f"Too many files failed: {failed:,} of {total - skipped:,} ({causes}). "
            "The rest are indexed, and the `media` table has each cause."
        )
