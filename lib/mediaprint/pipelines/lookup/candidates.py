"""From near codes to candidate pairs of contents, nearest first and under a budget."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import reduce

from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.joins import among
from mediaprint.errors import MediaprintError
from mediaprint.hamming.cells import Cells
from mediaprint.lake.run import Run
from mediaprint.models.model import Model
from mediaprint.pipelines.contents import Size, size_of, with_codes
from mediaprint.pipelines.join.plan import JoinPlan
from mediaprint.pipelines.join.planner import estimate_hits, plan_join
from mediaprint.pipelines.lookup.code_hits import LOPSIDED, MANY_CODES, Side, hits, probe_rows
from mediaprint.pipelines.lookup.neighbours import Picker, near_contents
from mediaprint.pipelines.lookup.probes import probe_count
from mediaprint.pipelines.settings import Searching

log = logging.getLogger(__name__)
# A file has several codes near any one, and a video's own frames come first.
NEAREST_CODES_PER_FILE = 4
RECALL = 0.98
# Real edits lie within this share of the bits. Pairs further apart are mostly chance, and do not count for recall.
EDIT_DISTANCE = 48 / 256
# Chance candidates grow with the pairs of pictures, and each costs a verification. From so many pairs on, the default
# radius shrinks to this share of itself.
NARROWING = {1e10: 0.88, 1e11: 0.77, 1e13: 0.7}
# The most probes that every task holds in a scan of the lake. Without cells, more would make the scan the slower way.
FEW_PROBES, FEW_PROBES_IN_CELLS = 150_000, 1_000_000


@dataclass
class Finder:
    """The joins of one run."""

    run: Run
    model: Model
    searching: Searching
    explaining: bool = False  # then nothing but samples is compared
    cells: Cells | None = None
    plans: list[JoinPlan] = field(default_factory=list)
    joins: list[tuple[Side, Side]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.radius = self.model.radius if self.searching.radius is None else self.searching.radius
        if not 0 <= self.radius < self.model.bits / 2:
            raise MediaprintError(f"The radius must be under half of the model's {self.model.bits} bits.")
        self.nearest = NEAREST_CODES_PER_FILE * self.searching.budget

    def narrow_for(self, queries: Size, references: Size) -> None:
        if self.searching.radius is None:
            shares = [share for pairs, share in NARROWING.items() if queries.stills * references.stills >= pairs]
            self.radius = round(self.model.radius * min(shares, default=1))

    def is_lopsided(self, few: Size, many: Size) -> bool:
        """Whether `within_reach` is the quicker start."""
        most = FEW_PROBES_IN_CELLS if self.cells else FEW_PROBES
        fits = 0 < probe_count(self.model, few, False) <= most
        return fits and not self.explaining and many.codes > max(MANY_CODES, LOPSIDED * few.codes)

    def within_reach(
        self, prints: DataFrame, wanted: DataFrame, few: DataFrame, meetings: Sequence[tuple[Picker, Picker]]
    ) -> tuple[DataFrame, Size]:
        """The fingerprints of the `wanted` `media_id`s that a join with the `few` could find, and their size."""
        with self.run.phase("scan", "Scanning the lake's codes"):
            near = self.run.materialise(near_contents(with_codes(prints), few, meetings, self.radius, self.cells))
            near = near.join(among(wanted, near.select("media_id"), near.count()), "media_id", "semi")
            near = self.run.materialise(near)
            return near, size_of(near)

    def look_up(
        self, queries: DataFrame, size: Size, references: DataFrame, searched: Size, *, crops: bool = False
    ) -> None:
        """Plan a join of the queries' probes, or with `crops` their other variants, against rows of `code_rows`."""
        probes, rows = probe_count(self.model, size, crops), searched.codes
        if not probes or not rows:
            return
        left = Side(self.run, probe_rows(queries, self.model, crops), probes, rows)
        # A static shot's repeated code would take all of a probe's nearest places.
        right = Side(self.run, references, rows, probes, repeats_matter=searched.videos > 0)
        plan = plan_join(
            left.codes,
            right.codes,
            bits=self.model.bits,
            radius=self.radius,
            left_rows=probes,
            right_rows=rows,
            nearest=self.nearest,
            recall=None if self.searching.exact else RECALL,
            recall_radius=round(EDIT_DISTANCE * self.model.bits),
            cells=self.cells,
            placings=2,  # an incremental run places every code again
        )
        log.info("%s", plan.describe())
        self.cells = self.cells or plan.cells
        self.plans.append(plan)
        self.joins.append((left, right))

    def candidates(self) -> DataFrame:
        """`query_id, reference_id, distance`, the `seeds` of an alignment, and the query's `budget_reached`."""
        owners = self.searching.budget + 2  # enough to pass the budget, even with the query itself among them
        joins = zip(self.joins, self.plans, strict=True)
        found = reduce(
            DataFrame.unionByName, (hits(self.run, *sides, plan, self.nearest, owners) for sides, plan in joins)
        )
        found = found.where("query_id != reference_id").repartition("query_id")
        crowd = F.size(F.collect_set("reference_id").over(Window.partitionBy("query_id", "query_index")))
        timed = F.col("query_s").isNotNull() | F.col("timed")
        seed = F.array("query_index", "reference_index", "orientation", "distance", "crowd")
        pairs = (
            found.withColumn("crowd", crowd)
            .groupBy("query_id", "query_s", "reference_id")
            .agg(
                F.min("distance").alias("distance"),
                F.sort_array(F.collect_list(F.when(timed, seed))).alias("seeds"),
                F.sum(
                    F.when(F.col("query_s").isNotNull(), (self.radius + 1 - F.col("distance")) / F.col("crowd"))
                ).alias("votes"),
            )
        )
        # Rounded, since a sum of floats depends on its order.
        nearest_first = Window.partitionBy("query_id").orderBy(F.round("votes", 3).desc(), "distance", "reference_id")
        allowed = self.searching.budget * (1 + F.coalesce("query_s", F.lit(0)) / 60)
        return (
            pairs.withColumn("budget_reached", F.count("*").over(Window.partitionBy("query_id")) > allowed)
            .withColumn("rank", F.row_number().over(nearest_first))
            .where(F.col("rank") <= allowed)
            .select("query_id", "reference_id", "distance", "seeds", "query_s", "budget_reached")
        )

    def summary(self) -> dict[str, object]:
        recall = {"measured_recall": round(self.cells.recall, 4)} if self.cells else {}
        return {"radius": self.radius, "exact": not self.cells, **recall}

    def explain(self, queries: Size, files: DataFrame | None) -> DataFrame:
        """What the joins would cost, and at most how much verifying of the `files` would follow."""
        mean_file_bytes = 0 if files is None else files.agg(F.avg("size")).collect()[0][0] or 0
        joins = zip(self.joins, self.plans, strict=True)
        expected = sum(estimate_hits(left.codes, right.codes, plan, self.nearest) for (left, right), plan in joins)
        verifications = min(expected, queries.contents * self.searching.budget)
        self.run.summary |= self.summary() | {
            "join": " ".join(plan.describe() for plan in self.plans) or "Nothing is left to compare.",
            "comparisons": int(sum(plan.comparisons for plan in self.plans)),
            "verifications": int(verifications),
            "bytes_read_again": int(2 * verifications * mean_file_bytes),
        }
        return self.run.summary_frame()
