"""`evaluate`: how models fare on the user's own media, under edits and among unrelated files."""

import logging
from collections.abc import Sequence
from dataclasses import asdict, replace
from typing import Any, NamedTuple

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.frames import checkpointed
from mediaprint.engine.rows import frame_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.run import start_run
from mediaprint.lake.tables.evaluation import EVALUATION_COLUMNS
from mediaprint.models.catalog import ALIASES, DEFAULT_MODEL, load_model
from mediaprint.models.model import Model
from mediaprint.pipelines.evaluate.sample import Sample
from mediaprint.pipelines.evaluate.tables import Figures, Scores
from mediaprint.pipelines.evaluate.trials import Models, distinct_contents, drawn_sample, pair_counts, run_trials
from mediaprint.sources.layout import Layout
from mediaprint.sources.listing import list_sources
from mediaprint.sources.roots import Sources, as_list

log = logging.getLogger(__name__)
ModelChoice = str | Model | Sequence[str | Model]


class Evaluation(NamedTuple):
    summary: DataFrame  # a row per model and kind of media
    edits: DataFrame  # and per edit
    thresholds: DataFrame  # and per threshold


def evaluate(spark: SparkSession, sources: Sources, *, table: str = "edits", **settings: Any) -> DataFrame:
    """One of the `evaluation_tables`, whose settings it takes: by default, recall per model and edit."""
    if table not in Evaluation._fields:
        raise MediaprintError(f"The table is one of {', '.join(Evaluation._fields)}, not {table!r}.")
    return getattr(evaluation_tables(spark, sources, **settings), table)


def evaluation_tables(
    spark: SparkSession,
    sources: Sources,
    *,
    model: ModelChoice = DEFAULT_MODEL,
    lake: Location | None = None,
    unrelated: Sources = (),
    sample: Sample | None = None,
    precision: float = 0.99,
    corpus_size: int = 1_000_000,
    layout: Layout | None = None,
) -> Evaluation:
    """Edit a sample of the sources, and measure each model on it. A lake supplies models and stores the tables.

    Files from `unrelated` are never edited: they only add to the pairs that should not match.
    """
    if not 0 < precision <= 1 or corpus_size < 1:
        raise MediaprintError("The precision must be above 0 and at most 1, and the corpus size at least 1.")
    sample, listing = sample or Sample(), _listing(spark, sources, unrelated, layout)
    if lake is None:
        return _measure(listing, _models(model, None), sample, precision, corpus_size)
    store = Lake(spark, lake, create=True)
    models = _models(model, store)
    with start_run(store, "evaluate", sources=as_list(sources), model=list(models), **asdict(sample)) as run:
        evaluation = _measure(listing, models, sample, precision, corpus_size)
        for table, rows in zip(EVALUATION_COLUMNS, evaluation, strict=True):
            store.replace(table, run.labelled(rows).coalesce(1))
        run.log.summary["models"] = len(models)
    return evaluation


def _listing(spark: SparkSession, sources: Sources, unrelated: Sources, layout: Layout | None) -> DataFrame:
    listing = list_sources(spark, sources, layout).withColumn("editable", F.lit(True))
    if not as_list(unrelated):
        return listing
    return listing.unionByName(list_sources(spark, unrelated, layout).withColumn("editable", F.lit(False)))


def _models(choice: ModelChoice, lake: Lake | None) -> Models:
    models: Models = {}
    for given in [choice] if isinstance(choice, str | Model) else choice:
        model = given if isinstance(given, Model) else lake.model(given) if lake else _without_lake(given)
        if model.features.cell_bits:
            raise MediaprintError(f"{model.name} makes local codes, and `evaluate` compares models of whole pictures.")
        if models.setdefault(model.name, model).id != model.id:
            raise MediaprintError(
                f"Two different models are named {model.name}: their results could not be told apart."
            )
    if not models:
        raise MediaprintError("Name at least one model.")
    return models


def _without_lake(name: str) -> Model:
    return replace(load_model(name), name=name) if name in ALIASES else load_model(name)


def _measure(listing: DataFrame, models: Models, sample: Sample, precision: float, corpus_size: int) -> Evaluation:
    spark = listing.sparkSession
    kinds = {kind for model in models.values() for kind in model.features.kinds}
    log.info("Editing and fingerprinting the sample", extra={"phase": "edit"})
    trials = checkpointed(run_trials(drawn_sample(listing, sample, kinds), models, sample))
    files = _file_counts(trials, models)
    log.info("Comparing unrelated files", extra={"phase": "compare"})
    counts = pair_counts(distinct_contents(trials), models).toArrow().to_pandas()
    summary, edits, thresholds = [], [], []
    for row in files:
        own = counts[(counts.model == row["model"]) & (counts.kind == row["kind"])]
        scores = Scores(models[row["model"]], own, row["files"], precision, corpus_size)
        summary.append(row | scores.summary())
        edits += [row | edit for edit in scores.edits()]
        thresholds += [row | threshold for threshold in scores.thresholds()]
    tables = zip((summary, edits, thresholds), EVALUATION_COLUMNS.values(), strict=True)
    return Evaluation(*(frame_of(spark, rows, columns) for rows, columns in tables))


def _file_counts(trials: DataFrame, models: Models) -> list[Figures]:
    """A row per model and kind, in the order of the models. What was left out is logged."""
    both = distinct_contents(trials).drop("place").unionByName(trials.where("error IS NOT NULL"))
    totals = both.groupBy("model", "kind").agg(
        F.count("*").alias("files"),
        F.count_if(F.size("outcomes") > 0).alias("edited_files"),
        F.count_if(F.col("fingerprint").isNull()).alias("without_code"),
        (1000 * F.median("seconds")).alias("ms_per_file"),
        F.min(F.concat("path", F.lit(": "), "error")).alias("first_error"),
    )
    rows = [row.asDict() for row in totals.orderBy("kind").collect()]
    measured = [row for name in models for row in rows if row["model"] == name]
    failed = "".join(
        f"{row['files']:,} of the sampled files could not be read, such as {row['first_error']}"
        for row in rows
        if row["model"] is None
    )
    if not measured:
        raise MediaprintError(f"The sources hold no media that {' or '.join(models)} can read. {failed}".strip())
    if failed:
        log.warning("%s", failed)
    for name in models.keys() - {row["model"] for row in measured}:
        log.warning("The sample holds no %s, so %s was not measured.", " or ".join(models[name].features.kinds), name)
    return measured
