"""Reading the videos of a lake from version 0.1 once more, for the keyframes that partial matches need."""

import logging
import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.rows import map_rows
from mediaprint.lake.run import Run
from mediaprint.models.model import Model
from mediaprint.pipelines.reading import each_media
from mediaprint.sources.content import LOCATION
from mediaprint.storage.store import find, write_bytes

log = logging.getLogger(__name__)
DONE = "keyframes.done"  # spares every later run a scan of the thumbnails
BATCH_S = 20 * 3600  # of video between two commits
_KEYS, _KEY_TYPES = ["media_id", "model"], "media_id STRING, model STRING"


@contextmanager
def completing_keyframes(run: Run) -> Iterator[None]:
    """Around indexing, which may find where videos have moved. Those still out of reach wait for the next run."""
    lake, done = run.lake, f"{run.lake.path}/{DONE}"
    is_done = find(done)
    is_new = not is_done and not lake.has_rows("fingerprints")
    yield
    if not is_done and lake.keeps_thumbnails() and (is_new or not _read_again(run)):
        write_bytes(done, b"")


def _read_again(run: Run) -> int:
    """Returns how many videos still have no keyframes."""
    lake = run.lake
    files = lake.read("files").select("media_id", *LOCATION)
    videos = lake.read("fingerprints").where("kind = 'video' AND thumbnail IS NOT NULL")
    lacking = map_rows(videos.select(*_KEYS, "duration_s", "thumbnail"), _lacking, f"{_KEY_TYPES}, duration_s DOUBLE")
    lacking = run.scratch.materialise(lacking.join(files, "media_id", "semi"))
    count, seconds = lacking.agg(F.count("*"), F.sum("duration_s")).collect()[0]
    if not count:
        return 0
    log.warning("%d videos need one more reading before their crops and insets can be found. Reading them.", count)
    batches, renewed = max(1, math.ceil((seconds or 0) / BATCH_S)), 0
    with run.log.phase("keyframes", f"Reading {count:,} videos again"):
        for batch in range(batches):
            some = lacking.where(F.pmod(F.xxhash64("media_id"), F.lit(batches)) == batch)
            renewed += _renew(run, some.join(files, "media_id").withColumn("indexed_id", F.col("media_id")))
    run.log.summary["read_again"] = renewed
    if renewed < count:
        log.warning("%d of them could not be read where they were. They match as whole frames only.", count - renewed)
    return count - renewed


def _lacking(rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    from mediaprint.media.keyframes import Keyframes

    return (row for row in rows if not Keyframes(row["thumbnail"]))


def _renew(run: Run, files: DataFrame) -> int:
    lake, engine = run.lake, run.lake.engine
    models = engine.share({name: lake.model(name) for name in lake.model_names()})

    def read(rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        for row, thumbnail in each_media(rows, partial(_thumbnail, models.value)):
            if isinstance(thumbnail, bytes):
                yield row | {"thumbnail": thumbnail}

    thumbnails = map_rows(engine.spread(files, 4 * engine.slots), read, f"{_KEY_TYPES}, thumbnail BINARY")
    thumbnails = run.scratch.materialise(thumbnails.dropDuplicates(_KEYS))
    if count := thumbnails.count():
        lake.upsert("fingerprints", lake.read("fingerprints").drop("thumbnail").join(thumbnails, _KEYS), _KEYS)
    return count


def _thumbnail(models: Mapping[str, Model], media: Any, row: Mapping[str, Any]) -> bytes | None:
    return models[row["model"]].fingerprint(media).thumbnail if row["media_id"] == row["indexed_id"] else None
