"""Forgetting the files that were deleted or moved, but not those whose disk is not mounted."""

import logging
from collections.abc import Callable, Collection, Iterator
from functools import cache, partial
from typing import TypedDict

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.frames import sized
from mediaprint.engine.rows import map_rows
from mediaprint.lake.run import Run
from mediaprint.pipelines.index.survey import Listing
from mediaprint.sources.homes import unsafe_home
from mediaprint.sources.mounts import absent_disk
from mediaprint.sources.roots import FRAME_ROOT, exists
from mediaprint.storage.store import find, folders_above

log = logging.getLogger(__name__)
_NAME = "substring_index(path, '/', -1)"


class Suspect(TypedDict):
    path: str
    container: str | None
    root: str
    folders: str | None
    covered: bool  # the listing would have shown it


class Fate(TypedDict):
    path: str
    absent_disk: str | None  # if not, the file is gone


def forget_departed(run: Run, listing: Listing, collection: str, missing: DataFrame | None, has_others: bool) -> int:
    """`missing` are the covered paths that were not listed. `has_others`: the lake may hold rows of other sources."""
    if missing is None and not has_others:
        return 0
    own = run.lake.read("files").where(F.col("collection") == collection).withColumn("covered", listing.covers)
    moved = _moved(own.where("NOT covered"), listing) if has_others else None
    unlisted = None if missing is None else own.join(missing.select("path"), "path", "semi")
    if not (parts := [rows.select(*Suspect.__annotations__) for rows in (moved, unlisted) if rows is not None]):
        return 0
    named = {str(root.name) for root in listing.whole}
    present = {folder for root in listing.whole for folder in folders_above(f"{root.entry.path}/")}
    suspects = parts[0].union(parts[1]) if parts[1:] else parts[0]
    fates = map_rows(suspects, partial(_fates, named, present), "path STRING, absent_disk STRING")
    fates = run.scratch.materialise(fates)
    counts = dict[str | None, int](
        fates.groupBy("absent_disk").count().orderBy(F.asc_nulls_first("absent_disk")).head(10)
    )
    if gone := counts.pop(None, 0):
        run.lake.delete(
            "files", fates.where("absent_disk IS NULL").select(F.lit(collection).alias("collection"), "path")
        )
    for disk, count in counts.items():
        log.warning(
            "%s looks like a disk that is not mounted, so its %s files stay: `remove` forgets them.", disk, count
        )
    return gone


def _moved(elsewhere: DataFrame, listing: Listing) -> DataFrame | None:
    """The rows of sources that no longer exist, where a file of that name, size and time has now been listed.

    If that is so of most of a source's files, it was renamed, and all of its rows count. One that was only deleted
    stays, as references for `match`.
    """
    listed = listing.files.selectExpr("stamp", f"{_NAME} AS name", "path AS twin")
    twins = sized(listed.groupBy("stamp", "name").agg(F.collect_set("twin").alias("twins")), listing.count)
    rows = elsewhere.withColumn("name", F.expr(_NAME)).join(twins, ["stamp", "name"], "left")
    rows = rows.withColumn("has_twin", F.expr("coalesce(NOT array_contains(twins, path), false)"))
    shares = rows.groupBy("root").agg(F.expr("avg(IF(has_twin, 1.0D, 0.0D)) AS share")).where("share > 0").collect()
    if not (vanished := {root: share for root, share in shares if root != FRAME_ROOT and not _is_there(root, exists)}):
        return None
    renamed = [root for root, share in vanished.items() if share >= 0.5]
    return rows.where(F.col("root").isin(renamed) | (F.col("root").isin(list(vanished)) & F.col("has_twin")))


def _fates(named: Collection[str], present: Collection[str], suspects: Iterator[Suspect]) -> Iterator[Fate]:
    disk_of = cache(partial(absent_disk, present=present))
    for row in suspects:
        file = row["container"] or row["path"]
        # A cache that was once named as a source is not listed with the folder around it.
        is_proven = row["covered"] and (row["root"] in named or not unsafe_home(row["root"]))
        if is_proven or not _is_there(file, find):
            yield {"path": row["path"], "absent_disk": disk_of(file.rpartition("/")[0], row["folders"])}


def _is_there(path: str, look: Callable[[str], object]) -> bool:
    try:
        return bool(look(path))
    except OSError:  # doubt keeps the row
        return True
