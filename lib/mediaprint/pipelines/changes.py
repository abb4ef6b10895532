"""What a listing changes in a collection: files to read, rows to rewrite, and files that are gone."""

import logging
from dataclasses import dataclass
from functools import reduce
from operator import or_

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.rows import frame_of
from mediaprint.engine.sharing import runs_locally
from mediaprint.lake.run import Run
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import UNAVAILABLE, UNLISTED
from mediaprint.sources.listing import expand_containers, is_container, list_objects
from mediaprint.sources.roots import Root

log = logging.getLogger(__name__)
BROADCASTABLE_FILES = 100_000


@dataclass(frozen=True)
class Listing:
    files: DataFrame
    complete_roots: list[Root]  # listed without an error, and not empty: only these can show that a file is gone
    doubtful_roots: list[str]
    unlisted: int


def take_listing(run: Run, roots: list[Root], layout: Layout) -> Listing:
    listed = run.materialise(list_objects(run.lake.spark, roots, layout))
    counts = _counts_by_root(listed)
    if any(count["containers"] for count in counts.values()):
        listed = run.materialise(_with_members(run, listed, layout))
        counts = _counts_by_root(listed)
    if runs_locally(run.lake.spark) and sum(count["found"] for count in counts.values()) > BROADCASTABLE_FILES:
        listed = run.stage(listed)  # Spark takes a listing for as small as its list of folders, and would broadcast it
    for root in roots:
        if root.name not in counts:
            log.warning("%s holds no files, so what the lake knows of it stays.", root.name)
        elif counts[root.name]["unlisted"]:
            log.warning("%s. No file under %s counts as gone.", counts[root.name]["example"], root.name)
    complete = [root for root in roots if root.name in counts and counts[root.name]["found"]]
    complete = [root for root in complete if not counts[root.name]["unlisted"]]
    files = listed.where(~F.col("status").eqNullSafe(UNLISTED))
    doubtful = sorted({root.name for root in roots} - {root.name for root in complete})
    return Listing(files, complete, doubtful, sum(count["unlisted"] for count in counts.values()))


def compare_with_lake(run: Run, listed: DataFrame, collection: str, models: list[str], retry_failed: bool) -> DataFrame:
    """One row per path, with `media_id` and any verdict that still holds, the `missing` models and three flags.

    `to_read`: its bytes are needed. `to_write`: its row is new or differs. `stored`: the collection has its path.
    """
    row = F.struct("collection", "stamp", "media_id", "status", "error", "size", _details().alias("details"))
    known = run.lake.read("files").groupBy("path").agg(F.collect_list(row).alias("known"))
    done = run.lake.read("fingerprints").where(F.col("model").isin(models))
    done = done.groupBy("media_id").agg(F.collect_set("model").alias("done"))
    first = F.min_by(F.struct(*listed.columns), F.struct("root", "source_id")).alias("first")
    files = listed.groupBy("path").agg(first).select("first.*").join(known, "path", "left")

    holds = F.filter("known", lambda old: (old.stamp == F.col("stamp")) & ~old.status.eqNullSafe(UNAVAILABLE))
    holds = F.get(F.filter(holds, lambda old: old.media_id.isNotNull()) if retry_failed else holds, 0)
    own = F.get(F.filter("known", lambda old: old.collection == collection), 0)
    files = files.withColumns({"own": own, "media_id": holds.media_id, "size": F.coalesce(holds.size, "size")} | {
        column: F.coalesce(column, holds[column]) for column in ("status", "error")
    })  # fmt: skip
    missing = F.array_except(F.array(*map(F.lit, models)), F.coalesce("done", F.array()))
    current = [F.col(f"own.{column}").eqNullSafe(F.col(column)) for column in ("stamp", "media_id", "status")]
    flags = {
        "missing": missing,
        "to_read": F.col("status").isNull() & (F.size(missing) > 0),
        "to_write": reduce(or_, (~equal for equal in current), ~F.col("own.details").eqNullSafe(_details())),
        "stored": F.col("own").isNotNull(),
    }
    return files.join(done, "media_id", "left").withColumns(flags).drop("known", "own", "done")


def gone_files(run: Run, listing: Listing, collection: str) -> DataFrame:
    """The collection's files that a complete root would have listed, had they been there."""
    covers = [
        {
            "name": root.name,
            "folder": f"{root.name.rstrip('/')}/" if root.entry.size is None and not root.patterns else None,
        }
        for root in listing.complete_roots
    ]
    roots = F.broadcast(frame_of(run.lake.spark, covers, "name STRING, folder STRING"))
    files = run.lake.read("files").where(F.col("collection") == collection)
    # An empty source inside a complete one may be a disk that is not mounted.
    absent = files.where(~F.col("root").isin(listing.doubtful_roots)).join(listing.files.select("path"), "path", "anti")
    covered = (F.col("root") == F.col("name")) | F.col("name").eqNullSafe(F.col("container"))
    covered |= F.col("path").startswith(F.col("folder"))
    return absent.join(roots, covered, "semi").select("collection", "path")


def _details() -> F.Column:
    """What can change while the content does not."""
    return F.to_json(F.struct("source_id", "attributes", "object_id"))


def _counts_by_root(listed: DataFrame) -> dict[str, dict]:
    failed = F.col("status") == UNLISTED
    counts = listed.groupBy("root").agg(
        F.count_if(is_container()).alias("containers"),
        F.count_if(F.col("stamp").isNotNull()).alias("found"),
        F.count_if(failed).alias("unlisted"),
        F.min(F.when(failed, F.concat_ws(" ", "path", "error"))).alias("example"),
    )
    return {row.root: row.asDict() for row in counts.collect()}


def _with_members(run: Run, objects: DataFrame, layout: Layout) -> DataFrame:
    """Open only the shards that are new or changed. The lake knows the members of the rest."""
    shards = objects.where(is_container()).withColumns(
        {"container": F.col("path"), "member_stamp": F.concat("stamp", F.lit(layout.stamp("")))}
    )
    keys = ["container", "member_stamp"]
    known = run.lake.read("files").where(F.col("container").isNotNull()).withColumn("member_stamp", F.col("stamp"))
    verdict = F.col("path") == F.col("container")
    remembered = known.drop("root").join(shards.select(*keys, "root"), keys)
    remembered = remembered.withColumns({column: F.when(verdict, F.col(column)) for column in ("status", "error")})
    unopened = shards.join(known, keys, "anti").withColumn("container", F.lit(None).cast("string"))
    opened = expand_containers(unopened.select(objects.columns), layout)
    return objects.where(~is_container()).unionByName(opened).unionByName(remembered.select(objects.columns))
