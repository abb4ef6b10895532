"""From near codes to candidate pairs of contents, nearest first and under a budget."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import reduce

import pyarrow as pa
from pyspark.sql import DataFrame, Window
from pyspark.sql import functions as F

from mediaprint.engine.sharing import share, task_slots
from mediaprint.errors import MediaprintError
from mediaprint.lake.fingerprint_rows import INFO_COLUMNS
from mediaprint.lake.run import Run
from mediaprint.models.model import Model
from mediaprint.pipelines.contents import Size
from mediaprint.pipelines.hamming_join import near_codes
from mediaprint.pipelines.join_plan import JoinPlan
from mediaprint.pipelines.join_planner import estimate_hits, plan_join
from mediaprint.pipelines.probes import PROBES, probe_batch, probe_count
from mediaprint.pipelines.settings import Searching
from mediaprint.search.cells import Cells

log = logging.getLogger(__name__)
# A file has several codes near any one, and a video's own frames come first.
NEAREST_CODES_PER_FILE = 4
PLACES_PER_CODE = 4
RECALL = 0.98
# Real edits lie within this share of the bits. Pairs further apart are mostly chance, and do not count for recall.
EDIT_DISTANCE = 48 / 256
# Chance candidates grow with the pairs of pictures, and each costs a verification. From so many pairs on, the default
# radius shrinks to this share of itself.
NARROWING = {1e10: 0.88, 1e11: 0.77, 1e13: 0.7}
CODES_PER_TASK = 500_000


@dataclass
class Finder:
    """The joins of one run."""

    run: Run
    model: Model
    searching: Searching
    cells: Cells | None = None
    plans: list[JoinPlan] = field(default_factory=list)
    joins: list[tuple[DataFrame, DataFrame]] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.radius = self.model.radius if self.searching.radius is None else self.searching.radius
        if not 0 <= self.radius < self.model.bits / 2:
            raise MediaprintError(f"The radius must be under half of the model's {self.model.bits} bits.")
        self.nearest = NEAREST_CODES_PER_FILE * self.searching.budget

    def narrow_for(self, queries: Size, references: Size) -> None:
        if self.searching.radius is None:
            shares = [share for pairs, share in NARROWING.items() if queries.stills * references.stills >= pairs]
            self.radius = round(self.model.radius * min(shares, default=1))

    def look_up(self, queries: DataFrame, size: Size, references: DataFrame, rows: int, *, crops: bool = False) -> None:
        """Plan a join of the queries' probes, or with `crops` their other variants, against rows of `code_rows`."""
        probes = probe_count(self.model, size, crops)
        if not probes or not rows:
            return
        left = self._spread(self._probes(queries, crops), probes)
        right = self._spread(references, rows)
        plan = plan_join(
            _distinct(left),
            _distinct(right),
            bits=self.model.bits,
            radius=self.radius,
            left_rows=probes,
            right_rows=rows,
            nearest=self.nearest,
            recall=None if self.searching.exact else RECALL,
            recall_radius=round(EDIT_DISTANCE * self.model.bits),
            cells=None if self.searching.exact else self.cells,
        )
        log.info("%s", plan.describe())
        self.cells = self.cells or plan.cells
        self.plans.append(plan)
        self.joins.append((left, right))

    def candidates(self) -> DataFrame:
        """`query_id, reference_id, distance`, the `seeds` of an alignment, and the query's `budget_reached`."""
        hits = reduce(
            DataFrame.unionByName,
            (self._hits(*sides, plan) for sides, plan in zip(self.joins, self.plans, strict=True)),
        )
        hits = hits.where("query_id != reference_id").repartition("query_id")
        crowd = F.size(F.collect_set("reference_id").over(Window.partitionBy("query_id", "query_index")))
        timed = F.col("query_s").isNotNull() | F.col("timed")
        seed = F.array("query_index", "reference_index", "orientation", "distance", "crowd")
        pairs = (
            hits.withColumn("crowd", crowd)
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
        recalls = [plan.recall for plan in self.plans if not plan.exact]
        return {"radius": self.radius, "exact": not recalls} | (
            {"measured_recall": round(min(recalls), 4)} if recalls and all(recalls) else {}
        )

    def explain(self, queries: Size, mean_file_bytes: float) -> DataFrame:
        """What the joins would cost, and at most how much verifying would follow."""
        joins = zip(self.joins, self.plans, strict=True)
        hits = sum(
            estimate_hits(_distinct(left), _distinct(right), plan, self.nearest) for (left, right), plan in joins
        )
        verifications = min(hits, queries.contents * self.searching.budget)
        self.run.summary |= self.summary() | {
            "join": " ".join(plan.describe() for plan in self.plans) or "Nothing is left to compare.",
            "comparisons": int(sum(plan.comparisons for plan in self.plans)),
            "verifications": int(verifications),
            "bytes_read_again": int(2 * verifications * mean_file_bytes),
        }
        return self.run.summary_frame()

    def _probes(self, queries: DataFrame, crops: bool) -> DataFrame:
        model = share(queries.sparkSession, self.model)

        def expand(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
            return (probe_batch(model.value, batch, crops) for batch in batches)

        length = F.when(F.col("kind") == "video", F.coalesce("duration_s", F.array_max("time_s"))).alias("query_s")
        return (
            queries.select("media_id", length, *INFO_COLUMNS, "codes", "time_s", "variant")
            .where("size(codes) > 0")
            .mapInArrow(expand, PROBES)
        )

    def _spread(self, codes: DataFrame, count: int) -> DataFrame:
        """Partitioned by code once, for collapsing equal codes and for finding their owners afterwards."""
        tasks = max(task_slots(codes.sparkSession), count // CODES_PER_TASK)
        return self.run.materialise(codes.repartition(tasks, "code"))

    def _hits(self, left: DataFrame, right: DataFrame, plan: JoinPlan) -> DataFrame:
        near = near_codes(_distinct(left), _distinct(right), plan=plan, nearest=self.nearest)
        # However many files share a code, a few stand for it: they make one group, and no flood of pairs.
        owners = (
            right.groupBy("code", "reference_id", "timed")
            .agg(F.slice(F.sort_array(F.collect_list("reference_index")), 1, PLACES_PER_CODE).alias("places"))
            .withColumn("rank", F.row_number().over(Window.partitionBy("code").orderBy("reference_id")))
            .where(F.col("rank") <= self.searching.budget + 2)
            .select(
                F.col("code").alias("right_code"), "reference_id", "timed", F.explode("places").alias("reference_index")
            )
        )
        askers = left.withColumnRenamed("code", "left_code")
        return (
            near.hint("merge")
            .join(owners, "right_code")
            .hint("merge")
            .join(askers, "left_code")
            .drop("left_code", "right_code")
        )


def code_rows(prints: DataFrame, variants: tuple[int, ...] | None = None) -> DataFrame:
    """The stored codes, as the side of a join that is searched."""
    rows = prints.select(
        F.col("media_id").alias("reference_id"),
        (F.col("kind") == "video").alias("timed"),
        F.posexplode(F.arrays_zip("codes", "variant")).alias("reference_index", "entry"),
    )
    rows = rows.where(F.col("entry.variant").isin(*variants)) if variants else rows
    return rows.select("reference_id", "timed", "reference_index", F.col("entry.codes").alias("code"))


def _distinct(rows: DataFrame) -> DataFrame:
    return rows.select("code").distinct()
