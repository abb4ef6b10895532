"""What a listing changes in a collection: files to read, rows to rewrite, and files that are gone."""

import logging
import re
from dataclasses import dataclass

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.sharing import runs_locally
from mediaprint.lake.run import Run
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import UNAVAILABLE, UNLISTED
from mediaprint.sources.listing import expand_containers, is_container, list_objects
from mediaprint.sources.roots import Root

log = logging.getLogger(__name__)
BROADCASTABLE_FILES = 100_000
# What can change while the content does not.
DETAILS = "xxhash64(array(source_id, object_id), map_keys(attributes), map_values(attributes))"


@dataclass(frozen=True)
class Listing:
    files: DataFrame
    complete_roots: list[Root]  # listed without an error, and not empty: only these can show that a file is gone
    doubtful_roots: list[str]
    single_files: set[str]  # the roots that listed nothing but themselves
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
    single = {name for name, count in counts.items() if count["itself"]}
    doubtful = sorted({root.name for root in roots} - {root.name for root in complete})
    return Listing(files, complete, doubtful, single, sum(count["unlisted"] for count in counts.values()))


def compare_with_lake(run: Run, listing: Listing, collection: str, models: list[str], retry_failed: bool) -> DataFrame:
    """One row per path, with `media_id` and any verdict that still holds, the `missing` models and four flags.

    `to_read`: its bytes are needed. `to_write`: its row is new or differs. `stored`: the collection has its path.
    `gone`: it was not listed, though a complete root would have listed it. `outcome` is its status so far.
    """
    first = F.row_number().over(Window.partitionBy("path").orderBy("root", "source_id"))
    listed = listing.files.withColumn("first", first).where("first = 1")
    known = run.lake.read("files")
    own = known.where(F.col("collection") == collection).selectExpr(
        "path", f"struct(stamp, media_id, status, error, size, root, container, {DETAILS} AS details) AS own"
    )
    # Another collection may know the same file, which then need not be read.
    others = known.where((F.col("collection") != collection) & F.col("media_id").isNotNull())
    others = others.join(listing.files, ["path", "stamp"], "semi").dropDuplicates(["path", "stamp"])
    files = listed.join(
        others.selectExpr("path", "stamp", "struct(media_id, size) AS other"), ["path", "stamp"], "left"
    )
    files = files.join(own, "path", "full").withColumn("gone", F.col("first").isNull())
    files = files.where(~F.col("gone") | _would_be_listed(listing))

    usable = "own.media_id IS NOT NULL" if retry_failed else f"NOT own.status <=> '{UNAVAILABLE}'"
    held = F.expr(f"IF(own.stamp = stamp AND {usable}, own, NULL)")
    files = files.withColumns(
        {column: F.coalesce(column, held[column]) for column in ("status", "error")}
        | {"media_id": F.coalesce(held.media_id, "other.media_id"), "size": F.coalesce(held.size, "other.size", "size")}
    )
    # Unknown contents would otherwise all meet in the one task that gets the null key.
    files = files.withColumn("key", F.coalesce("media_id", "path"))
    outcomes = {model: f"outcome_{number}" for number, model in enumerate(models)}
    for model, outcome in outcomes.items():
        done = run.lake.read("fingerprints").where(F.col("model") == model)
        files = files.join(done.selectExpr("media_id AS key", f"status AS {outcome}"), "key", "left")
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


def _would_be_listed(listing: Listing) -> F.Column:
    # A plain file that is its own source was listed, so only what can hold several files matters here.
    names = [root.name for root in listing.complete_roots if root.name not in listing.single_files]
    folders = [root.name for root in listing.complete_roots if root.entry.size is None and not root.patterns]
    covered = F.col("own.root").isin(names) | F.col("own.container").isin(names)
    if folders:
        covered |= F.col("path").rlike("^(?:" + "|".join(re.escape(folder.rstrip("/")) for folder in folders) + ")/")
    # An empty source inside a complete one may be a disk that is not mounted.
    return covered & ~F.col("own.root").isin(listing.doubtful_roots)


def _counts_by_root(listed: DataFrame) -> dict[str, dict]:
    failed = F.col("status") == UNLISTED
    counts = listed.groupBy("root").agg(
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
