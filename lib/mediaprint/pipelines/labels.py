"""What a plan's user should know before acting on it: labels that disagree, and keepers that absorb many edits."""

import logging

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.frames import checkpointed
from mediaprint.lake.tables.labels import LABEL_CONFLICTS
from mediaprint.vocabulary import Relation

log = logging.getLogger(__name__)
# So many files that only resemble one picture are often a template, a placeholder or a series.
MANY_EDITED = 5


def label_conflicts(plan: DataFrame) -> DataFrame:
    """The view of that name, over any plan."""
    return plan.sparkSession.sql(LABEL_CONFLICTS, None, decisions=plan)


def plan_findings(plan: DataFrame) -> dict[str, int]:
    """Logs a warning for each finding, and returns the counts for the summary."""
    absorbed = F.count_if(~F.col("keep") & (F.col("relation") == Relation.EDITED.value)).alias("absorbed")
    has_labels = F.max(F.size("attributes") > 0).alias("has_labels")
    keepers = plan.where("keeper_path IS NOT NULL").groupBy("keeper_path").agg(absorbed, has_labels)
    crowded, worst, has_labels = keepers.agg(
        F.count_if(F.col("absorbed") >= MANY_EDITED), F.max(F.struct("absorbed", "keeper_path")), F.max("has_labels")
    ).collect()[0]
    if crowded:
        others = f" {crowded - 1:,} more keepers absorb {MANY_EDITED} or more." if crowded > 1 else ""
        log.warning(
            "%d files are dropped for one keeper that they only resemble (`edited`): %s. Look at them first.%s",
            *worst,
            others,
        )
    return ({"crowded_keepers": crowded} if crowded else {}) | (_label_findings(plan) if has_labels else {})


def _label_findings(plan: DataFrame) -> dict[str, int]:
    conflicts = checkpointed(label_conflicts(plan))
    by_column = conflicts.groupBy("column_name").agg(
        F.count_distinct("path"), F.count_distinct(F.when(~F.col("keep"), F.col("path")))
    )
    for column, copies, dropped in sorted(by_column.collect()):
        log.warning(
            "Copies whose %r differs from their keeper's: %d, of which %d are dropped. See the table label_conflicts.",
            column,
            copies,
            dropped,
        )
    return {"label_conflicts": conflicts.select("path").distinct().count()}
