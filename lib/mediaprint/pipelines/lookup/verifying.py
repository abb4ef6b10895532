"""Bringing each candidate pair its fingerprints and thumbnails, and comparing them on the executors."""

import logging
import math
from collections.abc import Iterator

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.frames import among
from mediaprint.engine.isolation import isolated_map
from mediaprint.engine.rows import Row, frame_of, map_rows
from mediaprint.engine.session import engine_of
from mediaprint.errors import SetupError
from mediaprint.lake.fingerprint_rows import FINGERPRINT_COLUMNS
from mediaprint.lake.run import Run
from mediaprint.lake.tables.match import SEGMENT
from mediaprint.pipelines.contents import fingerprints_among
from mediaprint.pipelines.index.reading import stopped_at
from mediaprint.pipelines.lookup.comparing import Comparer
from mediaprint.pipelines.settings import TIMEOUT_S
from mediaprint.sources.content import LOCATION

log = logging.getLogger(__name__)
VERDICT = f"""
    query_id STRING, reference_id STRING, relation STRING, query_coverage DOUBLE, reference_coverage DOUBLE,
    query_in_reference BOOLEAN, reference_in_query BOOLEAN, settled BOOLEAN, trouble STRING,
    query_extra STRING, reference_extra STRING,
    matches ARRAY<STRUCT<{SEGMENT}>>"""
PAIRS_PER_TASK = 20_000


def verify(
    run: Run, candidates: DataFrame, files: DataFrame, prints: DataFrame, comparer: Comparer, lake_size: int
) -> DataFrame:
    """`candidates` is materialised. Of a content's `files`, a `listed` one is read. Gives the VERDICT columns."""
    with run.log.phase("verify", "Verifying candidates"):
        verdicts = run.scratch.materialise(_verdicts(candidates, files, prints, comparer, lake_size))
        count, unsettled, example = verdicts.agg(F.count("*"), F.count("trouble"), F.min("trouble")).collect()[0]
    run.log.summary["candidates"] = run.log.summary.get("candidates", 0) + count
    if unsettled:
        log.warning(
            "%d pairs could not be compared in full, so none counts as `same`. One cause: %s", unsettled, example
        )
    return verdicts


def _verdicts(
    candidates: DataFrame, files: DataFrame, prints: DataFrame, comparer: Comparer, lake_size: int
) -> DataFrame:
    spark = candidates.sparkSession
    count, videos = candidates.agg(F.count("*"), F.count_if(F.size("seeds") > 0)).collect()[0]
    if not count:
        return frame_of(spark, [], VERDICT)
    needed = candidates.select(F.explode(F.array("query_id", "reference_id")).alias("media_id"))
    location = F.min_by(F.struct(*LOCATION), F.struct(~F.col("listed"), "path")).alias("location")
    places = among(files, needed, 2 * count).groupBy("media_id").agg(location)
    sides = places.join(fingerprints_among(prints, needed, 2 * count, lake_size).hint("merge"), "media_id")
    side = F.struct("media_id", "status", "location", *FINGERPRINT_COLUMNS)
    pairs = candidates.select("query_id", "reference_id", "seeds")
    for role in ("query", "reference"):
        pairs = pairs.join(
            sides.select(F.col("media_id").alias(f"{role}_id"), side.alias(role)).hint("merge"), f"{role}_id"
        )
    slots = engine_of(spark).slots
    tasks = max(
        slots * min(4, math.ceil((count + 50 * videos) / 2000)), math.ceil((count + 50 * videos) / PAIRS_PER_TASK), 1
    )
    # In this order, members of shards are read forwards.
    order = [f"{role}.location.{column}" for column in ("container", "position") for role in ("query", "reference")]
    task = F.pmod(F.xxhash64("query_id", "reference_id"), F.lit(8 * tasks))
    shared = engine_of(spark).share(comparer)

    def compare(rows: Iterator[Row]) -> Iterator[Row]:
        for pair, verdict in isolated_map(shared.value, rows, TIMEOUT_S):
            if isinstance(verdict, SetupError):
                raise stopped_at(pair["query"]["location"]["path"], verdict)
            yield pair | (verdict if isinstance(verdict, dict) else {"settled": False, "trouble": str(verdict)})

    return map_rows(engine_of(spark).in_order(pairs, tasks, task, order), compare, VERDICT)
