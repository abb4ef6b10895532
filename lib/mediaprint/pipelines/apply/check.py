"""Confirm, just before someone acts on a plan, that each dropped file and its keeper are still what they were."""

from collections.abc import Iterator

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.ddl import quoted_name
from mediaprint.engine.rows import Row, map_rows
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Location
from mediaprint.sources.content import Content, media_id_of
from mediaprint.sources.locating import locate
from mediaprint.sources.records import read_table

COLUMNS = ("path", "keep", "keeper_path", "media_id", "keeper_media_id")


def check(spark: SparkSession, plan: Location | DataFrame) -> DataFrame:
    """Hash every dropped file and keeper again. One row per dropped file: `path, keeper_path, ok, problem`."""
    rows = _typed(plan if isinstance(plan, DataFrame) else read_table(spark, str(plan), COLUMNS)).localCheckpoint()
    if unclear := rows.where("keep IS NULL").head():
        raise MediaprintError(f"`keep` must be true or false, but is {unclear.written!r} for {unclear.path}.")
    dropped = rows.where("NOT keep")
    paths = dropped.select(F.explode(F.array("path", "keeper_path")).alias("path")).dropna()
    # In order, so that each shard is opened by few tasks.
    paths = paths.distinct().repartitionByRange(4 * engine_of(spark).slots, "path").sortWithinPartitions("path")
    now = map_rows(paths, _inspect, "path STRING, media_id STRING, object_id STRING, error STRING").localCheckpoint()
    state = F.struct("media_id", "object_id", "error")
    joined = (
        dropped.join(now.select("path", state.alias("file")), "path", "left")
        .join(now.select(F.col("path").alias("keeper_path"), state.alias("keeper")), "keeper_path", "left")
        .join(
            dropped.select(F.col("path").alias("keeper_path"), F.lit(True).alias("keeper_goes")).distinct(),
            "keeper_path",
            "left",
        )
    )
    problem = F.expr("""CASE
        WHEN keeper_path IS NULL THEN 'it has no keeper'
        WHEN keeper_goes THEN 'the plan drops its keeper too'
        WHEN keeper.error IS NOT NULL THEN 'its keeper ' || keeper.error
        WHEN NOT keeper.media_id <=> keeper_media_id THEN 'its keeper has changed'
        WHEN file.error IS NOT NULL THEN 'it ' || file.error
        WHEN NOT file.media_id <=> media_id THEN 'it has changed'
        WHEN file.object_id = keeper.object_id THEN 'it and its keeper are now one file' END""")
    return joined.select("path", "keeper_path", problem.isNull().alias("ok"), problem.alias("problem"))


def _typed(plan: DataFrame) -> DataFrame:
    names = {name.strip().lower().replace(" ", "_"): name for name in plan.columns}
    if missing := [name for name in COLUMNS if name not in names]:
        raise MediaprintError(f"This is not a plan of `dedup`: it lacks the columns {', '.join(missing)}.")
    text = {name: F.nullif(F.col(quoted_name(names[name])).cast("string"), F.lit("")) for name in COLUMNS}
    text |= {name: F.lower(F.trim(text[name])) for name in ("media_id", "keeper_media_id")}
    columns = text | {"keep": text["keep"].try_cast("boolean"), "written": text["keep"]}
    return plan.select([value.alias(name) for name, value in columns.items()])


def _inspect(rows: Iterator[Row]) -> Iterator[Row]:
    for row in rows:
        try:
            location = locate(row["path"])
            with Content(location).open() as file:
                yield row | {"media_id": media_id_of(file), "object_id": location["object_id"]}
        except FileNotFoundError:
            yield row | {"error": "is missing"}
        except (OSError, MediaprintError) as error:
            yield row | {"error": f"is unreadable ({error})"}
