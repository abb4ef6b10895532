"""Write what a plan keeps to a new folder, each dataset in its own format. No source is changed."""

import logging
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.frames import checkpointed
from mediaprint.engine.rows import frame_of, map_rows
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Location
from mediaprint.pipelines.apply.check import plan_frame
from mediaprint.pipelines.copying.delta_tables import commit_copy
from mediaprint.pipelines.copying.destination import claim, mark
from mediaprint.pipelines.copying.manifests import path_column
from mediaprint.pipelines.copying.places import Places
from mediaprint.pipelines.copying.sources import Kind, Source
from mediaprint.pipelines.copying.tasks import FOLDER_METADATA, Manifest, Outcome, copy_listings, copy_units
from mediaprint.pipelines.copying.units import (
    leading_empty_shards,
    planned_rows,
    sources_of,
    under_verdicts,
    with_names,
)
from mediaprint.sources.delta_tables import snapshot
from mediaprint.sources.roots import as_list
from mediaprint.storage.store import canonical

log = logging.getLogger(__name__)
TASKS_PER_SLOT = 8
COUNTS = ("files", "resumed", "samples", "left_out", "unplanned", "held_back")
OUTCOME = ", ".join([*(f"{name} BIGINT" for name in COUNTS), "problem STRING"])
LISTING = "file STRING, named STRING, source STRING, column STRING, must_have_rows BOOLEAN"
WARNINGS = {
    "unplanned": "%d samples have no row in the plan, and were left out.",
    "held_back": "%d dropped files were copied all the same, since their samples hold other media that is kept.",
    "unavailable": "%d files could not be read when the plan was made, and were left out.",
}


def copy_kept(
    spark: SparkSession,
    plan: Location | DataFrame,
    copy_to: Location,
    *,
    collection: str | Sequence[str] = (),
    media_column: str | None = None,
    lake: Location | None = None,
) -> DataFrame:
    """Copy the kept files and samples, of the whole plan or of some collections, and return a one-row summary.

    Run it again to finish an interrupted copy. `media_column` names a manifest's paths, if `dedup` needed that too.
    With `lake`, verdicts that are newer than the plan keep their files.
    """
    destination = canonical(copy_to)
    decisions = plan_frame(spark, plan)
    rows = checkpointed(planned_rows(under_verdicts(decisions, lake) if lake else decisions, as_list(collection)))
    sources = sources_of(rows)
    places = Places.of(destination, (source.folder for source in sources))
    plan_id, unavailable = _identity(rows)
    claim(destination, plan_id, filter(None, (source.territory for source in sources)))
    emptied: dict[str, int] = dict(leading_empty_shards(rows).groupBy("file").count().collect())
    for shard in sorted(emptied):
        log.warning("No sample of %s is kept, and as a first shard it cannot be empty: it is left out.", shard)
    rows = with_names(rows.where(~F.col("is_unavailable") & ~F.col("file").isin(list(emptied))), sources)
    totals = Counter({**dict.fromkeys(COUNTS, 0), "left_out": sum(emptied.values()), "unavailable": unavailable})
    log.info("Copying", extra={"phase": "copy"})
    engine = engine_of(spark)
    units = engine.in_order(rows, TASKS_PER_SLOT * engine.slots, F.col("unit"), ["path"])
    totals.update(_run(units, partial(copy_units, places)))
    totals.update(_run(_listings(rows, sources, media_column), partial(copy_listings, places)))
    for table in {source.name for source in sources if source.kind in (Kind.DELTA, Kind.DELTA_MANIFEST)}:
        commit_copy(table, places)
    mark(destination, plan_id, complete=True)
    for name in filter(totals.get, WARNINGS):
        log.warning(WARNINGS[name], totals[name])
    summary = {"copy_to": destination, **totals}
    return frame_of(spark, [summary], ", ".join(["copy_to STRING", *(f"{name} BIGINT" for name in totals)]))


def _identity(rows: DataFrame) -> tuple[str, int]:
    """What tells this plan from any other, whatever its order and format; and how many kept files it could not read."""
    digest = F.bit_xor(F.xxhash64(F.concat_ws("\n", "path", F.col("keep").cast("string"), "media_id", "source")))
    count, hashed, unavailable = rows.agg(F.count("*"), digest, F.count_if("is_unavailable")).collect()[0]
    return f"{count}-{hashed % 2**64:016x}", unavailable


def _run(rows: DataFrame, task: Callable[[Iterator[Any]], Iterable[Outcome]]) -> dict[str, int]:
    sums = (F.coalesce(F.sum(name), F.lit(0)) for name in COUNTS)
    *counts, failed, first = map_rows(rows, task, OUTCOME).agg(*sums, F.count("problem"), F.min("problem")).collect()[0]
    if failed:
        others = f" So did {failed - 1:,} more files." if failed > 1 else ""
        raise MediaprintError(
            f"The copy is not complete. One file failed: {first}.{others} Put that right, and run it again."
        )
    return dict(zip(COUNTS, counts, strict=True))


def _listings(rows: DataFrame, sources: Sequence[Source], column: str | None) -> DataFrame:
    """The manifests, and the metadata files of image folders."""
    is_metadata = F.col("named").rlike(FOLDER_METADATA) & (F.col("file") == F.col("path")) & F.col("keep")
    nothing = F.lit(None).cast("string")
    metadata = rows.where(is_metadata).select("file", "named", nothing, F.lit("file_name"), F.lit(False))
    manifests = (manifest for source in sources for manifest in _manifests(source, column))
    engine = engine_of(rows.sparkSession)
    return engine.spread(frame_of(engine.spark, manifests, LISTING).union(metadata), TASKS_PER_SLOT * engine.slots)


def _manifests(source: Source, column: str | None) -> Iterator[Manifest]:
    if source.kind == Kind.MANIFEST:
        yield Manifest(
            file=source.name, named=source.name, source=source.name, column=column, must_have_rows=source.keeps
        )
    elif source.kind == Kind.DELTA_MANIFEST:
        table = snapshot(source.name)
        stored = table.stored_names[path_column(table.stored_names, column, source.name)]
        for file in table.files:
            yield Manifest(file=file, named=file, source=source.name, column=stored, must_have_rows=False)
