"""Taking files out of every table. A table's column names say what it holds, so a new table needs no code here."""

from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.ddl import column_names
from mediaprint.engine.rows import map_rows
from mediaprint.lake.lake import Lake
from mediaprint.lake.run import Run
from mediaprint.lake.schemas import TABLES
from mediaprint.storage.store import store_of

_OF_A_KEEPER = ("keeper_path", "keeper_media_id", "relation", "score", "coverage", "keeper_coverage")


def columns_ending(table: str, name: str) -> list[str]:
    return [column for column in column_names(TABLES[table]) if f"_{column}".endswith(f"_{name}")]


def stored_paths(lake: Lake) -> Iterator[DataFrame]:
    """Every `path` that a result holds. A file that has left its source may still be in those of earlier runs."""
    for table in filter(lake.has_rows, TABLES.keys() - {"files"}):
        yield from (lake.read(table).select(F.col(column).alias("path")) for column in columns_ending(table, "path"))
    if lake.has_rows("collision_runs"):
        yield lake.read("collision_runs").select(F.explode("hottest_rows").alias("hot")).select("hot.path")


def forget_results(lake: Lake, files: DataFrame, paths: DataFrame) -> None:
    """`files` are the rows of `collection` and `path` that go, and `paths` those that no collection will have."""
    lake.delete("matches", files.selectExpr("collection AS reference_collection", "path AS reference_path"))
    for table in filter(lake.has_rows, sorted(TABLES.keys() - {"files", "decisions"})):
        for column in columns_ending(table, "path"):
            lake.delete(table, paths.toDF(column))
    if lake.has_rows("decisions"):
        lake.replace("decisions", _plan_without(lake.read("decisions"), files, paths))
    if lake.has_rows("collision_runs"):
        lake.replace("collision_runs", _collisions_without(lake.read("collision_runs"), paths))


def drop_unused_contents(run: Run, files: DataFrame) -> int:
    lake = run.lake
    unused = run.scratch.materialise(
        lake.read("fingerprints").select("media_id").distinct().join(files, "media_id", "anti")
    )
    if count := unused.count():
        forget_derived(lake, unused)
        lake.delete("fingerprints", unused)  # last, so that a run that is killed can be repeated
    return count


def forget_derived(lake: Lake, ids: DataFrame) -> None:
    """What was made from these contents' fingerprints: the rows of every table that speaks of contents and no path."""
    for table in sorted(TABLES.keys() - {"fingerprints"}):
        for column in () if columns_ending(table, "path") else columns_ending(table, "media_id"):
            lake.delete(table, ids.toDF(column))


def delete_stored_rows(lake: Lake, paths: DataFrame) -> None:
    """The lake's own copies of the bytes that came in a DataFrame."""

    def delete(rows: Iterator[dict[str, str]]) -> Iterator[dict[str, str]]:
        for row in rows:
            store_of(row["path"]).delete(row["path"])
            yield row

    map_rows(paths.where(F.col("path").startswith(f"{lake.path}/frames/")), delete, "path STRING").count()


def _plan_without(plan: DataFrame, files: DataFrame, paths: DataFrame) -> DataFrame:
    """No file may stay marked for a keeper that the lake has forgotten."""
    plan = plan.join(files, ["collection", "path"], "anti").join(paths, "path", "anti")
    known = plan.selectExpr("path AS known_path").distinct()
    # Withdrawing a verdict brings back what `dedup` had chosen, which `overruled` holds.
    plan = plan.join(known, F.expr("overruled.keeper_path = known_path"), "left")
    stands = F.expr("known_path IS NOT NULL OR overruled.keeper_path IS NULL")
    plan = plan.withColumn("overruled", F.when(stands, F.col("overruled"))).drop("known_path")
    plan = plan.join(known, F.expr("keeper_path = known_path"), "left")
    lost = F.expr("keeper_path IS NOT NULL AND known_path IS NULL")
    changes = dict.fromkeys(_OF_A_KEEPER) | {"keep": True, "reason": "its keeper was removed from the lake"}
    return plan.withColumns({name: F.when(lost, F.lit(new)).otherwise(F.col(name)) for name, new in changes.items()})


def _collisions_without(runs: DataFrame, paths: DataFrame) -> DataFrame:
    """Each run names the files of a few dozen codes, which go with them."""
    named = runs.select(F.explode("hottest_rows").alias("hot")).select("hot.path").join(paths, "path", "semi")
    gone = [row.path for row in named.distinct().collect()]
    kept = F.filter("hottest_rows", lambda hot: ~F.coalesce(hot["path"].isin(gone), F.lit(False)))
    return runs.withColumn("hottest_rows", kept) if gone else runs
