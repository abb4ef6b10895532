"""The edited copies of one file."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PIL import Image

from mediaprint.media.edits import EVERYDAY_EDITS
from mediaprint.media.paper_edits import PAPER_OPERATIONS
from mediaprint.media.partial_edits import PARTIAL_EDITS
from mediaprint.media.stills import Still
from mediaprint.pipelines.evaluate.pairs import EXCERPT_S
from mediaprint.pipelines.evaluate.sample import Sample

if TYPE_CHECKING:
    from mediaprint.media.video import Video

EDITED_SIDE = 1024  # a larger photo is shrunk first, which bounds the work
SMALLEST_SIDE = 16
REFERENCE_S = 30.0  # of each video's start


class Copy(NamedTuple):
    family: str
    edit: str
    step: float | None
    media: Still | Video


def edited_copies(media: Any, sample: Sample, seed: int) -> Iterator[Copy]:
    """One at a time. A copy depends on the seed and its edit alone, not on which other edits are made."""
    if min(media.info.width, media.info.height) < SMALLEST_SIDE:
        return iter(())
    return (_still_copies if media.info.kind == "image" else _video_copies)(media, sample, seed)


def _still_copies(still: Still, sample: Sample, seed: int) -> Iterator[Copy]:
    image = Image.fromarray(still.rgb(EDITED_SIDE))
    image.thumbnail((EDITED_SIDE, EDITED_SIDE))
    rgb = np.asarray(image)
    for name, operation in PAPER_OPERATIONS.items() if sample.includes("paper") else ():
        for step in sample.chosen(operation.steps):
            edited = operation.apply(rgb, step, _generator(seed, f"{name} {step}"))
            yield Copy("paper", name, float(step), Still.from_array(edited))
    for family, edits in (("everyday", EVERYDAY_EDITS), ("partial", PARTIAL_EDITS)):
        for name, edit in edits.items() if sample.includes(family) else ():
            yield Copy(family, name, None, Still.from_array(edit(rgb, _generator(seed, name))))


def _video_copies(video: Video, sample: Sample, seed: int) -> Iterator[Copy]:
    from mediaprint.media.video_clips import as_video, cut_clip
    from mediaprint.media.video_edits import EVERYDAY_VIDEO_EDITS

    if not sample.includes("everyday"):
        return
    latest_start_s = max(0.0, min(video.info.duration_s or 0, REFERENCE_S) - EXCERPT_S)
    clip = cut_clip(video, _generator(seed, "excerpt").uniform(0, latest_start_s), EXCERPT_S)
    for name, edit in EVERYDAY_VIDEO_EDITS.items() if clip.frames else ():
        yield Copy("everyday", name, None, as_video(edit(clip, _generator(seed, name))))


def _generator(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng([seed, zlib.crc32(name.encode())])
