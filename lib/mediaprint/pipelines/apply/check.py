"""Checking a plan on an engine's executors."""

from collections.abc import Iterator
from typing import Any

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.ddl import quoted_name
from mediaprint.engine.frames import checkpointed
from mediaprint.engine.rows import map_rows
from mediaprint.engine.session import engine_of
from mediaprint.lake.lake import Location
from mediaprint.pipelines.apply.checking import CHECKED, Drop, Judge, Seen, inspect
from mediaprint.pipelines.apply.plans import PLAN, Planned, planned, read_plan
from mediaprint.sources.records import read_table
from mediaprint.sources.result_files import is_text

PLANNED = ", ".join(f"{name} {'BOOLEAN' if name == 'keep' else 'STRING'}" for name in Planned._fields)
SEEN = "path STRING, media_id STRING, object_id STRING, in_shard BOOLEAN, error STRING"


def check(spark: SparkSession, plan: Location | DataFrame) -> DataFrame:
    """Hash every dropped file and keeper again. One row per dropped file: `path, keeper_path, ok, problem`."""
    engine, rows = engine_of(spark), plan_frame(spark, plan)
    dropped = rows.where("NOT keep").select(*Drop._fields[:-2]).distinct()
    paths = dropped.select(F.explode(F.array("path", "keeper_path")).alias("path")).dropna().distinct()
    # Each shard is opened once, and read from its start to its end.
    shard, order = F.regexp_replace("path", "(?s)#.*", ""), [F.regexp_replace("path", "[0-9]+$", ""), F.length("path")]
    seen = map_rows(engine.in_order(paths, 4 * engine.slots, shard, [*order, "path"]), _inspect, SEEN)
    seen = checkpointed(seen)
    for side, end in (("file", "path"), ("keeper", "keeper_path")):
        dropped = dropped.join(seen.toDF(end, *(f"{side}_now_{name}" for name in Seen._fields)), end, "left")
    for flag, end, keep in (("also_kept", "path", True), ("keeper_goes", "keeper_path", False)):
        flagged = rows.where(F.col("keep") == keep).select(F.col("path").alias(end), F.lit(True).alias(flag))
        dropped = dropped.join(flagged.distinct(), end, "left")
    folder = F.regexp_replace("path", "[^/]*$", "")
    checked = map_rows(engine.in_order(dropped, engine.slots, folder, ["path"]), _judge, CHECKED)
    return checkpointed(checked)


def plan_frame(spark: SparkSession, plan: Location | DataFrame) -> DataFrame:
    """A plan in any form, with the fields of Planned as its columns."""
    if not isinstance(plan, DataFrame) and is_text(source := str(plan)):
        next(read_plan(source), None)  # a file that is no plan is refused here, and not in a task
        rows = map_rows(
            spark.range(0, 1, 1, 1), lambda ids: (r._asdict() for _ in ids for r in read_plan(source)), PLANNED
        )
    else:
        table = plan if isinstance(plan, DataFrame) else read_table(spark, str(plan), PLAN.required)
        columns = [
            F.col(quoted_name(own)).cast("string").alias(name) for name, own in PLAN.among(table.columns).items()
        ]
        rows = map_rows(table.select(columns), lambda records: (planned(one)._asdict() for one in records), PLANNED)
    return checkpointed(rows)


def _inspect(rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    return ({"path": row["path"], **inspect(row["path"])._asdict()} for row in rows)


def _judge(rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    judge = Judge()
    for row in rows:
        file, keeper = (Seen(*(row[f"{side}_now_{name}"] for name in Seen._fields)) for side in ("file", "keeper"))
        yield judge.checked(Drop(*(row[name] for name in Drop._fields)), file, keeper)._asdict()
