"""Keeping the `local_codes` table current. Codes are made from the stored thumbnails, so no source is read."""

import logging
import math
from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.frames import among
from mediaprint.engine.isolation import isolated_map
from mediaprint.engine.rows import map_rows
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Lake
from mediaprint.lake.run import Run
from mediaprint.lake.schemas import TABLES
from mediaprint.lake.tables.index import LISTED
from mediaprint.models.catalog import LOCAL_MODEL, builtin_model
from mediaprint.models.model import Model
from mediaprint.pipelines.contents import fingerprints_of
from mediaprint.pipelines.settings import TIMEOUT_S

log = logging.getLogger(__name__)
CONTENTS_PER_SLOT = 20_000  # between two commits: about a minute
CONTENTS_PER_TASK = 200  # fewer are not worth a second decoding process


def local_model(lake: Lake, name: str = LOCAL_MODEL) -> Model:
    """The built-in one, one of the lake's, or a model file."""
    model = builtin_model(name) if name == LOCAL_MODEL else lake.model(name, pin=True)
    if not model.features.cell_bits:
        raise MediaprintError(f"The model {name} makes no local codes: train one with --features local.")
    return model


def local_codes_of(lake: Lake, model: Model) -> DataFrame:
    return lake.read("local_codes").where(F.col("model") == model.name).drop("model")


def index_local_codes(run: Run, whole: Model, collection: str, name: str = LOCAL_MODEL) -> None:
    """For `index`, so that the first search need not wait for them."""
    if not run.lake.keeps_thumbnails():
        log.warning("Local codes are made from thumbnails, and this lake keeps none.")
        return
    ids = run.lake.read("files").where(LISTED).where(F.col("collection") == collection).select("media_id")
    complete_local_codes(run, local_model(run.lake, name), fingerprints_of(run, whole), ids)


def complete_local_codes(run: Run, model: Model, prints: DataFrame, ids: DataFrame) -> None:
    """Make those that the contents with these `ids` lack. A run that is stopped keeps the batches it finished."""
    lake = run.lake
    coded = prints.where("size(variant) > 0")
    lacking = coded.select("media_id").join(ids.hint("merge"), "media_id", "semi")
    lacking = lacking.join(local_codes_of(lake, model).select("media_id").hint("merge"), "media_id", "anti")
    if not (count := lacking.count()):
        return
    lacking = among(coded, run.scratch.materialise(lacking), count).select("media_id", "kind", "thumbnail")
    batches, done, bare = math.ceil(count / (CONTENTS_PER_SLOT * lake.engine.slots)), 0, 0
    for batch in range(batches):
        with run.log.phase("local_codes", f"Making local codes, once: {done:,} of {count:,} files"):
            some = run.scratch.materialise(
                lacking.where(F.pmod(F.xxhash64("media_id", F.lit(1)), F.lit(batches)) == batch)
            )
            size, usable = some.agg(F.count("*"), F.count("thumbnail")).collect()[0]
            if usable:
                lake.append("local_codes", _coded(run, model, some.where("thumbnail IS NOT NULL"), usable))
            done, bare = done + size, bare + size - usable
    if bare:
        log.warning("%d references were indexed without thumbnails, so no partial copy of them can be found.", bare)


def _coded(run: Run, model: Model, thumbnails: DataFrame, count: int) -> DataFrame:
    engine = run.lake.engine
    shared = engine.share(model)

    def code(rows: Iterator[Mapping[str, Any]]) -> Iterator[Mapping[str, Any]]:
        from mediaprint.pipelines.local_codes.describing import stored_pictures

        for _, pictures in isolated_map(partial(stored_pictures, shared.value), rows, 10 * TIMEOUT_S):
            if isinstance(pictures, list):  # one that failed is tried again by the next run
                yield from pictures

    tasks = min(engine.slots, math.ceil(count / CONTENTS_PER_TASK))
    rows = map_rows(engine.spread(thumbnails, tasks, "media_id"), code, TABLES["local_codes"])
    return rows.withColumn("model", F.lit(model.name))
