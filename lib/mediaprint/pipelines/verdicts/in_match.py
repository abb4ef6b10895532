"""What `match` does about verdicts, before its search and after it."""

from dataclasses import replace

from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mediaprint.lake.run import Run
from mediaprint.lake.tables.index import QUERY_COLLECTION
from mediaprint.models.model import Model
from mediaprint.pipelines.index.operation import index_roots
from mediaprint.pipelines.settings import Reading
from mediaprint.pipelines.verdicts.obeying import marked_matches, standing_rulings, without_rejected
from mediaprint.pipelines.verdicts.verdict import Kind
from mediaprint.sources.roots import resolve_roots
from mediaprint.storage.store import find


class MatchVerdicts:
    def __init__(self, run: Run) -> None:
        self.run, self.rulings = run, standing_rulings(run.lake)

    def ignored_files(self, model: Model, reading: Reading) -> Column:
        """Search these beside the references: to leave an intro out, one must find where each query shows it."""
        if not (ignored := sorted(self.rulings.ignored)):
            return F.lit(False)
        is_ignored, summary = F.coalesce(F.col("media_id").isin(ignored), F.lit(False)), dict(self.run.log.summary)
        known = {
            row[0] for row in self.run.lake.read("files").where(is_ignored).select("media_id").distinct().collect()
        }
        paths = {one.path for content in set(ignored) - known for one in self.rulings.of_kind(Kind.IGNORE, content)}
        if outside := sorted(filter(find, paths)):
            index_roots(self.run, resolve_roots(outside), QUERY_COLLECTION, [model], replace(reading, max_failed=1.0))
            self.run.log.summary = summary
        return is_ignored

    def obeyed(self, matches: DataFrame, queries: DataFrame, references: DataFrame) -> DataFrame:
        """`references` are the files that were asked for, without those that `ignored_files` added."""
        matches = without_rejected(self.run.lake, matches, self.rulings)
        if ignored := sorted(self.rulings.ignored):
            names = ["reference_path", "reference_collection"]
            is_ignored = F.coalesce(F.col("reference_media_id").isin(ignored), F.lit(False))
            asked = references.where(F.col("media_id").isin(ignored)).select("path", "collection").toDF(*names)
            matches = matches.where(~is_ignored).unionByName(matches.where(is_ignored).join(asked, names, "semi"))
        if self.rulings.copies:
            ids = ["query_media_id", "reference_media_id"]
            marked = marked_matches(self.run.lake, queries, references, self.rulings)
            matches = matches.unionByName(marked.join(matches.select(ids), ids, "anti"))
        return matches
