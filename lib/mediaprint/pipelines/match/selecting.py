"""Applying a `Selection` to the rows of the `matches` table."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.pipelines.match.selection import Selection, best_rows


def selected(matches: DataFrame, selection: Selection) -> DataFrame:
    if selection == Selection():
        return matches
    is_ample = (F.col("query_end_s") - F.col("query_start_s") >= selection.min_seconds) & (
        F.greatest("query_coverage", "reference_coverage") >= selection.min_coverage
    )
    has_a_still = F.isnull("query_start_s") | F.isnull("reference_start_s")
    matches = matches.where((F.col("score") >= selection.min_score) & (has_a_still | F.coalesce(is_ample, F.lit(True))))
    return matches.groupBy("query_path").applyInArrow(best_rows, matches.schema) if selection.best else matches


def each_pair_once(matches: DataFrame, collection: str) -> DataFrame:
    """Two files of the queries' own `collection` find each other. The rows with the lesser path as the query stay."""
    is_within = F.col("reference_collection").eqNullSafe(collection)
    forward = matches.where(is_within & (F.col("query_path") < F.col("reference_path")))
    repeats = forward.select(
        F.col("reference_path").alias("query_path"), F.col("query_path").alias("reference_path"), "reference_collection"
    )
    return matches.join(repeats, repeats.columns, "anti")
