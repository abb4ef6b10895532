"""`collisions`: how a model's codewords collide in a lake today, and how they will in a larger one."""

from collections.abc import Iterable

from more_itertools import always_iterable
from pyspark.sql import DataFrame, SparkSession

from mediaprint.engine.rows import frame_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.collections import require_collections
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.run import Run, start_run
from mediaprint.lake.schemas import TABLES
from mediaprint.lake.tables.collisions import DETAILS, SCOPE, STATISTICS
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.models.model import Model
from mediaprint.pipelines.collisions.equal_codes import lookup_codewords
from mediaprint.pipelines.collisions.forecast_size import ForecastSize
from mediaprint.pipelines.collisions.measuring import Scope, measure
from mediaprint.pipelines.collisions.sweep.operation import run_sweep
from mediaprint.pipelines.collisions.sweep.settings import DEFAULT_RECALL, Sweep

HEADLINE = (
    *("model", "known_copies", "codewords", "mean_collisions", "mean_per_occurrence", "between_file_pairs"),
    *("slope", "uniform_slope", "forecast_mean_per_occurrence", "forecast_between_file_pairs"),
    *(f"forecast_candidates_per_lookup{end}" for end in ("", "_low", "_high")),
)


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
    forecast_times: float | None = None,
    keep_copies: bool = False,
    show: str | None = None,
    lookup: bool = False,
    sweep: bool = False,
    features: str | None = None,
    method: str | Iterable[str] = (),
    bits: int | Iterable[int] = (),
    recall: float = DEFAULT_RECALL,
    sample: int | None = None,
    name: str | None = None,
) -> DataFrame:
    """Measure and store a model's collisions in the whole lake, one collection, or `probe` and `against` together.

    Returns the growth curve when there is a probe, and otherwise one row of statistics. `show` asks for another part:
    statistics, curve, buckets, hottest or bits. Copies count once; with `keep_copies`, only equal bytes do.

    `sweep`, or any keyword after it, tries each `method` at each number of `bits` on a sample. It returns a row per
    model, at the least radius that reaches `recall` or with `show="radii"` at each. `name` stores the best one.
    """
    scope, size = Scope(collection, probe, against), ForecastSize(forecast_hours, forecast_images, forecast_times)
    asked = Sweep(features, tuple(always_iterable(method)), tuple(always_iterable(bits)), recall, sample, name)
    sweep = sweep or asked != Sweep()
    if lookup:
        if sweep or collection or show or size != ForecastSize():
            raise MediaprintError("A lookup takes only a model and two collections, probe and against.")
        return lookup_codewords(spark, lake, model=model, probe=probe or "", against=against or "")
    show = _part(show, scope, sweep)
    store = Lake(spark, lake)
    chosen = store.model(model)
    require_collections(store, scope)
    settings = {"model": chosen.name, **scope._asdict(), "keep_copies": keep_copies, "forecast": vars(size)}
    with start_run(store, "collisions", **settings, sweep=vars(asked) if sweep else None) as run:
        if not sweep:
            return _measured(run, chosen, scope, size, keep_copies, show)
        rows = run_sweep(run, chosen, asked, size, collection, keep_copies)
        return rows if show == "radii" else rows.where("chosen")


def _measured(run: Run, model: Model, scope: Scope, size: ForecastSize, keep_copies: bool, show: str) -> DataFrame:
    spark = run.lake.spark
    row = {"run_id": run.log.id, "model": model.name, **scope._asdict(), "bits": model.bits, "radius": model.radius}
    row |= (figures := measure(run, model, scope, size, keep_copies))
    run.lake.append("collision_runs", frame_of(spark, [row], TABLES["collision_runs"]))
    run.log.summary = {name: row[name] for name in HEADLINE if name in row}
    if show == "statistics":
        return frame_of(spark, [row], f"{SCOPE}, {STATISTICS}")
    parts = (part | {"model": model.name} for part in figures[f"{show}_rows"])
    return frame_of(spark, parts, f"{DETAILS[show]}, model STRING")


def listed(statistics: DataFrame) -> DataFrame:
    """The one wide row of statistics as a name and a value per row, for reading."""
    values = statistics.collect()[0].asDict().items()
    rows = ({"statistic": name, "value": _text(value)} for name, value in values if value is not None)
    return frame_of(statistics.sparkSession, rows, "statistic STRING, value STRING")


def _text(value: object) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)


def _part(show: str | None, scope: Scope, sweep: bool) -> str:
    collection, probe, against = scope
    parts = ("choices", "radii") if sweep else ("statistics", *DETAILS)
    show = show or ("curve" if probe and not sweep else parts[0])
    if show not in parts:
        raise MediaprintError(f"There is no part {show!r} to show: choose from {', '.join(parts)}.")
    if sweep and (probe or against):
        raise MediaprintError("A sweep draws its sample from the whole lake or one collection, and takes no probe.")
    if (probe or against or show == "curve") and (not probe or not against or probe == against or collection):
        raise MediaprintError("The growth curve takes two different collections, probe and against, and no other.")
    return show
