"""Looking after a lake: what it holds, forgetting files, and compacting it."""

from fnmatch import translate
from functools import reduce
from operator import or_

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.errors import MediaprintError
from mediaprint.lake.collections import require_collections
from mediaprint.lake.delta import vacuum
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.run import Run, start_run
from mediaprint.lake.schemas import TABLES
from mediaprint.pipelines.settings import RETAINED_HOURS
from mediaprint.sources.globs import MAGIC
from mediaprint.sources.roots import Sources, as_list
from mediaprint.storage.store import canonical


def remove(spark: SparkSession, sources: Sources | None, lake: Location, *, collection: str | None = None) -> DataFrame:
    """Forget files, folders, globs or a whole collection: rows, codes, thumbnails and results, past versions too."""
    paths = [canonical(source) for source in as_list(sources)]
    if not paths and not collection:
        raise MediaprintError("Name the files to forget, or a collection with --collection.")
    target = Lake(spark, lake)
    with start_run(target, "remove", paths=len(paths), collection=collection) as run:
        require_collections(target, [collection])
        chosen = reduce(or_, map(_under, paths)) if paths else F.lit(True)
        chosen &= F.col("collection") == collection if collection else F.lit(True)
        files = run.scratch.materialise(target.read("files").where(chosen).select("collection", "path", "media_id"))
        if not (count := files.count()):
            raise MediaprintError(f"The lake knows no file at {', '.join(paths)}.")
        with run.log.phase("remove", f"Forgetting {count:,} files"):
            # The file rows go late, so that a run that is killed can be repeated.
            _forget_results(target, files)
            _drop_unused_fingerprints(run, target.read("files").join(files, ["collection", "path"], "anti"))
            target.delete("files", files.select("collection", "path"))
            _vacuum(target, ["files", "fingerprints", "pairs", "decisions", "matches", "queries"], 0)
        run.log.summary["removed"] = count
    return run.summary_frame()


def compact(spark: SparkSession, lake: Location, *, retain_hours: float = RETAINED_HOURS) -> DataFrame:
    """Drop unused fingerprints, merge small files, and delete the table versions older than `retain_hours`."""
    target = Lake(spark, lake)
    with start_run(target, "compact", retain_hours=retain_hours) as run, run.log.phase("compact", "Compacting"):
        run.log.summary["unused_fingerprints"] = _drop_unused_fingerprints(run, target.read("files"))
        tables = [table for table in TABLES if len(target.file_sizes(table)) > 1]
        for table in tables:
            target.optimise(table)
        _vacuum(target, list(TABLES), retain_hours)
        run.log.summary["tables"] = len(tables)
    return run.summary_frame()


def _under(path: str) -> Column:
    own = F.col("path")
    named = (
        (own == path)
        | own.startswith(f"{path.rstrip('/')}/")
        | F.col("container").eqNullSafe(path)
        | (F.col("root") == path)
    )
    if not MAGIC.search(path):
        return named
    # As in a listing, a single * stays within one folder.
    parts = (
        "(?:.*/)?" if part == "**" else translate(part)[4:-3].replace(".*", "[^/]*") + "/" for part in path.split("/")
    )
    return named | F.concat(own, F.lit("/")).rlike("(?s)^" + "".join(parts))


def _forget_results(lake: Lake, files: DataFrame) -> None:
    paths = files.select("path").distinct()
    references = files.select(F.col("path").alias("reference_path"), F.col("collection").alias("reference_collection"))
    for table, keys in (("matches", references), ("matches", paths.toDF("query_path")), ("queries", paths)):
        if lake.has_rows(table):
            lake.delete(table, keys)
    if lake.has_rows("decisions"):
        # No file may stay marked for a keeper that the lake has forgotten.
        plan = lake.read("decisions").join(files, ["collection", "path"], "anti")
        plan = plan.join(
            plan.select(F.col("path").alias("keeper_path"), F.lit(True).alias("known")).distinct(),
            "keeper_path",
            "left",
        )
        lost = F.col("keeper_path").isNotNull() & F.col("known").isNull()
        cleared = dict.fromkeys(("keeper_path", "keeper_media_id", "relation", "score", "coverage", "keeper_coverage"))
        changes = cleared | {"keep": True, "reason": "its keeper was removed from the lake"}
        lake.replace(
            "decisions", plan.withColumns({k: F.when(lost, F.lit(v)).otherwise(F.col(k)) for k, v in changes.items()})
        )


def _drop_unused_fingerprints(run: Run, files: DataFrame) -> int:
    unused = run.lake.read("fingerprints").select("media_id").distinct().join(files, "media_id", "anti")
    unused = run.scratch.materialise(unused)
    if count := unused.count():
        pairs = run.lake.read("pairs")
        for side in ("left_media_id", "right_media_id"):
            pairs = pairs.join(unused.toDF(side), side, "anti")
        run.lake.replace("pairs", pairs)
        run.lake.delete("fingerprints", unused)
    return count


def _vacuum(lake: Lake, tables: list[str], hours: float) -> None:
    """Safe at any age for writers, since this run holds the lease. A reader of an older version loses it."""
    for table in tables:
        vacuum(lake.path, table, hours)
