"""Keeping the `pairs` table current: only contents that are new since the last run are compared."""

import json
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import NamedTuple

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.ddl import column_names
from mediaprint.engine.frames import among, sized, union_of
from mediaprint.lake.run import Run
from mediaprint.lake.tables.dedup import PAIR
from mediaprint.pipelines.contents import Size, fingerprints_among, fingerprints_of, sizes_by, with_codes
from mediaprint.pipelines.dedup.grouping import components
from mediaprint.pipelines.lookup.candidates import candidates
from mediaprint.pipelines.lookup.code_hits import code_rows
from mediaprint.pipelines.lookup.comparing import Comparer
from mediaprint.pipelines.lookup.joins import Lookups, Request, plan_lookups
from mediaprint.pipelines.lookup.neighbours import is_lopsided, within_reach
from mediaprint.pipelines.lookup.probes import probe_codes, stored_codes
from mediaprint.pipelines.lookup.search import Search
from mediaprint.pipelines.lookup.stored_cells import load_cells, save_cells
from mediaprint.pipelines.lookup.verifying import verify

PAIR_COLUMNS = column_names(PAIR)
IDS = ["left_media_id", "right_media_id"]
# Videos that share less than this of both are a pair, but no group: they may only have an intro in common.
GROUPING_COVERAGE = 0.45


def groups_them() -> Column:
    shared = F.coalesce(F.greatest("left_coverage", "right_coverage"), F.lit(1.0))
    return F.col("relation").isNotNull() & (shared >= GROUPING_COVERAGE)


@dataclass(frozen=True)
class Survey:
    """The files of a plan, and which of their contents an earlier run has compared."""

    search: Search
    settings: str  # what stored pairs must have been judged under
    stored: DataFrame
    files: DataFrame
    new: Size
    old: Size

    @property
    def contents(self) -> DataFrame:
        return self.files.where("first AND code_count > 0")

    @property
    def total(self) -> Size:
        return self.new + self.old


class Comparison(NamedTuple):
    files: DataFrame  # with `component`: the least id that their content connects to, or null if it is alone
    pairs: DataFrame
    groups: DataFrame
    crowded: DataFrame  # the `left_media_id`s that reached their budget
    reached: int


def survey_files(run: Run, search: Search, files: DataFrame) -> Survey:
    """`files` are `with_content` and `listed`."""
    settings = json.dumps({"model": search.model.id, **asdict(search.searching), "radius": search.radius})
    stored = run.lake.read("pairs").where(F.col("settings") == settings)
    content = Window.partitionBy("media_id").orderBy("media_id")
    places = {"first": F.row_number().over(content) == 1, "repeated": F.count("*").over(content) > 1}
    files = run.scratch.materialise(files.join(_compared(stored), "media_id", "left").withColumns(places))
    sizes = sizes_by(files.where("first"), F.isnull("budget_reached"))
    total = sizes[True] + sizes[False]
    return Survey(search.narrowed(total, total), settings, stored, files, sizes[True], sizes[False])


def plan_pairs(run: Run, survey: Survey) -> Lookups:
    """The joins that find the pairs of the new contents."""
    search, model, total = survey.search, survey.search.model, survey.total
    if not search.searching.exact:
        search = replace(search, cells=load_cells(run.lake, model, search.radius, total.codes))
    if not survey.new.contents:
        return Lookups(search)
    prints, is_new = fingerprints_of(run, model), F.isnull("budget_reached")
    new = with_codes(fingerprints_among(prints, survey.contents.where(is_new), survey.new.contents, total.contents))
    old_ids, old_size = survey.contents.where(~is_new).select("media_id"), survey.old
    if is_lopsided(search, survey.new, survey.old):
        asking, found = partial(probe_codes, model), partial(stored_codes, model)
        new = run.scratch.materialise(new)
        old, old_size = within_reach(run, search, old_ids, new, [(asking, found), (found, asking)])
    else:
        old = with_codes(among(prints, old_ids, old_size.contents))
    # Each pair of codes meets the same way round as it would from scratch, and so in the same cells.
    lookups = plan_lookups(
        run,
        search,
        Request(new, survey.new, code_rows(new.union(old) if old_size.codes else new), survey.new + old_size),
        Request(old, old_size, code_rows(new), survey.new),
    )
    if lookups.search.cells and not search.cells:
        save_cells(run.lake, model, search.radius, total.codes, lookups.search.cells)
    return lookups


def compare_contents(run: Run, survey: Survey, lookups: Lookups) -> Comparison:
    settled = survey.stored.where("settled")
    pairs = settled.select(PAIR_COLUMNS)
    for side in IDS:
        pairs = among(pairs, survey.contents.select(F.col("media_id").alias(side)), survey.total.contents)
    crowded = survey.contents.where("budget_reached").select("media_id")
    if lookups.joins:
        with run.log.phase("join", f"Comparing the codes of {survey.new.contents:,} new contents"):
            found = run.scratch.materialise(candidates(run, lookups))
        crowded = crowded.union(found.where("budget_reached").select("query_id"))
        pairs = pairs.unionByName(_verified(run, survey, _each_once(found).join(settled.select(IDS), IDS, "anti")))
    crowded = crowded.distinct().select(F.col("media_id").alias("left_media_id"), F.lit(True).alias("crowded"))
    rows = run.scratch.materialise(union_of(pairs, crowded))
    edges, reached = rows.agg(F.count_if(groups_them()), F.count("crowded")).collect()[0]
    groups = run.scratch.materialise(components(rows.where(groups_them()).select(IDS), edges, run.scratch.materialise))
    files = survey.files.join(sized(groups, 2 * edges), "media_id", "left")
    files = files.withColumn("component", F.coalesce("component", F.when(F.col("repeated"), F.col("media_id"))))
    return Comparison(files, rows.where("crowded IS NULL"), groups, rows.where("crowded").select(IDS[0]), reached)


def commit_pairs(run: Run, survey: Survey, compared: Comparison, members: DataFrame, order: list[Column]) -> DataFrame:
    """Write the table, and return the pairs that join a group. `order` ranks the `members` of the groups."""
    pairs = compared.pairs
    if compared.reached:
        pairs = union_of(pairs, _verified(run, survey, _against_leaders(compared, members, order)))
    crowded = sized(compared.crowded.withColumn("reached", F.lit(True)), compared.reached)
    marks = survey.contents.select(F.col("media_id").alias("left_media_id")).join(crowded, "left_media_id", "left")
    marks = marks.select("left_media_id", F.col("reached").isNotNull().alias("budget_reached"))
    with run.log.phase("commit", "Committing"):
        run.lake.replace("pairs", run.labelled(union_of(pairs, marks).withColumn("settings", F.lit(survey.settings))))
    run.log.summary |= {"compared": survey.new.contents, "budget_reached": compared.reached}
    return pairs.where(groups_them())


def _compared(stored: DataFrame) -> DataFrame:
    """The contents that need no new look. One side of an unsettled pair is looked at again."""
    marks = stored.where("right_media_id IS NULL")
    unsettled = stored.where("NOT settled").select("left_media_id")
    compared = marks.join(unsettled.hint("merge"), "left_media_id", "anti")
    return compared.select(F.col("left_media_id").alias("media_id"), "budget_reached").hint("merge")


def _verified(run: Run, survey: Survey, found: DataFrame) -> DataFrame:
    """With the PAIR columns and the lesser id on the left."""
    prints, comparer = fingerprints_of(run, survey.search.model), Comparer(survey.search.model, for_dedup=True)
    verdicts = verify(run, run.scratch.materialise(found), survey.files, prints, comparer, survey.total.contents)
    columns = {
        "score": F.array_max("matches.score"),
        "distance": F.array_min("matches.distance"),
        "verified": F.array_min("matches.verified"),
    }
    in_order = F.col("query_id") < F.col("reference_id")
    for names, (first, second) in {
        ("left_media_id", "right_media_id"): ("query_id", "reference_id"),
        ("left_coverage", "right_coverage"): ("query_coverage", "reference_coverage"),
        ("left_in_right", "right_in_left"): ("query_in_reference", "reference_in_query"),
    }.items():
        columns[names[0]] = F.when(in_order, F.col(first)).otherwise(F.col(second))
        columns[names[1]] = F.when(in_order, F.col(second)).otherwise(F.col(first))
    return verdicts.withColumns(columns).select(PAIR_COLUMNS)


def _against_leaders(compared: Comparison, members: DataFrame, order: list[Column]) -> DataFrame:
    """In a crowd, the budget may have left out the pair that counts: a picture's with the best copy."""
    leader = F.first("media_id").over(Window.partitionBy("component").orderBy(*order))
    stills = members.where("kind = 'image' AND code_count > 0")
    wanted = stills.select(F.col("media_id").alias("query_id"), leader.alias("reference_id")).distinct()
    wanted = among(wanted, compared.crowded.toDF("query_id"), compared.reached).where("query_id != reference_id")
    wanted = _with_sides(wanted.withColumn("seeds", F.array().cast("array<array<int>>")))
    return wanted.join(compared.pairs.select(IDS), IDS, "anti")


def _with_sides(found: DataFrame) -> DataFrame:
    ids = "query_id", "reference_id"
    return found.withColumns({"left_media_id": F.least(*ids), "right_media_id": F.greatest(*ids)})


def _each_once(found: DataFrame) -> DataFrame:
    """A pair is found from both ends. The shorter video, or else the lesser id, stays as the query."""
    asked = F.min_by(F.struct("query_id", "reference_id", "seeds"), F.struct("query_s", "query_id")).alias("asked")
    return _with_sides(found).groupBy(*IDS).agg(asked).select(*IDS, "asked.*")
