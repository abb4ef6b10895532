"""Matching queries against references that the lake holds."""

from dataclasses import replace
from functools import partial

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.frames import among, union_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.fingerprint_rows import READABLE
from mediaprint.lake.run import Run
from mediaprint.pipelines.contents import Size, fingerprints_among, fingerprints_of, sizes_by, with_codes
from mediaprint.pipelines.lookup.candidates import candidates
from mediaprint.pipelines.lookup.code_hits import code_rows
from mediaprint.pipelines.lookup.comparing import Comparer
from mediaprint.pipelines.lookup.joins import Lookups, Request, plan_lookups
from mediaprint.pipelines.lookup.neighbours import is_lopsided, within_reach
from mediaprint.pipelines.lookup.probes import probe_codes, stored_codes
from mediaprint.pipelines.lookup.search import Search
from mediaprint.pipelines.lookup.verifying import verify


class MediaSearch:
    """`queries` and `references` are files, the former `with_content` and at most `count`."""

    def __init__(self, run: Run, search: Search, queries: DataFrame, count: int, references: DataFrame) -> None:
        self.run, self.queries, self.count, self.references = run, queries, count, references
        self.prints = fingerprints_of(run, search.model)
        stored = self.prints.join(references.select("media_id").hint("merge"), "media_id", "semi")
        stored = stored.select("kind", F.size("variant").alias("code_count"), F.lit(False).alias("asks"))
        asking = queries.dropDuplicates(["media_id"]).select("kind", "code_count", F.lit(True))
        sizes = sizes_by(stored.union(asking), F.col("asks"))
        self.size, self.reference_size = sizes[True], sizes[False]
        if not self.reference_size.contents and references.isEmpty():
            raise MediaprintError("The lake holds no references to match against: `mediaprint index` adds them.")
        self.lookups = self._plan(search.narrowed(self.size, self.reference_size), self.size, self.reference_size)

    def matches(self) -> tuple[DataFrame, DataFrame]:
        """The rows of the `matches` table, and the `query_id`s that reached their budget."""
        run, ids, count = self.run, self.queries.select("media_id"), self.count
        crowded, edited = ids.toDF("query_id").limit(0), None
        if self.lookups.joins:
            with run.log.phase("join", f"Looking up {self.size.contents:,} queries"):
                found = run.scratch.materialise(candidates(run, self.lookups))
            comparer = Comparer(self.lookups.search.model, for_dedup=False)
            files = union_of(self.queries.withColumn("listed", F.lit(True)), self.references)
            verdicts = verify(
                run, found, files.fillna({"listed": False}), self.prints, comparer, self.reference_size.contents
            )
            crowded, edited = found.where("budget_reached"), verdicts.select("*", F.inline("matches"))
            ids, count = ids.union(found.select("reference_id")), count + run.log.summary["candidates"]
        references = among(self.references, ids, count)
        related = self._identical(references)
        related = related if edited is None else related.unionByName(edited.select(related.columns))
        for role, files in (("query", self.queries), ("reference", references)):
            names = [
                F.col(column).alias(f"{role}_{column}") for column in ("path", "source_id", "collection", "media_id")
            ]
            related = related.join(files.select(names), F.col(f"{role}_id") == F.col(f"{role}_media_id"))
        itself = (F.col("query_path") == F.col("reference_path")) & (
            F.col("query_collection") == F.col("reference_collection")
        )
        return related.where(~itself), crowded

    def _plan(self, search: Search, queries: Size, references: Size) -> Lookups:
        run, model = self.run, search.model
        asking = with_codes(fingerprints_among(self.prints, self.queries, self.count, references.contents))
        ids, probes = self.references.select("media_id"), model.features.probe_variants
        if is_lopsided(search, queries, references):
            asking = run.scratch.materialise(asking)
            whole = partial(probe_codes, model), partial(stored_codes, model)
            crops = partial(probe_codes, model, crops=True), partial(stored_codes, model, variants=probes)
            searched, references = within_reach(run, search, ids, asking, [whole, crops])
        else:
            searched = among(self.prints, ids, references.contents)
        rows = replace(references, still_codes=references.stills * len(probes))
        return plan_lookups(
            run,
            search,
            Request(asking, queries, code_rows(searched), references),
            Request(asking.where("kind = 'image'"), queries, code_rows(searched, probes), rows, crops=True),
        )

    def _identical(self, references: DataFrame) -> DataFrame:
        equal = self.queries.where(F.col("status").isin(*READABLE)).join(references, "media_id", "semi")
        start, whole = (F.when(F.col("kind") == "video", value) for value in (0.0, 1.0))
        columns = {"relation": F.lit("identical"), "score": F.lit(1.0), "distance": F.lit(0), "verified": F.lit(True)}
        for role in ("query", "reference"):
            columns |= {f"{role}_id": F.col("media_id"), f"{role}_coverage": whole}
            columns |= {f"{role}_start_s": start, f"{role}_end_s": F.col("duration_s")}
        return equal.dropDuplicates(["media_id"]).select([value.alias(name) for name, value in columns.items()])
