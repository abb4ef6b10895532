"""The training vectors of one file, and the changes that edits make to them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from mediaprint.errors import UnreadableMedia
from mediaprint.features.contract import Features
from mediaprint.projection.training_set import TrainingSet
from mediaprint.vocabulary import Status

if TYPE_CHECKING:
    from mediaprint.media.stills import Still
    from mediaprint.media.video import Video

EDITED_SIDE = 512
# Each edit of a video costs an encoding, so only excerpts are edited, and each in a few ways.
EXCERPT_S, EXCERPT_EVERY_S, EXCERPT_SIDE = 4.0, 60.0, 256
EDITS_PER_EXCERPT = 2
# Left out: edits that move the timing, and those that a search undoes by mirroring or trimming.
VIDEO_EDITS = ("recompress", "frame_rate", "tone", "logo_and_ticker", "crop", "rotate")


def training_set_of(features: Features, with_edits: bool, media: Any, row: Mapping[str, Any]) -> TrainingSet:
    kind = media.info.kind
    if kind not in features.kinds:
        raise UnreadableMedia(Status.UNSUPPORTED, f"{features.name} features do not read {kind}s")
    part = TrainingSet(files=1)
    for vectors in [features.of_still(media)] if kind == "image" else features.of_video(media, 0.0, math.inf):
        part.contents.add(vectors.values[vectors.variant == 0])
    if with_edits and part.contents.count:
        # Seeded by content, so a file gets the same edits in whichever task it lands.
        rng = np.random.default_rng(int(row["media_id"], 16))
        for changes in edit_changes(features, media, rng):
            part.changes.add(changes)
    return part


def edit_changes(features: Features, media: Any, rng: np.random.Generator) -> Iterator[np.ndarray]:
    """For one edited copy after another, rows of what the edit did to a vector."""
    if features.name == "local":
        from mediaprint.features.local_training import keypoint_changes

        return keypoint_changes(media, rng)
    return (_still_changes if media.info.kind == "image" else _video_changes)(features, media, rng)


def _still_changes(features: Any, still: Still, rng: np.random.Generator) -> Iterator[np.ndarray]:
    from mediaprint.media.edits import TRAINING_EDITS
    from mediaprint.media.stills import Still

    rgb = still.rgb(EDITED_SIDE)
    original = Still.from_array(rgb)
    for edit in TRAINING_EDITS.values():
        if (change := features.training_pair(original, Still.from_array(edit(rgb, rng)))) is not None:
            yield change[None]


def _video_changes(features: Features, video: Video, rng: np.random.Generator) -> Iterator[np.ndarray]:
    from mediaprint.media.video_clips import as_video, cut_clip
    from mediaprint.media.video_edits import EVERYDAY_VIDEO_EDITS

    duration_s = video.info.duration_s or 0.0
    for _ in range(1 + int(duration_s // EXCERPT_EVERY_S)):
        clip = cut_clip(video, rng.uniform(0, max(0.0, duration_s - EXCERPT_S)), EXCERPT_S, EXCERPT_SIDE)
        if not clip.frames or not (before := _by_time(features, as_video(clip))):
            continue
        for name in rng.choice(VIDEO_EDITS, EDITS_PER_EXCERPT, replace=False):
            after = _by_time(features, as_video(EVERYDAY_VIDEO_EDITS[name](clip, rng)))
            yield np.array([after[tick] - before[tick] for tick in after if tick in before])


def _by_time(features: Features, video: Video) -> dict[int, np.ndarray]:
    """The plain vectors, by the twelfth of a second that each belongs to."""
    return {
        round(12 * time_s): values
        for chunk in features.of_video(video, 0.0, math.inf)
        for values, time_s, variant in zip(chunk.values, chunk.time_s, chunk.variant, strict=True)
        if variant == 0
    }
