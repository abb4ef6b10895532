"""What became of each query, and recording that with the matches."""

from enum import StrEnum, auto
from typing import NamedTuple

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.errors import MediaprintError
from mediaprint.lake.fingerprint_rows import READABLE
from mediaprint.lake.lake import Lake
from mediaprint.lake.run import Run
from mediaprint.pipelines.index.operation import SKIPPED


class Outcome(StrEnum):
    MATCHED = auto()
    NO_MATCH = auto()
    ALREADY_ANSWERED = auto()
    UNREADABLE = auto()
    INCOMPLETE = auto()  # it has no match so far, but a candidate could not be checked


class Answers(NamedTuple):
    matches: DataFrame  # rows of the `matches` table
    crowded: DataFrame  # the `query_id`s that reached their budget
    troubled: DataFrame  # `query_id` and `trouble`, where something kept a candidate from being checked


class TooManyUnreadable(MediaprintError):
    """Raised once the other queries are answered, with their `matches`."""

    matches: DataFrame


def with_history(lake: Lake, queries: DataFrame, question: str | None) -> DataFrame:
    """Adds `answered`: an earlier run put the same question about this path with this content, and finished."""
    if question is None:
        return queries.withColumn("answered", F.lit(False))
    is_answer = F.col("outcome").isin(Outcome.MATCHED.value, Outcome.NO_MATCH.value) & F.isnull("trouble")
    earlier = lake.read("queries").where((F.col("settings") == question) & is_answer)
    earlier = earlier.select("path", "media_id", F.lit(True).alias("answered")).distinct()
    return queries.join(earlier, ["path", "media_id"], "left").fillna({"answered": False})


def commit(run: Run, queries: DataFrame, answers: Answers, listed: DataFrame | None) -> None:
    """`answers.matches` is materialised. If only some of them are to be stored, those are `listed`."""
    queries = run.scratch.materialise(_with_outcomes(queries, answers))
    totals = queries.agg(
        F.count("*").alias("files"),
        F.count_if(F.col("outcome") == Outcome.MATCHED.value).alias("matched"),
        F.count_if("answered").alias("already_answered"),
        F.coalesce(F.sum("matches"), F.lit(0)).alias("matches"),
        F.count_if("budget_reached").alias("budget_reached"),
        F.count("trouble").alias("incomplete"),
    )
    run.log.summary |= {name: n for name, n in totals.collect()[0].asDict().items() if n or name != "incomplete"}
    if listed is not None:
        run.log.summary["matches"] = listed.count()
    if run.log.summary["matches"]:
        run.lake.append("matches", run.labelled(answers.matches if listed is None else listed))
    run.lake.append("queries", run.labelled(queries))


def check_unreadable(run: Run, matches: DataFrame, most: float) -> None:
    """One bad upload is within any limit but 0, however few files came with it."""
    failed, files = run.log.summary.get("failed", 0), run.log.summary["files"] - run.log.summary.get("skipped", 0)
    if failed > max(most * files, most > 0):
        queries = run.lake.view("queries").where(~F.col("status").isin(*READABLE, *map(str, SKIPPED)))
        path, cause = queries.select("path", "error").orderBy("path").head() or ("", "")
        error = TooManyUnreadable(
            f"Too many files failed: {failed:,} of {files:,}, such as {path} ({cause}). "
            "The rest are answered, and the `queries` table has each cause."
        )
        error.matches = matches
        raise error


def _with_outcomes(queries: DataFrame, answers: Answers) -> DataFrame:
    counts = answers.matches.groupBy(F.col("query_path").alias("path")).agg(F.count("*").alias("matches"))
    content = F.col("query_id").alias("media_id")
    crowded = answers.crowded.select(content, F.lit(True).alias("budget_reached")).distinct()
    troubled = answers.troubled.groupBy(content).agg(F.min("trouble").alias("trouble"))
    outcome = (
        F.when(F.col("answered"), Outcome.ALREADY_ANSWERED.value)
        .when(F.col("matches") > 0, Outcome.MATCHED.value)
        .when(F.col("trouble").isNotNull(), Outcome.INCOMPLETE.value)
        .when(F.col("status").isin(*READABLE), Outcome.NO_MATCH.value)
        .otherwise(Outcome.UNREADABLE.value)
    )
    queries = queries.join(counts, "path", "left").join(crowded, "media_id", "left").join(troubled, "media_id", "left")
    return queries.fillna({"matches": 0, "budget_reached": False}).withColumn("outcome", outcome)
