"""`report`: a lake's latest results as one HTML page."""

from collections.abc import Sequence
from typing import Any

from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.frames import checkpointed
from mediaprint.engine.rows import frame_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.tables.evaluation import EVALUATION_COLUMNS
from mediaprint.pipelines.settings import DEFAULT_SAMPLE, LARGEST_SAMPLE, REPORT_SECTIONS
from mediaprint.pipelines.verdicts.obeying import obeyed_matches, obeyed_plan
from mediaprint.report.gallery import Gallery, Shown
from mediaprint.report.page import check_page_path, write_page
from mediaprint.report.pictures import fetch_pictures
from mediaprint.report.samples import dedup_sample, match_sample, overview, rows_of
from mediaprint.sources.roots import as_list
from mediaprint.storage.store import canonical

COLLISION_RUNS = 8
RESULTS = (("dedup", "decisions", obeyed_plan), ("match", "matches", obeyed_matches))


def write_report(
    spark: SparkSession,
    lake: Location,
    path: Location,
    sections: str | Sequence[str] | None = None,
    *,
    sample: int = DEFAULT_SAMPLE,
    pictures: bool | None = None,
    where: str | None = None,
) -> DataFrame:
    """Write the page, and return one row with its path and size. `sample` is how many groups and matches it shows.

    `where` is a SQL condition on the columns of `decisions` or of `matches`.
    Unless `pictures` is True, a lake that stores no thumbnails gets none, and nor does a file that matched a hash list.
    """
    sections = as_list(sections) or REPORT_SECTIONS
    _check(path, sections, sample)
    store, gallery = Lake(spark, lake), Gallery()
    runs = _latest_runs(store, sections)
    content: dict[str, Any] = {"lake": store.path, "runs": runs, "overview": overview(store, "match" in runs)}
    results = {name: obeyed(store, store.view(name)) for command, name, obeyed in RESULTS if command in runs}
    passing = _passing(results, where) if where else results
    content |= {"where": where, "unfiltered": sorted(results.keys() - passing.keys())}
    if "decisions" in passing:
        content["dedup"] = dedup_sample(results["decisions"], passing["decisions"] if where else None, gallery, sample)
    if "matches" in passing:
        content["match"] = match_sample(passing["matches"], gallery, sample)
    if "collisions" in runs:
        content |= {"collisions": _collisions(store), "sweep": _sweep(store)}
    if "evaluate" in runs:
        content["evaluation"] = _evaluation([store.view(table) for table in EVALUATION_COLUMNS])
    files = gallery.media
    _withhold_pictures(store, files, pictures)
    fetch_pictures(store, files)
    size = write_page(path, content | {"folder": gallery.shorten_paths()})
    return frame_of(spark, [{"path": canonical(path), "bytes": size}], "path STRING, bytes BIGINT")


def evaluation_report(evaluation: Sequence[DataFrame], path: Location) -> None:
    """A page for the result of `evaluation_tables`, which needs no lake."""
    check_page_path(path)
    write_page(path, {"runs": {}, "evaluation": _evaluation(evaluation)})


def _check(path: Location, sections: Sequence[str], sample: int) -> None:
    check_page_path(path)
    if unknown := sorted(set(sections) - set(REPORT_SECTIONS)):
        raise MediaprintError(f"A report has no section {unknown[0]!r}: choose from {', '.join(REPORT_SECTIONS)}.")
    if not 1 <= sample <= LARGEST_SAMPLE:
        raise MediaprintError(f"A report's sample is from 1 to {LARGEST_SAMPLE}; `sql` and --output give every row.")


def _latest_runs(lake: Lake, commands: Sequence[str]) -> dict[str, str]:
    finished = lake.view("runs").where((F.col("status") == "ok") & F.col("command").isin(*commands))
    return dict(finished.groupBy("command").agg(F.max("run_id")).collect())


def _passing(results: dict[str, DataFrame], where: str) -> dict[str, DataFrame]:
    """The rows that meet the condition, of each result that has its columns."""
    passing, causes = {}, []
    for name, rows in results.items():
        try:
            passing[name] = checkpointed(rows.where(where))
        except PySparkException as error:
            causes.append(f"On {name}: {str(error).splitlines()[0]}")
    if not passing:
        cause = " ".join(causes) or "The report has neither."
        raise MediaprintError(f"The filter must be a SQL condition on `decisions` or `matches`. {cause}")
    return passing


def _withhold_pictures(lake: Lake, files: list[Shown], wanted: bool | None) -> None:
    if wanted or not files:
        return
    if wanted is None and lake.keeps_thumbnails():
        # Hash lists are mostly of pictures that must not be copied or seen.
        is_shown = F.col("query_media_id").isin([file.media_id for file in files])
        matches = lake.read("matches").where(is_shown & F.col("reference_media_id").isNull())
        listed = {row[0] for row in matches.select("query_media_id").distinct().collect()}
        files = [file for file in files if file.media_id in listed]
    for file in files:
        file.withhold()


def _evaluation(tables: Sequence[DataFrame]) -> Any:
    from mediaprint.report.evaluation_section import evaluation_section

    return evaluation_section(*map(rows_of, tables))


def _sweep(lake: Lake) -> Any:
    from mediaprint.report.collision_section import sweep_section

    return sweep_section(lake.view("collision_sweep").toPandas()) if lake.has_rows("collision_sweeps") else None


def _collisions(lake: Lake) -> Any:
    from mediaprint.report.collision_section import collision_section

    latest = rows_of(lake.view("collisions").orderBy(F.desc("run_id")).limit(COLLISION_RUNS))
    if not latest:
        return None
    is_shown = F.col("run_id").isin([row["run_id"] for row in latest])
    curves, buckets = (lake.view(f"collision_{name}").where(is_shown).toPandas() for name in ("curve", "buckets"))
    bits = lake.view("collision_bits").where(F.col("run_id") == latest[0]["run_id"]).toPandas()
    return collision_section(latest, curves, buckets, bits, [lake.model(row["model"]) for row in latest])
