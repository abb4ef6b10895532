"""Listing the sources of one run, and what that listing can show to be gone."""

import logging
import re
from dataclasses import dataclass
from typing import NamedTuple

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.ddl import column_names
from mediaprint.lake.run import Run
from mediaprint.media.decoders import READER_VERSION
from mediaprint.pipelines.settings import Reading
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import IGNORED, NOT_FILES
from mediaprint.sources.listing import expand_containers, is_container, list_objects
from mediaprint.sources.roots import FRAME_ROOT, Root, as_list
from mediaprint.sources.walking import IGNORED_NOTE
from mediaprint.storage.entry import LISTING
from mediaprint.vocabulary import Status

log = logging.getLogger(__name__)
BROADCASTABLE_FILES = 100_000


@dataclass(frozen=True)
class Listing:
    files: DataFrame
    count: int  # at least that of `files`
    whole: list[Root]  # the roots that were listed without an error, and are not empty
    covers: Column  # of a row of the lake: had its file been there, it would have been listed
    unlisted: int
    ignored: int


class Tally(NamedTuple):
    """Of one root's rows."""

    rows: int = 0
    found: int = 0
    itself: int = 0  # 1 for a plain file that is its own source
    containers: int = 0
    cells: int = 0
    ignored: int = 0
    unlisted: int = 0
    trouble: str | None = None


def take_listing(run: Run, roots: list[Root], reading: Reading) -> Listing:
    keeps_frames = any(root.frame is not None for root in roots) and run.lake.keeps_thumbnails()
    frames = f"{run.lake.path}/frames" if keeps_frames else None
    listed = run.scratch.materialise(
        list_objects(run.lake.spark, roots, reading.layout, as_list(reading.exclude), frames)
    )
    tallies = _tallies(listed)
    if any(tally.containers for tally in tallies.values()):
        listed = run.scratch.materialise(_with_members(run, listed, reading.layout))
        tallies = _tallies(listed)
    total = Tally._make(
        sum(getattr(one, name) for one in tallies.values()) if name != "trouble" else None for name in Tally._fields
    )
    if total.rows > BROADCASTABLE_FILES:
        # Spark takes a listing for as small as its list of folders, and would broadcast it.
        listed = run.scratch.stage(listed)
    _warn(roots, tallies, total)
    if total.cells:
        _warn_of_repeated_ids(listed)
    whole = [root for root in roots if (own := tallies.get(root.name, Tally())).found and not own.unlisted]
    files = listed.where(f"status IS NULL OR status NOT IN {NOT_FILES}")
    return Listing(files, total.rows, whole, _covered_by(roots, whole, tallies), total.unlisted, total.ignored)


def _tallies(listed: DataFrame) -> dict[str, Tally]:
    unlisted = f"status = '{Status.UNLISTED}'"
    tallies = listed.groupBy("root").agg(
        F.expr("count(*)"),
        F.expr("count(stamp)"),
        F.expr("count_if(path = root AND container IS NULL)"),
        F.count_if(is_container()),
        F.expr("count_if(container LIKE '%.parquet' AND source_id IS NOT NULL)"),
        F.expr(f"sum(IF(status = '{IGNORED}', size, 0))"),
        F.expr(f"count_if({unlisted})"),
        F.expr(f"min(IF({unlisted}, concat_ws(' ', path, error), NULL))"),
    )
    return {root: Tally(*values) for root, *values in tallies.collect()}


def _warn(roots: list[Root], tallies: dict[str, Tally], total: Tally) -> None:
    for root in roots:
        if (tally := tallies.get(root.name, Tally())).unlisted:
            log.warning("%s. No file under %s counts as gone.", tally.trouble, root.name)
        elif not tally.rows:
            log.warning("%s holds no files, so what the lake knows of it stays.", root.name)
    if total.ignored:
        log.warning(IGNORED_NOTE, f"{total.ignored:,}")


def _warn_of_repeated_ids(listed: DataFrame) -> None:
    """Hugging Face keeps only a picture's file name, which every class folder may have used."""
    cells = listed.where("container LIKE '%.parquet' AND source_id IS NOT NULL")
    [(rows, ids)] = (
        cells.select("path", "source_id").distinct().selectExpr("count(*)", "count(DISTINCT source_id)").collect()
    )
    if ids < rows:
        log.warning(
            "source_id is not unique: %s Parquet rows have %s different values. Tell rows apart by `path`, "
            "which ends in the row's number, or name a unique column with --id-column.",
            f"{rows:,}",
            f"{ids:,}",
        )


def _covered_by(roots: list[Root], whole: list[Root], tallies: dict[str, Tally]) -> Column:
    # A plain file that is its own source was listed, and one DataFrame says nothing of another's rows.
    names = sorted({root.name for root in whole if not tallies[root.name].itself} - {FRAME_ROOT})
    covered = F.col("root").isin(names) | F.col("container").isin(names)
    if folders := [root.name.rstrip("/") for root in whole if root.is_folder and not root.patterns]:
        quoted = (re.sub(r"[\\.+*?()|\[\]{}^$]", r"\\\g<0>", folder) for folder in folders)
        covered |= F.col("path").rlike(f"^(?:{'|'.join(quoted)})/")
    # An empty source inside a complete one may be a disk that is not mounted.
    doubtful = sorted({FRAME_ROOT, *(str(root.name) for root in set(roots) - set(whole))})
    return F.coalesce(covered & ~F.col("root").isin(doubtful), F.lit(False))


def _with_members(run: Run, objects: DataFrame, layout: Layout) -> DataFrame:
    """Open only the shards that are new or changed. The lake knows the members of the rest."""
    columns, keys = column_names(LISTING), ["container", "member_stamp"]
    shards = objects.where(is_container()).withColumns(
        {"container": F.col("path"), "member_stamp": F.concat("stamp", F.lit(layout.stamp("")))}
    )
    known = run.lake.read("files").where(f"container IS NOT NULL AND split_part(reader, ' ', 1) = '{READER_VERSION}'")
    known = known.withColumn("member_stamp", F.col("stamp"))
    remembered = known.drop("root", "folders").join(shards.select(*keys, "root", "folders"), keys)
    # Only the shard's own verdict belongs to the listing.
    remembered = remembered.withColumns(
        {one: F.expr(f"IF(path = container, {one}, NULL)") for one in ("status", "error")}
    )
    unopened = shards.join(known, keys, "anti").withColumn("container", F.lit(None).cast("string"))
    opened = expand_containers(unopened.select(columns), layout)
    return objects.where(~is_container()).unionByName(opened).unionByName(remembered.select(columns))
