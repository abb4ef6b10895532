"""Turning one batch of listed files into fingerprint rows. Long videos are split over tasks in a second pass."""

from collections.abc import Iterator
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.interface import Shared
from mediaprint.engine.isolation import isolated_map
from mediaprint.engine.rows import Row, map_rows
from mediaprint.lake.fingerprint_rows import INFO_COLUMNS
from mediaprint.lake.schemas import TABLES
from mediaprint.pipelines.index.file_fingerprints import PART_S, FileFingerprinter, failure_rows
from mediaprint.sources.content import LOCATION, load_ahead
from mediaprint.sources.listed import UNAVAILABLE

# `model` is null in a row that speaks of the file alone.
RESULT = f"path STRING, size BIGINT, deferred BOOLEAN, part INT, {TABLES['fingerprints']}"
MOST_PARTS = 2000


def fingerprint_files(work: DataFrame, models: Shared[Any], thumbnails: bool, timeout_s: int) -> DataFrame:
    """`work` has the LOCATION columns, the known `media_id` and the `missing` models' names."""

    def fingerprint(rows: Iterator[Row]) -> Iterator[Row]:
        fingerprinter = FileFingerprinter(models.value, thumbnails, timeout_s)
        for row, result in isolated_map(fingerprinter, rows, timeout_s, load_ahead):
            yield from result if isinstance(result, list) else failure_rows(row, result)

    return map_rows(work, fingerprint, RESULT)


def video_parts(deferred: DataFrame, work: DataFrame, done: DataFrame) -> DataFrame:
    """One row for each stretch of each long video that a model still lacks, however many files hold it."""
    videos = (
        deferred.select("path", "media_id", "model", "duration_s")
        .join(done, ["media_id", "model"], "anti")
        .groupBy("media_id")
        .agg(F.min("path").alias("path"), F.collect_set("model").alias("missing"), F.max("duration_s").alias("length"))
    )
    parts = F.least(F.lit(MOST_PARTS), F.greatest(F.lit(1), F.round(F.col("length") / PART_S))).cast("int")
    located = videos.join(work.select(*LOCATION), "path").withColumn("parts", parts)
    return located.withColumn("part", F.explode(F.sequence(F.lit(0), F.col("parts") - 1)))


def joined_parts(parts: DataFrame) -> DataFrame:
    """One fingerprint per video and model. If the store failed on any part, the status says so."""

    def pieces(column: str) -> str:
        ordered = f"array_sort(collect_list(struct(part, {column})), (a, b) -> a.part - b.part)"
        return f"transform({ordered}, p -> p.{column})"

    def flattened(column: str) -> F.Column:
        return F.expr(f"flatten(array_compact({pieces(column)}))").alias(column)

    trouble = F.min_by(F.struct("status", "error"), F.when(F.col("status") == UNAVAILABLE, -1).when(
        ~F.col("status").isin("ok", "blank"), F.col("part")
    ))  # fmt: skip
    whole = parts.groupBy("media_id", "model").agg(
        *(F.first(column, ignorenulls=True).alias(column) for column in INFO_COLUMNS),
        *map(flattened, ("codes", "time_s", "variant")),
        F.expr(f"nullif(aggregate(array_compact({pieces('thumbnail')}), X'', (a, b) -> concat(a, b)), X'')").alias(
            "thumbnail"
        ),
        trouble.alias("trouble"),
        F.max("error").alias("any_error"),
    )
    has_codes = F.size("codes") > 0
    status = (
        F.when(F.col("trouble.status").isNull(), F.when(has_codes, "ok").otherwise("blank"))
        .when(has_codes & (F.col("trouble.status") != UNAVAILABLE), "damaged")
        .otherwise(F.col("trouble.status"))
    )
    error = F.coalesce("trouble.error", F.when(~has_codes, F.col("any_error")))
    return whole.withColumns({"status": status, "error": error})
