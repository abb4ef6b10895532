"""A plan's rows as the units of work of a copy, each row with its shard or table file and its name in the source."""

from collections.abc import Iterator, Sequence
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.rows import frame_of, map_rows
from mediaprint.errors import MediaprintError
from mediaprint.lake.folder import LakeFolder
from mediaprint.lake.lake import Location
from mediaprint.pipelines.apply.check import PLANNED
from mediaprint.pipelines.copying.folders import link_names
from mediaprint.pipelines.copying.sources import Kind, Source, source_of
from mediaprint.pipelines.verdicts.log import VerdictLog
from mediaprint.pipelines.verdicts.rulings import Rulings
from mediaprint.storage.store import is_s3
from mediaprint.vocabulary import Status

TAR_OF_MEMBER = r"(?is)^(.*?\.(?:tar|tar\.gz|tgz))#.+$"
PARQUET_OF_CELL = r"(?is)^(.*?\.parquet)#.+/\d+$"
CONTAINER = r"(?i)\.(tar|tar\.gz|tgz|parquet)$"
EXTENSIONS = r"(\.3?[A-Za-z][A-Za-z0-9]*)+$"


def under_verdicts(plan: DataFrame, lake: Location) -> DataFrame:
    """Keeps each dropped file that a verdict speaks for."""
    rulings = Rulings(VerdictLog(LakeFolder(lake).path).standing().values())

    def obeyed(rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
        for row in rows:
            objection = rulings.against_dropping(row["path"], row["media_id"] or "", row["keeper_media_id"] or "")
            yield row | {"keep": bool(objection)}

    if not rulings.contents:
        return plan
    return plan.where("keep").unionByName(map_rows(plan.where("NOT keep"), obeyed, PLANNED))


def planned_rows(plan: DataFrame, collections: Sequence[str]) -> DataFrame:
    """One row per path, which stays if any collection keeps it."""
    if collections:
        known = {row[0] for row in plan.select("collection").distinct().collect()} - {None}
        if unknown := sorted(set(collections) - known):
            raise MediaprintError(f"The plan has no collection {unknown[0]!r}; it has: {', '.join(sorted(known))}.")
        plan = plan.where(F.col("collection").isin(*collections))
    status = F.coalesce(F.max("status"), F.lit(Status.OK.value))
    rows = (
        plan.where("path IS NOT NULL")
        .groupBy("path")
        .agg(
            *(F.max(column).alias(column) for column in ("keep", "media_id", "source")),
            (status != Status.NOT_MEDIA.value).alias("is_media"),
            (status == Status.UNAVAILABLE.value).alias("is_unavailable"),
        )
    )
    outer = (F.nullif(F.regexp_extract("path", pattern, 1), F.lit("")) for pattern in (TAR_OF_MEMBER, PARQUET_OF_CELL))
    file = F.coalesce(*outer, "path")
    unit = F.when(file.rlike(CONTAINER), file).otherwise(F.regexp_replace(file, EXTENSIONS, ""))
    return rows.withColumns({"file": file, "unit": unit})


def sources_of(rows: DataFrame) -> list[Source]:
    """As many as the user has named."""
    found = (
        rows.groupBy("source")
        .agg(F.max(F.col("file") == F.col("source")), F.max(F.col("file") != F.col("path")), F.max("keep"))
        .collect()
    )
    if any(name is None for name, *_ in found):
        raise MediaprintError("This plan does not say which source each file is from: write it again with `dedup`.")
    if not any(keeps for *_, keeps in found):
        raise MediaprintError("This plan keeps no file. A copy needs the whole plan, with its `keep = true` rows.")
    return [source_of(*facts)._replace(keeps=keeps) for *facts, keeps in sorted(found)]


def leading_empty_shards(rows: DataFrame) -> DataFrame:
    """The rows of shards that keep nothing and sort before all of their folder's that do.

    Other emptied shards are written, so that a pattern such as {000..127} still holds. But `datasets` takes its
    features from the first shard, and fails if that is empty.
    """
    members = rows.where(F.col("path").rlike(TAR_OF_MEMBER))
    members = members.withColumn("folder", F.regexp_replace("file", "/[^/]*$", ""))
    firsts = members.where("keep").groupBy("folder").agg(F.min("file").alias("first"))
    return members.join(firsts, "folder").where("file < first")


def with_names(rows: DataFrame, sources: Sequence[Source]) -> DataFrame:
    """Adds `named`. A listing resolves links, but a folder of links is to be copied under the links' names."""
    folders = [source.folder for source in sources if source.kind == Kind.FOLDER and not is_s3(source.name)]
    is_outside = (F.col("file") != F.col("source")) & ~F.col("file").startswith(F.concat("source", F.lit("/")))
    if not folders or rows.where(is_outside).isEmpty():
        return rows.withColumn("named", F.col("file"))
    asked = frame_of(rows.sparkSession, ({"folder": folder} for folder in set(folders)), "folder STRING")
    links = map_rows(asked, _links, "file STRING, link STRING").groupBy("file").agg(F.min("link").alias("link"))
    return rows.join(links, "file", "left").withColumn("named", F.coalesce(F.when(is_outside, F.col("link")), "file"))


def _links(rows: Iterator[dict[str, str]]) -> Iterator[dict[str, str]]:
    for folder in (row["folder"] for row in rows):
        yield from ({"file": file, "link": f"{folder}/{name}"} for file, name in link_names(folder))
