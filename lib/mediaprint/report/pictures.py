"""Fetching the report's pictures: from the sources, on the executors, or else from the stored thumbnails."""

from collections.abc import Iterator
from typing import Any

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.isolation import isolated_map
from mediaprint.engine.rows import frame_of, map_rows
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Lake
from mediaprint.media.thumbnails import thumbnail_picture
from mediaprint.pipelines.settings import TIMEOUT_S
from mediaprint.report.gallery import Shown
from mediaprint.report.previews import preview, previews_of
from mediaprint.report.samples import rows_of
from mediaprint.sources.content import LOCATION

KEY = "path STRING, media_id STRING"
FACTS = "kind STRING, format STRING, width INT, height INT, duration_s DOUBLE"


def fetch_pictures(lake: Lake, files: list[Shown]) -> None:
    """Fill in each file's facts, and the pictures that were asked of it."""
    shown = {(file.path, file.media_id): file for file in files}
    if not shown:
        return
    located = lake.engine.spread(_located(lake, files), lake.engine.slots)
    schema = f"{KEY}, {FACTS}, size BIGINT, attributes MAP<STRING, STRING>, pictures ARRAY<BINARY>, note STRING"
    for row in rows_of(map_rows(located, _with_pictures, schema)):
        file = shown[row["path"], row["media_id"]]
        file.pictures |= dict(zip(file.pictures, row.pop("pictures") or (), strict=False))
        file.facts, file.note = row, row["note"] or file.note
        file.attributes = row["attributes"] or {}
    _use_thumbnails(lake, [file for file in files if file.facts["note"] and file.facts["kind"] == "image"])


def _located(lake: Lake, files: list[Shown]) -> DataFrame:
    wanted = ({"path": file.path, "media_id": file.media_id, "times": list(file.pictures)} for file in files)
    keys, is_shown = ["path", "media_id"], F.col("media_id").isin([file.media_id for file in files])
    asked = frame_of(lake.spark, wanted, f"{KEY}, times ARRAY<DOUBLE>")
    places = (
        lake.read("files")
        .where(is_shown)
        .select("media_id", "attributes", *LOCATION)
        .join(F.broadcast(asked), keys, "semi")
    )
    facts = lake.read("fingerprints").where(is_shown & F.col("kind").isNotNull())
    facts = facts.select("media_id", *(column.split()[0] for column in FACTS.split(",")))
    return asked.join(places, keys, "left").join(facts, "media_id", "left").dropDuplicates(keys)


def _with_pictures(rows: Iterator[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    files = sorted(rows, key=lambda file: (file["container"] or "", file["position"] or 0))
    yield from (file for file in files if not file["times"])
    for file, result in isolated_map(previews_of, (file for file in files if file["times"]), TIMEOUT_S):
        yield file | ({"note": f"source {result}"} if isinstance(result, MediaprintError) else {"pictures": result})


def _use_thumbnails(lake: Lake, stills: list[Shown]) -> None:
    if not stills:
        return
    stored = lake.read("fingerprints").where(F.col("media_id").isin([file.media_id for file in stills]))
    thumbnails = {row[0]: row[1] for row in stored.groupBy("media_id").agg(F.max("thumbnail")).collect()}
    for file in stills:
        if thumbnail := thumbnails.get(file.media_id):
            file.pictures[None] = preview(thumbnail_picture(thumbnail))
            file.note = f"{file.note}: stored thumbnail"
