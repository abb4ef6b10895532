"""Fingerprinting one listed file. This runs in the decoding process, which imports no Spark."""

import math
import uuid
from collections.abc import Mapping
from typing import Any, BinaryIO

from mediaprint.engine.isolation import extend_time_limit
from mediaprint.errors import MediaprintError, StoreError, UnreadableMedia
from mediaprint.lake.fingerprint_rows import info_row, to_row
from mediaprint.models.model import Model
from mediaprint.pipelines.index.reading import SLOWEST_DECODING, identified, opened, stopped_at
from mediaprint.sources.content import Content, is_unchanged
from mediaprint.sources.listed import UNAVAILABLE

Row = dict[str, Any]
PART_S = 120.0
# Longer or larger videos wait for the second pass, which skips known content and spreads the rest over tasks.
DEFERRED_S, DEFERRED_BYTES = 1.5 * PART_S, 64 << 20
UNKNOWN_DURATION_S = 4 * 3600
REMEMBERED_CONTENTS = 200_000


class FileFingerprinter:
    """Serves one task."""

    def __init__(self, models: Mapping[str, Model], thumbnails: bool, timeout_s: int) -> None:
        self.models, self.thumbnails, self.timeout_s = models, thumbnails, timeout_s
        self.done: set[tuple[str, str]] = set()
        self.task = uuid.uuid4()  # makes the decoding process take a fresh copy, with nothing done

    def __call__(self, content: Content) -> list[Row]:
        job = content.location
        if "part" in job:
            return self._part(content)
        with identified(content) as (file, media_id):
            row = {"path": job["path"], "media_id": media_id, "size": file.seek(0, 2)}
            wanted = job["missing"] if media_id == job["media_id"] else list(self.models)
            wanted = [name for name in wanted if (media_id, name) not in self.done]
            results = [row | self._fingerprint(name, file, row["size"]) for name in wanted]
        if len(self.done) > REMEMBERED_CONTENTS:
            self.done.clear()
        self.done.update((media_id, name) for name in wanted)
        return results or [row]

    def _part(self, content: Content) -> list[Row]:
        job = content.location
        span = job["part"] * PART_S, math.inf if job["part"] + 1 == job["parts"] else (job["part"] + 1) * PART_S
        row = {"media_id": job["media_id"], "part": job["part"]}
        with content.open() as file:
            results = [row | self._fingerprint(name, file, 0, span) for name in job["missing"]]
        if not is_unchanged(job):
            raise StoreError("changed while it was being read")
        return results

    def _fingerprint(self, name: str, file: BinaryIO, size: int, span: tuple[float, float] | None = None) -> Row:
        model, row = self.models[name], {"model": name}
        file.seek(0)
        try:
            with opened(file) as media:
                row |= info_row(media.info)
                if media.info.kind == "video" and "video" in model.features.kinds:
                    seconds = media.info.duration_s or UNKNOWN_DURATION_S
                    if span is None and (seconds > DEFERRED_S or size > DEFERRED_BYTES):
                        return row | {"deferred": True}
                    start_s, end_s = span or (0, seconds)
                    extend_time_limit(self.timeout_s + SLOWEST_DECODING * max(0, min(end_s, seconds) - start_s))
                row |= to_row(model.fingerprint(media, *span or ()))
        except UnreadableMedia as error:
            return row | {"status": error.status, "error": error.cause}
        return row if self.thumbnails else row | {"thumbnail": None}


def failure_rows(job: Row, error: MediaprintError) -> list[Row]:
    """For a file that gave no result. A verdict on known content is kept for the models that were tried."""
    if not isinstance(error, UnreadableMedia | StoreError):  # a fault of the set-up, not of this file
        raise stopped_at(job["path"], error)
    row = {"path": job["path"], "status": getattr(error, "status", UNAVAILABLE), "error": str(error)}
    if "part" in job or (job["media_id"] and isinstance(error, UnreadableMedia)):
        return [row | {"media_id": job["media_id"], "part": job.get("part"), "model": name} for name in job["missing"]]
    return [row]
