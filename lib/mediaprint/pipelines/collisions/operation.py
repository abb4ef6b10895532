"""`collisions`: how a model's codewords collide in a lake today, and how they will in a larger one."""

import math

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.rows import Row, frame_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.collections import require_collections
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.run import Run, start_run
from mediaprint.lake.schemas import TABLES
from mediaprint.lake.tables.collisions import DETAILS, SCOPE, STATISTICS
from mediaprint.lake.tables.index import QUERY_COLLECTION
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.models.model import Model
from mediaprint.pipelines.collisions import counts, figures
from mediaprint.pipelines.collisions.counts import Corpus
from mediaprint.pipelines.collisions.figures import Amount, Chances
from mediaprint.pipelines.contents import fingerprints_of
from mediaprint.projection.code_quality import Distances

CURVE_STEPS = 8
CODEWORDS_IN_MEMORY = 2_000_000
HEADLINE = ("codewords", "mean_collisions", "mean_per_occurrence", "between_file_pairs", "slope", "uniform_slope")
FORECAST = ("forecast_mean_per_occurrence", "forecast_between_file_pairs", "forecast_candidates_per_lookup")


def collisions(
    spark: SparkSession,
    lake: Location,
    *,
    model: str = DEFAULT_MODEL,
    collection: str | None = None,
    probe: str | None = None,
    against: str | None = None,
    forecast_hours: float | None = None,
    forecast_images: float | None = None,
    show: str | None = None,
) -> DataFrame:
    """Measure and store a model's collisions in the whole lake, one collection, or `probe` and `against` together.

    Returns the growth curve when there is a probe, and otherwise one row of statistics. `show` asks for another part:
    statistics, curve, buckets, hottest or bits. Files with equal bytes count once.
    """
    show = show or ("curve" if probe else "statistics")
    scope = {"collection": collection, "probe": probe, "against": against}
    _check(show, (forecast_hours, forecast_images), **scope)
    store = Lake(spark, lake)
    chosen = store.model(model)
    require_collections(store, scope.values())
    with start_run(store, "collisions", model=chosen.name, **scope) as run:
        row: Row = {"run_id": run.log.id, "model": chosen.name, **scope, "bits": chosen.bits, "radius": chosen.radius}
        corpus = _corpus(run, chosen, collection, probe, against)
        steps = _amounts(corpus, chosen, probe, against)
        scale = figures.forecast_scale(sum(steps, Amount()), forecast_hours, forecast_images)
        row |= _measure(run, corpus, chosen, steps, scale)
        store.append("collision_runs", frame_of(spark, [row], TABLES["collision_runs"]))
        run.log.summary = {"model": chosen.name} | {name: row[name] for name in HEADLINE + FORECAST if name in row}
    if show == "statistics":
        return frame_of(spark, [row], f"{SCOPE}, {STATISTICS}")
    return frame_of(
        spark, (part | {"model": chosen.name} for part in row[f"{show}_rows"]), f"{DETAILS[show]}, model STRING"
    )


def listed(statistics: DataFrame) -> DataFrame:
    """The one wide row of statistics as a name and a value per row, for reading."""
    values = statistics.collect()[0].asDict().items()
    rows = ({"statistic": name, "value": _text(value)} for name, value in values if value is not None)
    return frame_of(statistics.sparkSession, rows, "statistic STRING, value STRING")


def _text(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _check(
    show: str, sizes: tuple[float | None, ...], collection: str | None, probe: str | None, against: str | None
) -> None:
    if show not in ("statistics", *DETAILS):
        raise MediaprintError(f"There is no part {show!r} to show: choose from statistics, {', '.join(DETAILS)}.")
    if (probe or against or show == "curve") and (not probe or not against or probe == against or collection):
        raise MediaprintError("The growth curve takes two different collections, probe and against, and no other.")
    given = [size for size in sizes if size is not None]
    if len(given) > 1 or not all(0 < size < math.inf for size in given):
        raise MediaprintError("A forecast is for one size over 0, in hours or in images.")


def _corpus(run: Run, model: Model, collection: str | None, probe: str | None, against: str | None) -> Corpus:
    """The probe is step 0, even where `against` has the same bytes. The rest fall into steps by their hash."""
    name, named = F.col("collection"), [each for each in (collection, probe, against) if each]
    files = run.lake.read("files").where(name.isin(named) if named else name != QUERY_COLLECTION)
    later = 1 + F.pmod(F.xxhash64("media_id"), CURVE_STEPS).cast("int")
    step = F.when(name == probe, 0).otherwise(later) if probe else F.lit(0)
    contents = files.groupBy("media_id").agg(F.min("path").alias("path"), F.min(step).alias("step"))
    prints = fingerprints_of(run, model).where(F.size("variant") > 0)
    plain = F.size("variant") - F.size(F.array_remove("variant", F.lit(0).cast("smallint")))
    seconds = F.coalesce("duration_s", F.try_element_at("time_s", F.lit(-1)))
    sizes = prints.select("media_id", "kind", plain.cast("bigint").alias("codewords"), seconds.alias("seconds"))
    with run.log.phase("size", "Sizing the corpus"):
        return Corpus(prints, run.scratch.materialise(contents.join(sizes, "media_id")))


def _amounts(corpus: Corpus, model: Model, probe: str | None, against: str | None) -> list[Amount]:
    sums = corpus.members.groupBy("step").agg(
        F.count("*"),
        F.expr("sum(IF(kind = 'video', seconds, 0)) / 3600"),
        F.expr("count_if(kind = 'image')"),
        F.sum("codewords"),
        F.expr("sum(codewords * (codewords - 1) div 2)"),
    )
    found = {step: Amount(*values) for step, *values in sums.collect()}
    if 0 not in found or (probe and len(found) == 1):
        where = f" in {probe!r}" if probe and 0 not in found else f" in {against!r} beyond the probe's" if probe else ""
        raise MediaprintError(f"There are no codewords of {model.name}{where}: run `index --model {model.name}` first.")
    return [found.get(step, Amount()) for step in range(1 + CURVE_STEPS if probe else 1)]


def _measure(run: Run, corpus: Corpus, model: Model, steps: list[Amount], scale: float | None) -> Row:
    amount, points = sum(steps, Amount()), len(steps) if len(steps) > 1 else 0
    with run.log.phase("count", f"Counting {amount.codewords:,} codewords"):
        keep = run.scratch.stage if amount.codewords > CODEWORDS_IN_MEMORY else run.scratch.materialise
        repeated = keep(counts.repeated_codewords(corpus, amount.codewords, points))
        totals = counts.bucket_totals(repeated, points)
    with run.log.phase("hottest", "Finding the hottest codewords"):
        hottest = counts.hottest_codewords(corpus, repeated)
    with run.log.phase("sample", "Comparing a sample"):
        codes, files = counts.sampled_codewords(corpus, amount.codewords)
        distances = Distances.between_files(codes, files, model.bits)
    counted = figures.counted_figures(totals, amount, model.bits)
    chances = Chances.of(distances, model.radius, counted, sum(row["shared"] for row in totals), amount)
    return {
        **vars(amount),
        **counted,
        **figures.bit_figures(codes, model.bits),
        **figures.near_figures(chances, distances, amount),
        **(figures.growth_figures(totals, steps, model.bits) if points else {}),
        **(figures.forecast_figures(chances, counted, amount, scale) if scale else {}),
        "buckets_rows": figures.bucket_sizes(totals, amount),
        "hottest_rows": hottest,
    }
