"""The video paper's search, a hash table from codeword to place, as a join on equal codewords."""

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.errors import MediaprintError
from mediaprint.lake.collections import require_collections
from mediaprint.lake.lake import Lake, Location
from mediaprint.pipelines.collisions.counts import plain_codewords

MAX_LINKS = 1000
OFFSETS_PER_S = 4


def lookup_codewords(
    spark: SparkSession, lake: Location, *, model: str, probe: str, against: str, max_links: int = MAX_LINKS
) -> DataFrame:
    """One row per probe file, reference file and time offset at which they share codewords, the most shared first.

    A codeword with more than `max_links` places on either side tells nothing and would flood the join, so it is left
    out. Nothing is verified: `match` does that, and also finds codes that are only near.
    """
    if not probe or not against:
        raise MediaprintError("A lookup takes two collections, probe and against.")
    store = Lake(spark, lake)
    require_collections(store, (probe, against))
    prints = store.read("fingerprints").where(F.col("model") == store.model(model).name)
    if prints.isEmpty():
        raise MediaprintError(f"There are no codewords of {model}: run `index --model {model}` first.")
    queries, references = (
        _places(store, prints, collection, side, max_links)
        for collection, side in ((probe, "query"), (against, "reference"))
    )
    links = queries.join(references, "code").where("query_path != reference_path")
    offset = F.col("reference_time_s") - F.col("query_time_s")
    votes = links.groupBy("query_path", "reference_path", F.round(offset * OFFSETS_PER_S).alias("slot")).agg(
        F.avg(offset).alias("offset_s"),
        F.count_distinct("code").alias("codewords"),
        F.count("*").alias("links"),
        F.min("query_time_s").alias("query_start_s"),
        F.max("query_time_s").alias("query_end_s"),
    )
    return votes.drop("slot").orderBy("query_path", F.desc("codewords"), F.desc("links"), "reference_path", "offset_s")


def _places(lake: Lake, prints: DataFrame, collection: str, side: str, max_links: int) -> DataFrame:
    files = lake.read("files").where(F.col("collection") == collection).select("media_id", "path")
    places = plain_codewords(prints.join(files, "media_id"), "path")
    crowded = places.groupBy("code").count().where(F.col("count") > max_links)
    named = F.col("path").alias(f"{side}_path"), F.col("time_s").alias(f"{side}_time_s")
    return places.join(crowded, "code", "anti").select("code", *named)
