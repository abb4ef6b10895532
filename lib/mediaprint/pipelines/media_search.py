"""Matching queries against references that the lake holds."""

from dataclasses import replace

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.errors import MediaprintError
from mediaprint.lake.fingerprint_rows import READABLE
from mediaprint.pipelines.candidates import Finder
from mediaprint.pipelines.code_hits import code_rows
from mediaprint.pipelines.comparing import Comparer
from mediaprint.pipelines.contents import Size, coded_contents, fingerprints_of, sizes_by
from mediaprint.pipelines.verifying import verify


class MediaSearch:
    """`queries` and `references` are files, `with_content`."""

    def __init__(self, finder: Finder, queries: DataFrame, references: DataFrame) -> None:
        self.finder, self.queries, self.references = finder, queries, references
        self.prints = fingerprints_of(finder.run, finder.model)
        roles = queries.withColumn("asks", F.lit(True)).unionByName(references.withColumn("asks", F.lit(False)), True)
        self.contents = coded_contents(roles, ~F.col("asks"))
        sizes = sizes_by(roles.where("code_count > 0").dropDuplicates(["media_id", "asks"]), F.col("asks"))
        self.size, self.reference_size = sizes[True], sizes[False]
        if not self.reference_size.contents and references.isEmpty():
            raise MediaprintError("The lake holds no references to match against: `mediaprint index` adds them.")
        self._plan(self.size, self.reference_size)

    def matches(self) -> tuple[DataFrame, DataFrame]:
        """The rows of the `matches` table, and the `query_id`s that reached their budget."""
        run = self.finder.run
        related = self._identical()
        crowded = related.select("query_id").limit(0)
        if self.finder.plans:
            with run.phase("join", f"Looking up {self.size.contents:,} queries"):
                found = run.materialise(self.finder.candidates())
            comparer = Comparer(self.finder.model, for_dedup=False)
            verdicts = verify(run, found, self.contents, self.prints, comparer, self.reference_size.contents)
            related = related.unionByName(verdicts.select("*", F.inline("matches")).select(related.columns))
            crowded = found.where("budget_reached")
        for role, files in (("query", self.queries), ("reference", self.references)):
            names = [
                F.col(column).alias(f"{role}_{column}") for column in ("path", "source_id", "collection", "media_id")
            ]
            related = related.join(files.select(names), F.col(f"{role}_id") == F.col(f"{role}_media_id"))
        itself = (F.col("query_path") == F.col("reference_path")) & (
            F.col("query_collection") == F.col("reference_collection")
        )
        return related.where(~itself), crowded

    def _plan(self, queries: Size, references: Size) -> None:
        self.finder.narrow_for(queries, references)
        asking, searched = (self.prints.join(files, "media_id", "semi") for files in (self.queries, self.references))
        self.finder.look_up(asking, queries, code_rows(searched), references)
        probes = self.finder.model.features.probe_variants
        rows = replace(references, still_codes=references.stills * len(probes))
        self.finder.look_up(asking.where("kind = 'image'"), queries, code_rows(searched, probes), rows, crops=True)

    def _identical(self) -> DataFrame:
        equal = self.queries.where(F.col("status").isin(*READABLE)).join(self.references, "media_id", "semi")
        start, whole = (F.when(F.col("kind") == "video", value) for value in (0.0, 1.0))
        columns = {"relation": F.lit("identical"), "score": F.lit(1.0), "distance": F.lit(0), "verified": F.lit(True)}
        for role in ("query", "reference"):
            columns |= {f"{role}_id": F.col("media_id"), f"{role}_coverage": whole}
            columns |= {f"{role}_start_s": start, f"{role}_end_s": F.col("duration_s")}
        return equal.dropDuplicates(["media_id"]).select([value.alias(name) for name, value in columns.items()])
