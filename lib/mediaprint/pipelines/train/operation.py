"""`train`: fit a model to the user's media, and store it in the lake."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pyarrow as pa
from more_itertools import chunked
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features
from mediaprint.features.registry import features_named
from mediaprint.features.training import training_set_of
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.run import Run, start_run
from mediaprint.models.model import Model
from mediaprint.models.trained import checked_radius, trained_model
from mediaprint.pipelines.index.balancing import balanced, cost_bytes
from mediaprint.pipelines.reading import each_media
from mediaprint.pipelines.train.summaries import summarise
from mediaprint.projection.keyed import key_seed
from mediaprint.projection.recipe import Recipe
from mediaprint.projection.training_set import TrainingSet
from mediaprint.sources.layout import Layout
from mediaprint.sources.listing import list_sources
from mediaprint.sources.roots import Sources, as_list
from mediaprint.storage.store import canonical, write_bytes

# The method and code length of each built-in model.
USUAL = {"gradient": ("robust", 256), "moments": ("svd", 64), "local": ("robust", 128)}
FILES_AT_ONCE = 8  # a long video comes back as a full summary, of up to 75 MB


def train(
    spark: SparkSession,
    sources: Sources | None,
    lake: Location,
    *,
    name: str,
    features: str = "gradient",
    method: str | None = None,
    bits: int | None = None,
    key: str = "",
    threshold: float = 0.2,
    smoothing: float | None = None,
    leading_bits: Sequence[int] = (),
    radius: int | None = None,
    parameters: Mapping[str, Any] | None = None,
    save: Location | None = None,
    layout: Layout | None = None,
) -> DataFrame:
    """Fit a model in one pass over the sources, store it under `name`, and return a one-row summary.

    Features that are bits already (tensor, pdq) need no sources. `save` also writes the model to that .npz file.
    """
    if save and not str(save).endswith(".npz"):
        raise MediaprintError(f"A model file's name ends in .npz, and {save} does not.")
    chosen = _features(features, dict(parameters or {}), key)
    recipe = None
    if features in USUAL:
        usual_method, usual_bits = USUAL[features]
        length = usual_bits if bits is None else bits
        recipe = Recipe(method or usual_method, length, key, threshold, smoothing, tuple(leading_bits))
        checked_radius(radius, length)
    elif method or smoothing or leading_bits or bits not in (None, chosen.bits):  # type: ignore[attr-defined]
        raise MediaprintError(f"{features} features are bits already: they take parameters, but no method or length.")
    if recipe and not as_list(sources):
        raise MediaprintError(f"Name the media to train the {features} features on.")
    store = Lake(spark, lake, create=True)
    store.check_model_name(name)
    _check_same_recipe(store, name, chosen, recipe)
    with start_run(store, "train", name=name, features=features, sources=as_list(sources)) as run:
        if recipe:
            model = _fitted(run, list_sources(spark, as_list(sources), layout), name, chosen, recipe, radius)
        else:
            model = _unfitted(name, chosen, radius)
        store.save_model(model)
        if save:
            write_bytes(canonical(save), model.to_bytes())
        described = {"model": name, "model_id": model.id, "features": features, "bits": model.bits}
        run.log.summary = {**described, "radius": model.radius, **run.log.summary}
    return run.summary_frame()


def _features(name: str, parameters: dict[str, Any], key: str) -> Features:
    if name == "vector":
        raise MediaprintError("Vectors come from a table's column: train on them with mediaprint.train_vectors.")
    if key and name not in USUAL:
        parameters.setdefault("key", int(key) if key.isdecimal() else key_seed(key) % 2**63)
    return features_named(name, **parameters)


def _check_same_recipe(lake: Lake, name: str, features: Features, recipe: Recipe | None) -> None:
    """Repeating a training is harmless. One that cannot give the stored model is refused before the work."""
    if recipe and name in lake.model_names():
        stored = lake.model(name)
        if (stored.features, stored.bits, stored.training.get("method")) != (features, recipe.bits, recipe.method):
            raise MediaprintError(f"{lake.path} already has a different model named {name!r}: choose another name.")


def _unfitted(name: str, features: Any, radius: int | None) -> Model:
    chosen = features.radius if radius is None else checked_radius(radius, features.bits)
    return Model(name, features, features.bits, chosen)


def _fitted(run: Run, listing: DataFrame, name: str, features: Features, recipe: Recipe, radius: int | None) -> Model:
    found = _training_set(run, listing, features, with_edits=recipe.method == "robust")
    if not found.files:
        cause = f" The first of {found.skipped} skipped: {found.first_skipped}." if found.skipped else ""
        raise MediaprintError(f"Too little training data: the sources hold no file that {features.name} reads.{cause}")
    with run.log.phase("solve", "Choosing the projections"):
        model = trained_model(name, features, recipe, found.contents, found.changes, radius)
    run.log.summary = {"method": recipe.method, "files": found.files, "vectors": found.contents.count}
    run.log.summary |= {"skipped": found.skipped} | ({"first_skipped": found.first_skipped} if found.skipped else {})
    return replace(model, training={**model.training, "files": found.files})


def _training_set(run: Run, listing: DataFrame, features: Features, with_edits: bool) -> TrainingSet:
    with run.log.phase("list", "Listing the sources"):
        listing = run.scratch.materialise(listing)
        files, cost = listing.agg(F.count("*"), F.sum(cost_bytes())).collect()[0]
    with run.log.phase("summarise", "Reading the training media"):
        return summarise(balanced(listing, files, cost or 0), partial(_parts, features, with_edits))


def _parts(features: Features, with_edits: bool, batches: Iterable[pa.RecordBatch]) -> Iterator[TrainingSet]:
    rows = (row for batch in batches for row in batch.to_pylist())
    for group in chunked(rows, FILES_AT_ONCE):
        for row, part in each_media(group, partial(training_set_of, features, with_edits)):
            if isinstance(part, MediaprintError):
                part = TrainingSet(skipped=1, first_skipped=f"{row['path']}: {part}")
            yield part
