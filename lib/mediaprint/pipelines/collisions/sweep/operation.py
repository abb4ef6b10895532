"""`collisions --sweep`: recall beside false candidates, storage and join cost, for every method and code length."""

import logging
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from statistics import fmean

from pyspark.sql import DataFrame

from mediaprint.engine.rows import frame_of
from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features
from mediaprint.features.registry import features_named
from mediaprint.lake.run import Run
from mediaprint.lake.schemas import TABLES
from mediaprint.models.catalog import DEFAULT_MODEL, builtin_model
from mediaprint.models.model import Model
from mediaprint.pipelines.collisions.forecast_size import ForecastSize
from mediaprint.pipelines.collisions.sweep.choices import Choice, Goal, advice, choices_of, recommended
from mediaprint.pipelines.collisions.sweep.fitting import fitted_models
from mediaprint.pipelines.collisions.sweep.population import Population, population_of
from mediaprint.pipelines.collisions.sweep.reading import Studied, read_sample
from mediaprint.pipelines.collisions.sweep.sample import SIZES, without_copies
from mediaprint.pipelines.collisions.sweep.settings import Sweep
from mediaprint.pipelines.collisions.sweep.trial import run_trial
from mediaprint.wording import percent, rounded

log = logging.getLogger(__name__)
HEADLINE = ("model", "bits", "radius", "recall", "false_candidates")


def run_sweep(
    run: Run, model: Model, sweep: Sweep, size: ForecastSize, collection: str | None, keep_copies: bool
) -> DataFrame:
    """Stores and returns a row for each model and radius. `model` is measured too, if it has the same features."""
    features = model.features if sweep.features in (None, model.features.name) else features_named(sweep.features)
    methods, lengths = sweep.recipes(features.name)
    if sweep.name:
        _check_name(run, sweep.name)
    population = population_of(run, features, size, collection, keep_copies)
    with run.log.phase("read", "Reading and editing a sample"):
        studied, hidden = _study(population, features, sweep.sample, methods, keep_copies)
    goal = _goal(population, studied, size, sweep.recall)
    with run.log.phase("try", "Trying each method and length"):
        swept = fitted_models(features, studied.training, methods, lengths)
        models = {each.name: each for each in chain(swept, [model] * (features == model.features))}
        if not models:
            raise MediaprintError("The sample is too small to train any of these models on.")
        trials = (run_trial(each, studied.testing, population.is_video) for each in models.values())
        choices = [choice for trial in trials for choice in choices_of(trial, goal)]
    best = recommended(choices, goal, model.name)
    words = advice(choices, best, goal)
    if sweep.name:
        run.lake.save_model(replace(models[best.model], name=sweep.name, radius=best.radius))
        words += f" It is stored as {sweep.name}: use it with --model {sweep.name}."
    elif best.model != model.name:
        words += " With --name NAME, the sweep stores that model."
    facts = {"features": features.name, "copies_in_sample": hidden, **_facts(population, studied)}
    run.log.summary = facts | {name: getattr(best, name) for name in HEADLINE} | {"model": sweep.name or best.model}
    asked = {"forecast_hours": goal.hours, "forecast_images": goal.images, "wanted_recall": goal.recall}
    return _store(run, choices, best, {"collection": collection, **facts, **asked}, words)


def _study(
    population: Population, features: Features, sample: int | None, methods: tuple[str, ...], keep_copies: bool
) -> tuple[Studied, int]:
    """The sample, and how many copies were taken out of its test part."""
    judge, sizes = builtin_model(DEFAULT_MODEL), SIZES[population.kind]
    whole = read_sample(population.files, features, judge, sizes._replace(sample=sample or sizes.sample), methods)
    testing = whole.testing if keep_copies else without_copies(judge, whole.testing, population.is_video)
    _check_sample(studied := whole._replace(testing=testing))
    return studied, len(whole.testing) - len(testing)


def _goal(population: Population, studied: Studied, size: ForecastSize, recall: float) -> Goal:
    images = 0 if population.is_video else population.size
    scale = size.scale(population.size, population.hours, images) or 1
    if not population.is_video:
        return Goal(scale * images, recall, images=scale * images)
    hours = scale * population.hours
    return Goal(3600 * hours / fmean(item.seconds for item in studied.testing), recall, hours=hours)


def _facts(population: Population, studied: Studied) -> dict[str, object]:
    return {
        "kind": population.kind,
        "known_copies": population.known_copies,
        "tested": len(studied.testing),
        "edited_copies": sum(len(item.copies) for item in studied.testing),
    }


def _check_name(run: Run, name: str) -> None:
    run.lake.check_model_name(name)
    if name in run.lake.model_names():
        raise MediaprintError(f"{run.lake.path} already has a model named {name!r}: choose another name.")


def _check_sample(studied: Studied) -> None:
    if failures := studied.failures:
        log.warning("%d files of the sample could not be read, such as %s.", len(failures), failures[0])
    if len({item.media_id for item in studied.testing}) < 2 or not any(item.copies for item in studied.testing):
        cause = failures[0] if failures else "its files are copies of one another, too small or too short"
        raise MediaprintError(f"The sample leaves too little to test on: {cause}.")


def _store(run: Run, choices: Sequence[Choice], best: Choice, shared: dict[str, object], words: str) -> DataFrame:
    marks = {"recommended": True, "chosen": True, "advice": words}
    rows = (shared | choice._asdict() | (marks if choice is best else {"recommended": False}) for choice in choices)
    frame = frame_of(run.lake.spark, (row | {"run_id": run.log.id} for row in rows), TABLES["collision_sweeps"])
    run.lake.append("collision_sweeps", frame)
    return frame


def tabulated(sweep: DataFrame) -> DataFrame:
    """A sweep's rows for a terminal."""
    rows = (
        {
            "model": row.model + " *" * row.recommended,
            "radius": row.radius,
            "recall": percent(row.recall),
            "false_candidates": "~" * row.extrapolated + rounded(row.false_candidates),
            "interval": f"{rounded(row.false_candidates_low)} to {rounded(row.false_candidates_high)}",
            "storage_gb": rounded(row.storage_gb),
            "join_core_hours": rounded(row.join_core_hours),
        }
        for row in sweep.collect()
    )
    texts = ("recall", "false_candidates", "interval", "storage_gb", "join_core_hours")
    return frame_of(
        sweep.sparkSession, rows, ", ".join(["model STRING, radius INT", *(f"{name} STRING" for name in texts)])
    )
