"""Partial copies with a video on either side: from the anchors that local codes give to verdicts."""

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.rows import frame_of
from mediaprint.lake.run import Run
from mediaprint.models.model import Model
from mediaprint.pipelines.contents import fingerprints_of
from mediaprint.pipelines.lookup.verifying import VERDICT, verify
from mediaprint.pipelines.partial.video_comparing import RegionComparer

_IDS = ["query_id", "reference_id"]


def video_verdicts(
    run: Run, model: Model, anchors: DataFrame, whole: DataFrame | None, files: DataFrame, lake_size: int
) -> DataFrame:
    """`anchors` are the findings that have a `warp`, and `whole` any verdicts on whole frames. See `verify`."""
    whole = frame_of(run.lake.spark, [], VERDICT) if whole is None else whole
    known = whole.where("relation IS NOT NULL").select(*_IDS, F.col("matches").alias("known"))
    times = (F.coalesce(name, F.lit(0.0)).alias(name) for name in ("query_s", "reference_s"))
    pairs = anchors.groupBy(*_IDS).agg(F.collect_list(F.struct(*times, "inliers", "distance", "warp")).alias("anchors"))
    pairs = pairs.join(known, _IDS, "left").select(*_IDS, F.array(F.struct("anchors", "known")).alias("seeds"))
    comparer = RegionComparer(model)
    return verify(run, run.scratch.materialise(pairs), files, fingerprints_of(run, model), comparer, lake_size)  # type: ignore[arg-type]
