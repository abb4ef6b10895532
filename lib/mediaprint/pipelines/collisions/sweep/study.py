"""Reading one file of the sample: its vectors, and those of edited copies. This runs in the decoding process."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from mediaprint.features.contract import Features, Vectors
from mediaprint.features.training import edit_changes
from mediaprint.fingerprint import Fingerprint
from mediaprint.models.model import Model

SEGMENT_S, EXCERPT_S = 15.0, 5.0
CHANGES_PER_SEGMENT = 2


class Role(StrEnum):
    TRAINING = auto()
    TESTING = auto()


class Task(NamedTuple):
    """What to do with one file."""

    role: Role
    is_edited: bool
    starts_s: tuple[float, ...] = (0.0,)  # of a video's segments


@dataclass
class Item:
    """A picture, or a segment of a video."""

    media_id: str
    vectors: Vectors
    seconds: float = 0.0
    evidence: Fingerprint | None = None  # by the model that tells copies from unrelated files
    copies: list[Vectors] = field(default_factory=list)  # one for each edit, even if that left it blank
    changes: list[np.ndarray] = field(default_factory=list)  # what edits do to a vector, for `robust`


def study(
    features: Features, judge: Model, tasks: Mapping[str, Task], media: Any, file: Mapping[str, Any]
) -> list[Item]:
    task, rng = tasks[file["path"]], np.random.default_rng(int(file["media_id"], 16))
    items = []
    for start_s in task.starts_s:
        vectors = _vectors(features, media, start_s)
        if not len(vectors.values):
            continue
        seconds = min(SEGMENT_S, (media.info.duration_s or 0) - start_s)
        item = Item(file["media_id"], Vectors(vectors.values, vectors.time_s, vectors.variant), seconds)
        if task.role == Role.TESTING:
            seen = vectors if features == judge.features else _vectors(judge.features, media, start_s)
            codes = judge.encode(seen.values)
            item.evidence = Fingerprint(media.info, codes, seen.time_s, seen.variant, seen.thumbnail)
        items.append(item)
    if items and task.is_edited and task.role == Role.TESTING:
        items[0].copies = [_vectors(features, copy) for copy in _edited(media, items[0], rng)]
    elif items and task.is_edited:
        most = None if media.info.kind == "image" else CHANGES_PER_SEGMENT * len(items)
        items[0].changes = list(islice(edit_changes(features, media, rng), most))
    return items


def _vectors(features: Features, media: Any, start_s: float = 0.0) -> Vectors:
    if media.info.kind == "image":
        return features.of_still(media)
    parts = [part for part in features.of_video(media, start_s, start_s + SEGMENT_S) if len(part.values)]
    if not parts:
        return Vectors(np.empty((0, 0)), np.empty(0), np.empty(0, np.int16))
    return Vectors(
        np.concatenate([part.values for part in parts], dtype=np.float32),
        np.concatenate([part.time_s for part in parts]),
        np.concatenate([part.variant for part in parts]),
        b"".join(part.thumbnail or b"" for part in parts) or None,
    )


def _edited(media: Any, item: Item, rng: np.random.Generator) -> Iterator[Any]:
    """The everyday edits of a picture, or of an excerpt from the middle of the segment."""
    if media.info.kind == "image":
        from mediaprint.pipelines.evaluate.copies import edited_copies
        from mediaprint.pipelines.evaluate.sample import Sample

        yield from (copy.media for copy in edited_copies(media, Sample(edits="everyday"), int(item.media_id, 16)))
        return
    from mediaprint.media.video_clips import as_video, cut_clip
    from mediaprint.media.video_edits import EVERYDAY_VIDEO_EDITS

    clip = cut_clip(media, max(0.0, float(np.median(item.vectors.time_s)) - EXCERPT_S / 2), EXCERPT_S)
    if clip.duration_s > EXCERPT_S - 1:  # a shorter one, sped up, may be too short for a code
        yield from (as_video(edit(clip, rng)) for edit in EVERYDAY_VIDEO_EDITS.values())
