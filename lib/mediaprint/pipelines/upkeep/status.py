"""What a lake holds. The command asks delta-rs, and so starts no engine."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from mediaprint.lake.delta import query_rows
from mediaprint.lake.folder import LakeFolder
from mediaprint.lake.schemas import VIEWS

if TYPE_CHECKING:
    from pyspark.sql import DataFrame, SparkSession

STATUS = f"""
    SELECT collection, kind, status, count(*) AS files, count(DISTINCT media_id) AS contents, sum(size) AS bytes,
           round(sum(duration_s) / 3600, 3) AS hours
    FROM ({VIEWS["media"]}) media GROUP BY collection, kind, status ORDER BY collection, kind NULLS FIRST, status"""
LATEST_RUNS = "SELECT run_id, command, status, seconds FROM {runs} ORDER BY run_id DESC LIMIT 5"
MODEL_COLUMNS = ("name", "version", "features", "bits", "radius")


def status(spark: SparkSession, lake: str | os.PathLike[str]) -> DataFrame:
    """One row per collection, kind and status, with its files, distinct contents, bytes and hours."""
    from mediaprint.lake.lake import Lake

    return Lake(spark, lake).query(STATUS)


def overview(lake: LakeFolder, spark: SparkSession | None) -> dict[str, list[dict[str, Any]]]:
    """The rows of `status`, the models and the latest runs."""

    def rows(query: str) -> list[dict[str, Any]]:
        if spark is None:
            return query_rows(lake.path, query) or []
        from mediaprint.lake.lake import Lake

        return Lake(spark, lake.path).query(query).toArrow().to_pylist()

    models = [{column: model[column] for column in MODEL_COLUMNS} for model in lake.model_descriptions()]
    return {"media": rows(STATUS), "models": models, "runs": rows(LATEST_RUNS)}
