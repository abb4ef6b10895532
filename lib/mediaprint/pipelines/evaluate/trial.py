"""Trying the models on one file and on its edited copies."""

import pickle
import time
from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypedDict

from mediaprint.engine.isolation import extend_time_limit
from mediaprint.errors import UnreadableMedia
from mediaprint.fingerprint import Fingerprint
from mediaprint.models.model import Model
from mediaprint.pipelines.evaluate.copies import REFERENCE_S, Copy, edited_copies
from mediaprint.pipelines.evaluate.pairs import is_partial_copy, pair_distance, verdict
from mediaprint.pipelines.evaluate.sample import Sample
from mediaprint.vocabulary import Status

COPY_TIMEOUT_S = 120


class Outcome(TypedDict):
    family: str
    edit: str
    step: float | None
    distance: int | None
    matched: bool


class Trial(TypedDict):
    media_id: str
    kind: str
    model: str
    seconds: float
    fingerprint: bytes | None  # pickled
    outcomes: list[Outcome]


def trial(
    models: Sequence[Model], sample: Sample, to_edit: Collection[str], media: Any, file: Mapping[str, Any]
) -> list[Trial]:
    """A row per model that reads this kind of media, with the file's fingerprint and the outcome of each edit."""
    timed = {model: _timed(model, media) for model in models if media.info.kind in model.features.kinds}
    outcomes: dict[Model, list[Outcome]] = {model: [] for model in timed}
    for copy in edited_copies(media, sample, int(file["media_id"], 16)) if timed and file["path"] in to_edit else ():
        extend_time_limit(COPY_TIMEOUT_S)
        for model, (original, _) in timed.items():
            outcomes[model].append(_outcome(model, copy, original))
    return [
        {
            "media_id": file["media_id"],
            "kind": media.info.kind,
            "model": model.name,
            "seconds": seconds,
            "fingerprint": pickle.dumps(original) if len(original.codes) else None,
            "outcomes": outcomes[model],
        }
        for model, (original, seconds) in timed.items()
    ]


def _timed(model: Model, media: Any) -> tuple[Fingerprint, float]:
    """CPU time, which a busy machine does not inflate."""
    started = time.process_time()
    fingerprint = model.fingerprint(media, 0.0, REFERENCE_S)
    if fingerprint.damage and not len(fingerprint.codes):
        raise UnreadableMedia(Status.CORRUPT, fingerprint.damage)
    return fingerprint, time.process_time() - started


def _outcome(model: Model, copy: Copy, original: Fingerprint) -> Outcome:
    fingerprint = model.fingerprint(copy.media)
    distance = pair_distance(model, fingerprint, original)
    # Any one moment makes a video a candidate, and the alignment starts from those within the radius.
    is_candidate = distance is not None and (distance <= model.radius or original.info.kind == "video")
    matched = is_candidate and verdict(model, fingerprint, original) is not None
    if copy.family == "partial" and original.thumbnail and not matched:
        matched = is_partial_copy(copy.media, original.thumbnail)  # type: ignore[arg-type]
    return {"family": copy.family, "edit": copy.edit, "step": copy.step, "distance": distance, "matched": matched}
