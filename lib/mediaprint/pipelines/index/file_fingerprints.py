"""Fingerprinting one listed file. This runs in the decoding process, which imports no Spark."""

import math
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import BinaryIO, TypedDict, cast

from mediaprint.engine.isolation import extend_time_limit
from mediaprint.errors import MediaprintError, StoreError, UnreadableMedia
from mediaprint.fingerprint import Fingerprint
from mediaprint.lake.fingerprint_rows import FingerprintRow, from_row, info_row, to_row
from mediaprint.models.model import Model
from mediaprint.pipelines.reading import SLOWEST_DECODING, identified, opened, stopped_at
from mediaprint.sources.content import Content, is_unchanged
from mediaprint.vocabulary import Status

PART_S = 120.0
# Longer or larger videos wait for the second pass, which skips known content and spreads the rest over tasks.
DEFERRED_S, DEFERRED_BYTES = 1.5 * PART_S, 64 << 20
UNKNOWN_DURATION_S = 4 * 3600
REMEMBERED_CONTENTS = 200_000


class Job(TypedDict, total=False):
    """With the LOCATION columns."""

    path: str
    media_id: str | None
    missing: list[str]  # the models to run, if the content is still that of `media_id`
    outcome: str | None  # by the other models
    part: int  # of a long video, in the second pass
    parts: int


class Result(FingerprintRow, total=False):
    """One model's fingerprint, or one part of it. Without `model`, it speaks of the file alone."""

    path: str
    media_id: str | None
    size: int
    model: str
    part: int | None
    outcome: str  # on each file's first result only: its status for the summary, `pending` if it is deferred


class FileFingerprinter:
    """Serves one task."""

    def __init__(self, models: Mapping[str, Model], thumbnails: bool, timeout_s: int) -> None:
        self.models, self.thumbnails, self.timeout_s = models, thumbnails, timeout_s
        self.statuses: dict[tuple[str, str], str] = {}
        self.task = uuid.uuid4().hex  # makes the decoding process take a fresh copy, with nothing done

    def __call__(self, content: Content) -> list[Result]:
        job = cast(Job, content.location)
        if "part" in job:
            return self._part(content, job)
        if len(self.statuses) > REMEMBERED_CONTENTS:
            self.statuses.clear()
        with identified(content) as (file, media_id):
            own: Result = {"path": job["path"], "media_id": media_id, "size": file.seek(0, 2)}
            is_known = media_id == job["media_id"]
            wanted = job["missing"] if is_known else list(self.models)
            fresh = [name for name in wanted if (media_id, name) not in self.statuses]
            results = [own | self._fingerprint(name, file, own["size"]) for name in fresh]
        self.statuses |= {(media_id, result["model"]): result["status"] for result in results}
        statuses = [*(self.statuses[media_id, name] for name in wanted), job["outcome"] if is_known else None]
        results = results or [own]
        results[0]["outcome"] = min(filter(None, statuses), key=_precedence)
        return results

    def _part(self, content: Content, job: Job) -> list[Result]:
        span = job["part"] * PART_S, math.inf if job["part"] + 1 == job["parts"] else (job["part"] + 1) * PART_S
        own: Result = {"media_id": job["media_id"], "part": job["part"]}
        with content.open() as file:
            results = [own | self._fingerprint(name, file, 0, span) for name in job["missing"]]
        if not is_unchanged(job):
            raise StoreError("changed while it was being read")
        return results

    def _fingerprint(self, name: str, file: BinaryIO, size: int, span: tuple[float, float] | None = None) -> Result:
        model = self.models[name]
        row: Result = {"model": name}
        file.seek(0)
        try:
            with opened(file) as media:
                row = {**row, **info_row(media.info)}
                if media.info.kind == "video" and "video" in model.features.kinds:
                    seconds = media.info.duration_s or UNKNOWN_DURATION_S
                    if span is None and (seconds > DEFERRED_S or size > DEFERRED_BYTES):
                        return {**row, "status": Status.PENDING}
                    start_s, end_s = span or (0, seconds)
                    extend_time_limit(self.timeout_s + SLOWEST_DECODING * max(0, min(end_s, seconds) - start_s))
                row = {**row, **to_row(model.fingerprint(media, *span or ()))}
        except UnreadableMedia as error:
            return {**row, "status": error.status, "error": error.cause}
        return row if self.thumbnails else {**row, "thumbnail": None}


def media_id_in(content: Content) -> str:
    with identified(content) as (_, media_id):
        return media_id


def failure_rows(job: Job, error: MediaprintError) -> list[Result]:
    """For a file that gave no result. A verdict on known content is kept for the models that were tried."""
    if not isinstance(error, UnreadableMedia | StoreError):
        raise stopped_at(job["path"], error)
    status = getattr(error, "status", Status.UNAVAILABLE)
    row: Result = {"path": job["path"], "status": status, "error": str(error)}
    results = [row]
    if "part" in job or (job["media_id"] and isinstance(error, UnreadableMedia)):
        row |= {"media_id": job["media_id"], "part": job.get("part")}
        results = [{**row, "model": name} for name in job["missing"]]
    results[0]["outcome"] = status
    return results


def joined(parts: Iterable[Result]) -> Result:
    """One model's fingerprint of a long video, from its parts in order. It is `unavailable` if any part is."""
    parts = list(parts)
    troubled = [part for part in parts if part["status"] not in (Status.OK, Status.BLANK)]
    troubled.sort(key=lambda part: part["status"] != Status.UNAVAILABLE)
    coded = [part for part in parts if part["codes"]]
    if not coded or (troubled and troubled[0]["status"] == Status.UNAVAILABLE):
        return (troubled or parts)[0]
    whole = Fingerprint.concatenate(list(map(from_row, coded)))
    return {**coded[0], **to_row(replace(whole, damage=troubled[0]["error"] if troubled else None))}


def _precedence(status: str) -> tuple[bool, bool]:
    """With several models, a content counts by one that reads its kind."""
    return status != Status.PENDING, status == Status.UNSUPPORTED
