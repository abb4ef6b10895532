"""A look-up has a query and a reference. A stored pair has a left and a right side, the lesser id on the left."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.ddl import column_names
from mediaprint.lake.tables.dedup import PAIR

PAIR_COLUMNS = column_names(PAIR)
IDS = ["left_media_id", "right_media_id"]


def as_pairs(verdicts: DataFrame) -> DataFrame:
    lengths = F.transform(
        "matches", lambda match: F.coalesce(match["query_end_s"] - match["query_start_s"], F.lit(0.0))
    )
    longest = (F.array_position(lengths, F.array_max(lengths)) - 1).cast("int")
    times = [f"{role}_{end}_s" for role in ("query", "reference") for end in ("start", "end")]
    places = [*times, "query_region", "reference_region"]
    verdicts = verdicts.withColumns({name: F.get(F.col(f"matches.{name}"), longest) for name in places})
    columns = {
        "score": F.array_max("matches.score"),
        "distance": F.array_min("matches.distance"),
        "verified": F.array_min("matches.verified"),
    }
    names = {"media_id": "id", **{name: name for name in ("coverage", "extra", "start_s", "end_s", "region")}}
    sources = {(f"left_{new}", f"right_{new}"): (f"query_{old}", f"reference_{old}") for new, old in names.items()}
    sources["left_in_right", "right_in_left"] = "query_in_reference", "reference_in_query"
    in_order = F.col("query_id") < F.col("reference_id")
    for (left, right), (first, second) in sources.items():
        columns[left] = F.when(in_order, F.col(first)).otherwise(F.col(second))
        columns[right] = F.when(in_order, F.col(second)).otherwise(F.col(first))
    return verdicts.withColumns(columns).select(PAIR_COLUMNS)


def with_sides(found: DataFrame) -> DataFrame:
    ids = "query_id", "reference_id"
    return found.withColumns({"left_media_id": F.least(*ids), "right_media_id": F.greatest(*ids)})


def each_once(found: DataFrame) -> DataFrame:
    """A pair is found from both ends. The shorter video, or else the lesser id, stays as the query."""
    asked = F.min_by(F.struct("query_id", "reference_id", "seeds"), F.struct("query_s", "query_id")).alias("asked")
    return with_sides(found).groupBy(*IDS).agg(asked).select(*IDS, "asked.*")
