"""Leaving copies out of a corpus. They are near by design, and a forecast would square their number."""

from itertools import accumulate

import numpy as np
from more_itertools import flatten
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.lake.fingerprint_rows import from_row
from mediaprint.lake.lake import Lake
from mediaprint.lake.run import Run
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.models.model import Model
from mediaprint.pipelines.collisions.counts import CodeSample
from mediaprint.pipelines.collisions.hidden_copies import copies_among
from mediaprint.pipelines.collisions.kernels import distance_counts
from mediaprint.pipelines.contents import fingerprints_of

# The driver fetches the fingerprints of so many pairs at a time, of which a video's are large.
ROUNDS, PAIRS_PER_ROUND, VIDEO_WEIGHT = 8, 1000, 25
NEAR_SHARE = 0.27  # of the bits


def with_is_copy(lake: Lake, contents: DataFrame) -> DataFrame:
    """Adds `is_copy`, so that no two others are a verified pair or in one group. The lower `step` stays."""
    rank = F.concat(F.col("step").cast("string"), "media_id")
    ranks = contents.select("media_id", rank.alias("rank"))
    pairs = lake.read("pairs").where("relation IS NOT NULL AND verified")
    matches = lake.read("matches").where("verified AND query_media_id != reference_media_id")
    links = pairs.select("left_media_id", "right_media_id").union(
        matches.select("query_media_id", "reference_media_id")
    )
    for side in ("left", "right"):
        links = links.join(ranks.toDF(f"{side}_media_id", side), f"{side}_media_id")
    grouped = (
        lake.read("decisions").where("group_id IS NOT NULL").select("media_id", "group_id").join(ranks, "media_id")
    )
    followers = grouped.withColumn("first", F.min("rank").over(Window.partitionBy("group_id"))).where("rank != first")
    copies = links.select(F.greatest("left", "right").alias("rank")).union(followers.select("rank")).distinct()
    marked = contents.withColumn("rank", rank).join(copies.withColumn("is_copy", F.lit(True)), "rank", "left")
    return marked.drop("rank").withColumn("is_copy", F.coalesce("is_copy", F.lit(False)))


def copies_in_sample(run: Run, model: Model, sample: CodeSample) -> set[int]:
    """The sample's files that their stored thumbnails show to be copies of its others, though no run has said so."""
    judge = model if model.features.name == "gradient" else run.lake.model(DEFAULT_MODEL)
    stored = fingerprints_of(run, judge).where("size(codes) > 0 AND thumbnail IS NOT NULL")
    stored, copies = stored.withColumn("file", F.xxhash64("media_id")), set[int]()
    for _ in range(ROUNDS):
        if not (pairs := _nearest_files(sample.without(copies), model.bits)):
            break
        rows = stored.where(F.col("file").isin(*set(flatten(pairs)))).toArrow().to_pylist()
        prints = {row["file"]: from_row(row) for row in rows}
        if not (found := copies_among(judge, prints, (pair for pair in pairs if prints.keys() >= set(pair)))):
            break
        copies |= found
    return copies


def _nearest_files(sample: CodeSample, bits: int) -> list[tuple[int, int]]:
    """Each file with its nearest, the nearest pairs first, and in each pair the one that would stay."""
    nearest = distance_counts(sample.codes, sample.files, bits).nearest
    rows = np.argsort(nearest[:, 1], kind="stable")[: np.count_nonzero(nearest[:, 1] <= NEAR_SHARE * bits)]
    pairs: dict[tuple[int, int], int] = {}
    for row in rows:
        (_, first), (_, second) = sorted(
            (sample.steps[each], int(sample.files[each])) for each in (row, nearest[row, 0])
        )
        pairs[first, second] = VIDEO_WEIGHT if sample.is_video[[row, nearest[row, 0]]].any() else 1
    return [pair for pair, spent in zip(pairs, accumulate(pairs.values()), strict=True) if spent <= PAIRS_PER_ROUND]
