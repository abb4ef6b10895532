"""What a listing changes in a collection: files to read, rows to rewrite, and files that are gone."""

import logging
import re
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.frames import among
from mediaprint.lake.run import Run
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import UNAVAILABLE, UNLISTED
from mediaprint.sources.listing import expand_containers, is_container, list_objects
from mediaprint.sources.roots import Root

log = logging.getLogger(__name__)
HELD = ("status", "error", "media_id", "size")
BROADCASTABLE_FILES = 100_000
# What can change while the content does not.
DETAILS = "xxhash64(array(source_id, object_id), map_keys(attributes), map_values(attributes))"


@dataclass(frozen=True)
class Listing:
    files: DataFrame
    count: int  # at least that of `files`
    covers: Column  # of a row of the lake: had its file been there, it would have been listed
    unlisted: int


def take_listing(run: Run, roots: list[Root], layout: Layout) -> Listing:
    listed = run.scratch.materialise(list_objects(run.lake.spark, roots, layout))
    counts = _counts_by_root(listed)
    if any(count["containers"] for count in counts.values()):
        listed = run.scratch.materialise(_with_members(run, listed, layout))
        counts = _counts_by_root(listed)
    rows, unlisted = (sum(count[name] for count in counts.values()) for name in ("rows", "unlisted"))
    if rows > BROADCASTABLE_FILES:
        listed = run.scratch.stage(
            listed
        )  # Spark takes a listing for as small as its list of folders, and would broadcast it
    for root in roots:
        if root.name not in counts:
            log.warning("%s holds no files, so what the lake knows of it stays.", root.name)
        elif counts[root.name]["unlisted"]:
            log.warning("%s. No file under %s counts as gone.", counts[root.name]["example"], root.name)
    return Listing(listed.where(~F.col("status").eqNullSafe(UNLISTED)), rows, _covered_by(roots, counts), unlisted)


def compare_with_lake(run: Run, listing: Listing, collection: str, models: list[str], retry_failed: bool) -> DataFrame:
    """One row per path, with `media_id` and any verdict that still holds, the `missing` models and four flags.

    `to_read`: its bytes are needed. `to_write`: its row is new or differs. `stored`: the collection has its path.
    `gone`: it was not listed, though a complete root would have listed it. `outcome` is its status so far.
    """
    first = F.row_number().over(Window.partitionBy("path").orderBy("root", "source_id"))
    listed = listing.files.withColumn("first", first).where("first = 1")
    known = run.lake.read("files")
    own = known.where(F.col("collection") == collection).withColumn("covered", listing.covers)
    # A few files then cost a large lake a scan, and no shuffle.
    is_few = listing.count <= BROADCASTABLE_FILES and run.lake.is_large("files")
    if is_few:
        own = own.where("covered").unionByName(among(own.where("NOT covered"), listed.select("path"), listing.count))
    own = own.selectExpr("path", f"struct(stamp, media_id, status, error, size, covered, {DETAILS} AS details) AS own")
    # Another collection may know the same file, which then need not be read.
    others = known.where((F.col("collection") != collection) & F.col("media_id").isNotNull())
    others = others.join(listing.files, ["path", "stamp"], "semi").dropDuplicates(["path", "stamp"])
    files = listed.join(
        others.selectExpr("path", "stamp", "struct(media_id, size) AS other"), ["path", "stamp"], "left"
    )
    files = files.join(own, "path", "full").withColumn("gone", F.col("first").isNull())
    files = files.where("NOT gone OR own.covered")

    usable = "own.media_id IS NOT NULL" if retry_failed else f"NOT own.status <=> '{UNAVAILABLE}'"
    # Field by field: Sail reads the fields of a struct that a condition has made null.
    held = {name: F.expr(f"IF(own.stamp = stamp AND {usable}, own.{name}, NULL)") for name in HELD}
    files = files.withColumns(
        {column: F.coalesce(column, held[column]) for column in ("status", "error")}
        | {
            "media_id": F.coalesce(held["media_id"], "other.media_id"),
            "size": F.coalesce(held["size"], "other.size", "size"),
        }
    )
    # Unknown contents would otherwise all meet in the one task that gets the null key.
    files = files.withColumn("key", F.coalesce("media_id", "path"))
    keys = files.where("NOT gone").select("key")
    outcomes = {model: f"outcome_{number}" for number, model in enumerate(models)}
    for model, outcome in outcomes.items():
        done = run.lake.read("fingerprints").where(F.col("model") == model)
        done = done.selectExpr("media_id AS key", f"status AS {outcome}")
        files = files.join(among(done, keys, listing.count) if is_few else done, "key", "left")
    missing = F.array_compact(F.array(*(F.when(F.isnull(outcome), model) for model, outcome in outcomes.items())))
    current = " AND ".join(f"own.{column} <=> {column}" for column in ("stamp", "media_id", "status"))
    flags = {
        "missing": missing,
        "to_read": F.expr(
            f"NOT gone AND status IS NULL AND ({' OR '.join(f'{one} IS NULL' for one in outcomes.values())})"
        ),
        "to_write": F.expr(f"NOT gone AND NOT ({current} AND own.details <=> {DETAILS})"),
        "stored": F.col("own").isNotNull(),
        "outcome": F.coalesce(
            "status", *(F.nullif(F.col(one), F.lit("unsupported")) for one in outcomes.values()), *outcomes.values()
        ),
    }
    return files.withColumns(flags).drop("first", "own", "other", "key", *outcomes.values())


def _covered_by(roots: list[Root], counts: dict[str, dict]) -> Column:
    """Only a root that was listed without an error, and is not empty, can show that a file is gone."""
    whole = {name for name, count in counts.items() if count["found"] and not count["unlisted"]}
    # A plain file that is its own source was listed, so only what can hold several files matters here.
    names = sorted(name for name in whole if not counts[name]["itself"])
    folders = [root.name for root in roots if root.name in whole and root.entry.size is None and not root.patterns]
    covered = F.col("root").isin(names) | F.col("container").isin(names)
    if folders:
        covered |= F.col("path").rlike("^(?:" + "|".join(re.escape(folder.rstrip("/")) for folder in folders) + ")/")
    # An empty source inside a complete one may be a disk that is not mounted.
    doubtful = sorted({root.name for root in roots} - whole)
    return F.coalesce(covered & ~F.col("root").isin(doubtful), F.lit(False))


def _counts_by_root(listed: DataFrame) -> dict[str, dict]:
    failed = F.col("status") == UNLISTED
    counts = listed.groupBy("root").agg(
        F.count("*").alias("rows"),
        F.count_if(is_container()).alias("containers"),
        F.count_if(F.col("stamp").isNotNull()).alias("found"),
        F.count_if(F.expr("path = root AND container IS NULL")).alias("itself"),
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
