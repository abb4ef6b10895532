"""Partial copies with a video on either side: from the anchors that local codes give to verdicts."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.lake.run import Run
from mediaprint.models.model import Model
from mediaprint.pipelines.lookup.verifying import verify
from mediaprint.pipelines.partial.video_comparing import RegionComparer

_IDS = ["query_id", "reference_id"]


def video_verdicts(
    run: Run, model: Model, anchors: DataFrame, known: DataFrame, files: DataFrame, prints: DataFrame, lake_size: int
) -> DataFrame | None:
    """`anchors` are the findings that have a `warp`, and `known` the verdicts on whole frames. See `verify`."""
    times = (F.coalesce(name, F.lit(0.0)).alias(name) for name in ("query_s", "reference_s"))
    pairs = anchors.groupBy(*_IDS).agg(F.collect_list(F.struct(*times, "inliers", "distance", "warp")).alias("anchors"))
    whole = known.where("relation IS NOT NULL").select(*_IDS, F.col("matches").alias("known"))
    pairs = pairs.join(whole, _IDS, "left").select(*_IDS, F.array(F.struct("anchors", "known")).alias("seeds"))
    pairs = run.scratch.materialise(pairs)
    return None if pairs.isEmpty() else verify(run, pairs, files, prints, RegionComparer(model), lake_size)
