"""Keeping the `pairs` table current: only contents that are new since the last run are compared."""

import json
from dataclasses import asdict
from functools import partial

from pyspark.sql import Column, DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.joins import among, sized
from mediaprint.lake.schemas import PAIR
from mediaprint.pipelines.contents import Size, fingerprints_among, fingerprints_of, sizes_by, with_codes
from mediaprint.pipelines.dedup.grouping import components
from mediaprint.pipelines.lookup.candidates import Finder
from mediaprint.pipelines.lookup.code_hits import code_rows
from mediaprint.pipelines.lookup.comparing import Comparer
from mediaprint.pipelines.lookup.probes import probe_codes, stored_codes
from mediaprint.pipelines.lookup.stored_cells import load_cells, save_cells
from mediaprint.pipelines.lookup.verifying import verify

PAIR_COLUMNS = [column.split()[0] for column in PAIR.split(",")]
IDS = ["left_media_id", "right_media_id"]
# Videos that share less than this of both are a pair, but no group: they may only have an intro in common.
GROUPING_COVERAGE = 0.45


def groups_them() -> Column:
    shared = F.coalesce(F.greatest("left_coverage", "right_coverage"), F.lit(1.0))
    return F.col("relation").isNotNull() & (shared >= GROUPING_COVERAGE)


class Pairing:
    """Plans the joins for `files`, which are `with_content` and `listed`. Then come `compare` and `commit`."""

    def __init__(self, finder: Finder, files: DataFrame) -> None:
        run, model = self.run, self.model = finder.run, finder.model
        self.finder, self.prints = finder, fingerprints_of(run, model)
        self.settings = json.dumps({"model": model.id, **asdict(finder.searching), "radius": finder.radius})
        self.stored = run.lake.read("pairs").where(F.col("settings") == self.settings)
        content = Window.partitionBy("media_id").orderBy("media_id")
        places = {"first": F.row_number().over(content) == 1, "repeated": F.count("*").over(content) > 1}
        self.files = run.materialise(files.join(self._compared(), "media_id", "left").withColumns(places))
        self.contents = self.files.where("first AND code_count > 0")
        sizes = sizes_by(self.contents, F.isnull("budget_reached"))
        self.new, self.old = sizes[True], sizes[False]
        self._plan(self.new + self.old)

    def compare(self) -> DataFrame:
        """The files with their `component`: the least id that their content connects to, or null if it is alone."""
        run = self.run
        pairs = self._live(self.stored.where("settled")).select(PAIR_COLUMNS)
        crowded = self.contents.where("budget_reached").select("media_id")
        if self.finder.plans:
            with run.phase("join", f"Comparing the codes of {self.new.contents:,} new contents"):
                found = run.materialise(self.finder.candidates())
            crowded = crowded.union(found.where("budget_reached").select("query_id"))
            pairs = pairs.unionByName(self._verified(_each_once(found).join(self._stored_ids(), IDS, "anti")))
        crowded = crowded.distinct().select(F.col("media_id").alias("left_media_id"), F.lit(True).alias("crowded"))
        rows = run.materialise(pairs.unionByName(crowded, allowMissingColumns=True))
        self.pairs, self.crowded = rows.where("crowded IS NULL"), rows.where("crowded").select("left_media_id")
        edges, self.reached = rows.agg(F.count_if(groups_them()), F.count("crowded")).collect()[0]
        self.groups = run.materialise(components(rows.where(groups_them()).select(IDS), edges, run.materialise))
        files = self.files.join(sized(self.groups, 2 * edges), "media_id", "left")
        return files.withColumn("component", F.coalesce("component", F.when(F.col("repeated"), F.col("media_id"))))

    def commit(self, members: DataFrame, order: list[Column]) -> DataFrame:
        """Write the table, and return the pairs that join a group. `order` ranks the `members` of the groups."""
        run, pairs = self.run, self.pairs
        if self.reached:
            pairs = pairs.unionByName(self._against_leaders(members, order), allowMissingColumns=True)
        crowded = sized(self.crowded.withColumn("reached", F.lit(True)), self.reached)
        marks = self.contents.select(F.col("media_id").alias("left_media_id")).join(crowded, "left_media_id", "left")
        marks = marks.select("left_media_id", F.col("reached").isNotNull().alias("budget_reached"))
        with run.phase("commit", "Committing"):
            rows = pairs.unionByName(marks, allowMissingColumns=True).withColumn("settings", F.lit(self.settings))
            run.lake.replace("pairs", run.labelled(rows))
        run.summary |= self.finder.summary() | {"compared": self.new.contents, "budget_reached": self.reached}
        return pairs.where(groups_them())

    def _compared(self) -> DataFrame:
        """The contents that need no new look. One side of an unsettled pair is looked at again."""
        marks = self.stored.where("right_media_id IS NULL")
        unsettled = self.stored.where("NOT settled").select("left_media_id")
        compared = marks.join(unsettled.hint("merge"), "left_media_id", "anti")
        return compared.select(F.col("left_media_id").alias("media_id"), "budget_reached").hint("merge")

    def _plan(self, total: Size) -> None:
        finder = self.finder
        finder.narrow_for(total, total)
        stored = None if finder.searching.exact else load_cells(self.run.lake, self.model, finder.radius, total.codes)
        finder.cells = stored
        if not self.new.contents:
            return
        is_new = F.isnull("budget_reached")
        new = fingerprints_among(self.prints, self.contents.where(is_new), self.new.contents, total.contents)
        new, old_ids, old_size = with_codes(new), self.contents.where(~is_new).select("media_id"), self.old
        if finder.is_lopsided(self.new, self.old):
            asking, found = partial(probe_codes, self.model), partial(stored_codes, self.model)
            new = self.run.materialise(new)
            old, old_size = finder.within_reach(self.prints, old_ids, new, [(asking, found), (found, asking)])
        else:
            old = with_codes(among(self.prints, old_ids, old_size.contents))
        # Each pair of codes meets the same way round as it would from scratch, and so in the same cells.
        finder.look_up(new, self.new, code_rows(new.union(old) if old_size.codes else new), self.new + old_size)
        finder.look_up(old, old_size, code_rows(new), self.new)
        if finder.cells and not stored:
            save_cells(self.run.lake, self.model, finder.radius, total.codes, finder.cells)

    def _live(self, pairs: DataFrame) -> DataFrame:
        for side in IDS:
            pairs = among(pairs, self.contents.select(F.col("media_id").alias(side)), (self.new + self.old).contents)
        return pairs

    def _stored_ids(self) -> DataFrame:
        return self.stored.where("settled").select(IDS)

    def _verified(self, candidates: DataFrame) -> DataFrame:
        """With the PAIR columns and the lesser id on the left."""
        size = (self.new + self.old).contents
        comparer = Comparer(self.model, for_dedup=True)
        verdicts = verify(self.run, self.run.materialise(candidates), self.files, self.prints, comparer, size)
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

    def _against_leaders(self, members: DataFrame, order: list[Column]) -> DataFrame:
        """In a crowd, the budget may have left out the pair that counts: a picture's with the best copy."""
        leader = F.first("media_id").over(Window.partitionBy("component").orderBy(*order))
        stills = members.where("kind = 'image' AND code_count > 0")
        wanted = stills.select(F.col("media_id").alias("query_id"), leader.alias("reference_id")).distinct()
        wanted = among(wanted, self.crowded.toDF("query_id"), self.reached).where("query_id != reference_id")
        wanted = _with_sides(wanted.withColumn("seeds", F.array().cast("array<array<int>>")))
        return self._verified(wanted.join(self.pairs.select(IDS), IDS, "anti"))


def _with_sides(candidates: DataFrame) -> DataFrame:
    ids = "query_id", "reference_id"
    return candidates.withColumns({"left_media_id": F.least(*ids), "right_media_id": F.greatest(*ids)})


def _each_once(found: DataFrame) -> DataFrame:
    """A pair is found from both ends. The shorter video, or else the lesser id, stays as the query."""
    asked = F.min_by(F.struct("query_id", "reference_id", "seeds"), F.struct("query_s", "query_id")).alias("asked")
    return _with_sides(found).groupBy(*IDS).agg(asked).select(*IDS, "asked.*")
