"""The files of a lake that a sweep draws its sample from."""

from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features
from mediaprint.lake.run import Run
from mediaprint.lake.tables.index import QUERY_COLLECTION
from mediaprint.pipelines.collisions.forecast_size import ForecastSize
from mediaprint.pipelines.collisions.known_copies import with_is_copy
from mediaprint.pipelines.collisions.sweep.settings import FEWEST_FILES
from mediaprint.sources.content import LOCATION
from mediaprint.vocabulary import Status


class Population(NamedTuple):
    """The contents of one kind that a sample is drawn from."""

    kind: str
    files: DataFrame
    size: int
    hours: float
    known_copies: int

    @property
    def is_video(self) -> bool:
        return self.kind == "video"


def population_of(
    run: Run, features: Features, size: ForecastSize, collection: str | None, keep_copies: bool
) -> Population:
    """The kind that the forecast names, or else the one with more files."""
    name = F.col("collection")
    files = run.lake.read("files").where(name == collection if collection else name != QUERY_COLLECTION)
    places = files.groupBy("media_id").agg(F.min(F.struct(*LOCATION)).alias("place")).select("media_id", "place.*")
    prints = run.lake.read("fingerprints").where(F.col("status") == Status.OK.value)
    facts = prints.groupBy("media_id").agg(F.max("kind").alias("kind"), F.max("duration_s").alias("duration_s"))
    contents = places.join(facts, "media_id").withColumn("step", F.lit(0))
    marked = contents.withColumn("is_copy", F.lit(False)) if keep_copies else with_is_copy(run.lake, contents)
    marked = run.scratch.materialise(marked)
    seconds = F.coalesce(F.sum(F.when(~F.col("is_copy"), F.col("duration_s"))), F.lit(0.0))
    totals = marked.groupBy("kind").agg(F.count_if(~F.col("is_copy")), seconds / 3600, F.count_if("is_copy")).collect()
    kinds = set(features.kinds) & ({"video"} if size.hours else {"image"} if size.images else {"image", "video"})
    usable = [row for row in totals if row.kind in kinds and row[1] >= FEWEST_FILES]
    if not usable:
        wanted = " or ".join(f"{kind}s" for kind in sorted(kinds)) or "files of the kind that the forecast names"
        raise MediaprintError(
            f"A sweep of {features.name} features needs at least {FEWEST_FILES} distinct {wanted}: run `index` first."
        )
    kind, *amounts = max(usable, key=lambda row: (row[1], row.kind))
    return Population(kind, marked.where((F.col("kind") == kind) & ~F.col("is_copy")), *amounts)
