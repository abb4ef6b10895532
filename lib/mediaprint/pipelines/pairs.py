"""Keeping the `pairs` table current: only contents that are new since the last run are compared."""

import json
from dataclasses import asdict

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.lake.run import Run
from mediaprint.lake.schemas import PAIR
from mediaprint.models.model import Model
from mediaprint.pipelines.candidates import Finder
from mediaprint.pipelines.code_hits import code_rows
from mediaprint.pipelines.comparing import Comparer
from mediaprint.pipelines.contents import Size, fingerprints_of, sizes_by
from mediaprint.pipelines.grouping import components
from mediaprint.pipelines.settings import Searching
from mediaprint.pipelines.stored_cells import load_cells, save_cells
from mediaprint.pipelines.verifying import verify

PAIR_COLUMNS = [column.split()[0] for column in PAIR.split(",")]
IDS = ["left_media_id", "right_media_id"]
# Videos that share less than this of both are a pair, but no group: they may only have an intro in common.
GROUPING_COVERAGE = 0.45


def groups_them() -> F.Column:
    shared = F.coalesce(F.greatest("left_coverage", "right_coverage"), F.lit(1.0))
    return F.col("relation").isNotNull() & (shared >= GROUPING_COVERAGE)


class Pairing:
    """`contents` has the columns of `coded_contents`."""

    def __init__(self, run: Run, model: Model, searching: Searching, contents: DataFrame) -> None:
        self.run, self.model = run, model
        self.prints = fingerprints_of(run, model)
        self.finder = Finder(run, model, searching)
        self.settings = json.dumps({"model": model.id, **asdict(searching), "radius": self.finder.radius})
        self.stored = run.lake.read("pairs").where(F.col("settings") == self.settings)
        self.contents = run.materialise(contents.join(self._compared(), "media_id", "left"))
        sizes = sizes_by(self.contents, F.col("budget_reached").isNull())
        self.new, self.old = sizes[True], sizes[False]
        self._plan(self.new + self.old)

    def update(self, files: DataFrame, order: list[F.Column]) -> tuple[DataFrame, DataFrame]:
        """Write the table. Returns its related pairs, and their contents' components. `order` ranks the `files`."""
        run = self.run
        pairs, crowded = (
            self._live(self.stored.where("settled")).select(PAIR_COLUMNS),
            self.contents.where("budget_reached"),
        )
        crowded = crowded.select("media_id")
        if self.finder.plans:
            with run.phase("join", f"Comparing the codes of {self.new.contents:,} new contents"):
                found = run.materialise(self.finder.candidates())
            crowded = crowded.union(found.where("budget_reached").select("query_id"))
            pairs = pairs.unionByName(self._verified(_each_once(found).join(self._stored_ids(), IDS, "anti")))
        crowded = crowded.distinct().withColumn("crowded", F.lit(True))
        marks = self.contents.join(crowded, "media_id", "left").select(
            F.col("media_id").alias("left_media_id"), F.col("crowded").isNotNull().alias("budget_reached")
        )
        rows = run.materialise(pairs.unionByName(marks, allowMissingColumns=True))
        groups, reached = self._components(rows)
        if reached:
            rows = run.materialise(
                rows.unionByName(self._against_leaders(rows, groups, files, order), allowMissingColumns=True)
            )
        with run.phase("commit", "Committing"):
            run.lake.replace("pairs", run.labelled(rows.withColumn("settings", F.lit(self.settings))))
        run.summary |= self.finder.summary() | {"compared": self.new.contents, "budget_reached": reached}
        return rows.where(groups_them()), groups

    def _compared(self) -> DataFrame:
        """The contents that need no new look. One side of an unsettled pair is looked at again."""
        marks = self.stored.where("right_media_id IS NULL")
        unsettled = self.stored.where("NOT settled").select("left_media_id")
        return marks.join(unsettled, "left_media_id", "anti").select(
            F.col("left_media_id").alias("media_id"), "budget_reached"
        )

    def _plan(self, total: Size) -> None:
        finder = self.finder
        finder.narrow_for(total, total)
        finder.cells = stored = load_cells(self.run.lake, self.model, finder.radius, total.codes)
        new, old, everything = (
            self.prints.join(self.contents.where(which).select("media_id"), "media_id", "semi")
            for which in ("budget_reached IS NULL", "budget_reached IS NOT NULL", "true")
        )
        # Each pair of codes meets the same way round as it would from scratch, and so in the same cells.
        finder.look_up(new, self.new, code_rows(everything), total)
        finder.look_up(old, self.old, code_rows(new), self.new)
        if finder.cells and not stored:
            save_cells(self.run.lake, self.model, finder.radius, total.codes, finder.cells)

    def _live(self, pairs: DataFrame) -> DataFrame:
        for side in IDS:
            pairs = pairs.join(self.contents.select(F.col("media_id").alias(side)), side, "semi")
        return pairs

    def _stored_ids(self) -> DataFrame:
        return self.stored.where("settled").select(IDS)

    def _verified(self, candidates: DataFrame) -> DataFrame:
        """With the PAIR columns and the lesser id on the left."""
        size = (self.new + self.old).contents
        comparer = Comparer(self.model, for_dedup=True)
        verdicts = verify(self.run, self.run.materialise(candidates), self.contents, self.prints, comparer, size)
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

    def _components(self, rows: DataFrame) -> tuple[DataFrame, int]:
        edges, reached = rows.agg(F.count_if(groups_them()), F.count_if("budget_reached")).collect()[0]
        groups = components(rows.where(groups_them()).select(IDS), edges, self.run.materialise)
        return self.run.materialise(groups), reached

    def _against_leaders(
        self, rows: DataFrame, groups: DataFrame, files: DataFrame, order: list[F.Column]
    ) -> DataFrame:
        """In a crowd, the budget may have left out the pair that counts: a picture's with the best copy."""
        stills = files.where("kind = 'image' AND code_count > 0").join(groups, "media_id")
        leader = F.first("media_id").over(Window.partitionBy("component").orderBy(*order))
        members = stills.select(F.col("media_id").alias("query_id"), leader.alias("reference_id")).distinct()
        crowded = rows.where("budget_reached").select(F.col("left_media_id").alias("query_id"))
        wanted = members.join(crowded, "query_id", "semi").where("query_id != reference_id")
        wanted = _with_sides(wanted.withColumn("seeds", F.array().cast("array<array<int>>")))
        return self._verified(wanted.join(rows.select(IDS), IDS, "anti"))


def _with_sides(candidates: DataFrame) -> DataFrame:
    ids = "query_id", "reference_id"
    return candidates.withColumns({"left_media_id": F.least(*ids), "right_media_id": F.greatest(*ids)})


def _each_once(found: DataFrame) -> DataFrame:
    """A pair is found from both ends. The shorter video, or else the lesser id, stays as the query."""
    asked = F.min_by(F.struct("query_id", "reference_id", "seeds"), F.struct("query_s", "query_id")).alias("asked")
    return _with_sides(found).groupBy(*IDS).agg(asked).select(*IDS, "asked.*")
