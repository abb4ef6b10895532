"""Matching queries against a list of hashes. No media stands behind them, so the matches are unverified."""

import logging

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.frames import union_of
from mediaprint.engine.rows import frame_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import empty_query
from mediaprint.lake.run import Run
from mediaprint.pipelines.contents import Size, fingerprints_of, size_of
from mediaprint.pipelines.lookup.candidates import candidates
from mediaprint.pipelines.lookup.joins import Request, plan_lookups
from mediaprint.pipelines.lookup.search import Search
from mediaprint.pipelines.match.outcomes import Answers
from mediaprint.sources.hash_lists import HashList
from mediaprint.vocabulary import Relation

log = logging.getLogger(__name__)


class HashSearch:
    """`queries` are files, `with_content`."""

    def __init__(self, run: Run, search: Search, queries: DataFrame, hashes: HashList) -> None:
        model = search.model
        if -(-hashes.bits // 8) != model.code_bytes:
            raise MediaprintError(f"The list has {hashes.bits}-bit hashes, but {model.name} makes {model.bits} bits.")
        log.warning("Matches against a list of hashes are unverified: only the codes can be compared.")
        self.run, self.queries = run, queries
        self.prints = fingerprints_of(run, model).join(queries, "media_id", "semi")
        self.size = size_of(self.prints)
        # The prefix keeps a list's id from passing for the query's own.
        listed = hashes.rows.select(
            F.concat(F.lit("#"), F.col("id").cast("string")).alias("reference_id"),
            F.lit(True).alias("timed"),
            F.lit(0).alias("reference_index"),
            "code",
        )
        searched = Size(hashes.count, hashes.count)
        requests = (Request(self.prints, self.size, listed, searched, crops) for crops in (False, True))
        self.lookups = plan_lookups(run, search, *requests)

    def answers(self) -> Answers:
        run = self.run
        nothing = run.lake.spark.sql(empty_query("matches"))
        nobody = frame_of(run.lake.spark, [], "query_id STRING, trouble STRING")
        if not self.lookups.joins:
            return Answers(nothing, nobody, nobody)
        with run.log.phase("join", f"Looking up {self.size.contents:,} queries"):
            found = run.scratch.materialise(candidates(run, self.lookups))
        nearest = F.get(F.filter("seeds", lambda seed: seed[3] == F.col("distance")), 0)[0]
        moment = F.when(F.col("query_s").isNotNull(), F.get("time_s", nearest))
        times = self.prints.select(F.col("media_id").alias("query_id"), "time_s")
        carried = "media_id", "path", "source_id", "attributes"
        rows = (
            found.join(times, "query_id")
            .join(self.queries.select(*carried), F.col("query_id") == F.col("media_id"))
            .select(
                *(F.col(column).alias(f"query_{column}") for column in carried),
                *(F.substr("reference_id", F.lit(2)).alias(f"reference_{column}") for column in ("path", "source_id")),
                *(moment.alias(f"query_{end}_s") for end in ("start", "end")),
                F.lit(Relation.UNVERIFIED.value).alias("relation"),
                (1 - F.col("distance") / self.lookups.search.model.bits).alias("score"),
                "distance",
                F.lit(False).alias("verified"),
            )
        )
        return Answers(union_of(nothing, rows), found.where("budget_reached"), nobody)
