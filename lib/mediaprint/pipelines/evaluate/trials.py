"""The Spark side of `evaluate`: drawing the sample, trying the models on it, and counting pairs by distance."""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Mapping
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.rows import map_rows
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError, StoreError
from mediaprint.models.model import Model
from mediaprint.pipelines.evaluate.sample import Sample
from mediaprint.pipelines.reading import each_media
from mediaprint.sources.content import LOCATION, Content

Models = dict[str, Model]
# Only the files of one group are compared with each other, so the work grows in step with the sample.
GROUP_FILES = {"image": 2500, "video": 250}
LISTED_PER_FILE = 3  # room for the captions and other files that lie beside media
OUTCOME = "family STRING, edit STRING, step DOUBLE, distance INT, matched BOOLEAN"
TRIAL = f"""
    path STRING, rank INT, error STRING, media_id STRING, kind STRING, model STRING, seconds DOUBLE,
    fingerprint BINARY, outcomes ARRAY<STRUCT<{OUTCOME}>>"""
DRAWN = "path STRING, container STRING, position BIGINT, size BIGINT, stamp STRING, editable BOOLEAN, kind STRING"
COUNT = f"model STRING, kind STRING, {OUTCOME}, pairs BIGINT"


def drawn_sample(listing: DataFrame, sample: Sample, kinds: set[str]) -> DataFrame:
    """The first files of each kind by a hash of the path, with `rank` and `to_edit`. Editable files come first."""
    slots, order = engine_of(listing.sparkSession).slots, [F.desc("editable"), F.xxhash64("path"), F.col("path")]
    drawn = listing.orderBy(*order).limit(LISTED_PER_FILE * (sample.images + sample.videos))
    located = drawn.select(*LOCATION, "editable").repartition(slots).sortWithinPartitions("container", "position")
    sniffed = map_rows(located, lambda rows: map(_with_kind, rows), DRAWN)
    rank = F.row_number().over(Window.partitionBy("kind").orderBy(*order)) - 1
    ranked = sniffed.where(F.col("kind").isin(*kinds)).withColumn("rank", rank)
    chosen = ranked.where(F.col("rank") < _by_kind(sample.images, sample.videos))
    to_edit = F.col("editable") & (F.col("rank") < _by_kind(sample.edited_images, sample.edited_videos))
    # Dealt out in turn, since an edited file costs a hundred times as much as the others.
    dealt = engine_of(listing.sparkSession).deal(chosen.withColumn("to_edit", to_edit), 2 * slots, "rank")
    return dealt.sortWithinPartitions("container", "position")


def _by_kind(images: int, videos: int) -> Column:
    return F.when(F.col("kind") == "image", images).otherwise(videos)


def _with_kind(row: Mapping[str, Any]) -> Mapping[str, Any]:
    from mediaprint.media.sniff import HEAD_BYTES, sniff

    try:
        with Content(row).open() as file:
            return {**row, "kind": sniff(file.read(HEAD_BYTES))}
    except StoreError:
        return {**row, "kind": "image"}  # so that its trial reports the cause


def run_trials(drawn: DataFrame, models: Models, sample: Sample) -> DataFrame:
    """A row per file and model, or one with the file's `error`."""

    def trials(rows: Iterator[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
        from mediaprint.pipelines.evaluate.trial import trial

        files = list(rows)
        to_edit = {row["path"] for row in files if row["to_edit"]}
        for row, results in each_media(files, partial(trial, list(models.values()), sample, to_edit)):
            found = [{"error": str(results)}] if isinstance(results, MediaprintError) else results
            yield from ({"path": row["path"], "rank": row["rank"], **result} for result in found)

    return map_rows(drawn, trials, TRIAL)


def distinct_contents(trials: DataFrame) -> DataFrame:
    """Files with equal bytes count once."""
    place = F.row_number().over(Window.partitionBy("model", "media_id").orderBy("rank"))
    return trials.where("error IS NULL").withColumn("place", place).where("place = 1")


def pair_counts(trials: DataFrame, models: Models) -> DataFrame:
    """How many pairs lie at each distance, per model and edit. Its size does not depend on the number of files."""
    group = F.floor(F.col("rank") / _by_kind(GROUP_FILES["image"], GROUP_FILES["video"]))
    coded = trials.where("fingerprint IS NOT NULL").select("model", "kind", group.alias("group"), "rank", "fingerprint")
    keys = ["model", "kind", "group"]
    engine = engine_of(trials.sparkSession)
    grouped = engine.in_order(coded, 4 * engine.slots, F.xxhash64(*keys), ["rank"])

    def count_unrelated(rows: Iterator[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
        from mediaprint.pipelines.evaluate.unrelated import unrelated_counts

        for (model, kind, _), files in groupby(rows, itemgetter(*keys)):
            counts = unrelated_counts(models[model], [pickle.loads(file["fingerprint"]) for file in files])
            yield from (
                {"model": model, "kind": kind, **key._asdict(), "pairs": pairs} for key, pairs in counts.items()
            )

    edited = trials.select("model", "kind", F.inline("outcomes"), F.lit(1).alias("pairs"))
    both = map_rows(grouped, count_unrelated, COUNT).unionByName(edited)
    return both.groupBy(*both.columns[:-1]).agg(F.sum("pairs").alias("pairs"))
