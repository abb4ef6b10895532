"""Which pairs to verify among more near-copies than the budget covers, so that the work stays linear."""

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.pipelines.dedup.plan import links_of
from mediaprint.pipelines.dedup.preference import KeeperOrder
from mediaprint.pipelines.lookup.search import Search
from mediaprint.vocabulary import Relation

FEW_PAIRS = 2000  # are all verified
_PAIRS_PER_VIDEO_PAIR = 10
_NEAR = 0.6  # of the radius. Chance fills no budget with codes as near as this


def shortlisted(found: DataFrame, search: Search) -> DataFrame | None:
    """The candidates with a column `spared`, which marks those in a crowd that need no look; None if all do.

    Each file keeps its nearest candidate, the likeliest copy, and one at random, which holds the crowd together.
    """
    own = Window.partitionBy("query_id")
    seeds = F.size("seeds")
    # Every candidate is about as good as the best: near a picture, or along as much of a video.
    are_alike = (F.max("distance").over(own) <= _NEAR * search.radius) & (
        2 * F.min(seeds).over(own) >= F.max(seeds).over(own)
    )
    columns = {"in_crowd": F.col("budget_reached") & are_alike, "draw": F.xxhash64("query_id", "reference_id")}
    found = found.withColumns(columns)
    work = found.where("in_crowd").agg(F.sum(F.when(seeds > 0, _PAIRS_PER_VIDEO_PAIR).otherwise(1))).collect()[0][0]
    if (work or 0) <= FEW_PAIRS:
        return None
    is_nearest = F.row_number().over(own.orderBy(seeds.desc(), "distance", "reference_id")) == 1
    is_drawn = F.col("draw") == F.min("draw").over(own)
    return found.withColumn("spared", F.col("in_crowd") & ~is_nearest & ~is_drawn).drop("in_crowd", "draw")


def with_leaders(
    crowded: DataFrame, members: DataFrame, pairs: DataFrame, former: DataFrame | None, order: KeeperOrder
) -> DataFrame:
    """The `crowded` contents as `query_id`, each with its group's leader: the best that no `former` leader holds."""
    contents = members.where("code_count > 0")
    hopeful = contents
    if former is not None:
        links = links_of(pairs).where((F.col("relation") == Relation.SAME.value) & F.isnull("extra"))
        held = links.join(former.toDF("other"), "other", "semi").select("media_id")
        hopeful = contents.join(held.union(former), "media_id", "anti")
    ranked = hopeful.withColumn("place", F.row_number().over(Window.partitionBy("component").orderBy(*order.whole)))
    leaders = ranked.where("place = 1").select("component", F.col("media_id").alias("reference_id"))
    followers = contents.join(crowded, "media_id", "semi").select("component", F.col("media_id").alias("query_id"))
    return followers.distinct().join(leaders, "component").drop("component")
