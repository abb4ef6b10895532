"""The moment of a video that a still was taken from."""

import numpy as np

from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.media.active_picture import active_box
from mediaprint.media.sketches import read_sketches, sketch_of, square_of
from mediaprint.media.thumbnails import thumbnail_picture
from mediaprint.models.model import Model
from mediaprint.verify.video import sketch_geometry as geometry
from mediaprint.verify.video.thresholds import THRESHOLDS
from mediaprint.verify.video.tracks import nearest_rows

_TRIES = 4
_NEIGHBOURS = 40  # samples on either side of a seed, since a held picture is seeded at few of its places


def find_still(model: Model, query: Fingerprint, reference: Fingerprint, seeds: np.ndarray) -> list[Match]:
    """At most one match. Its start and end are the same moment, and only the video's side has them."""
    video_side = int(query.info.kind == "image")
    still, video = (query, reference) if video_side else (reference, query)
    seeds = seeds[np.lexsort(seeds.T[[1, 0, 2, 3]])]
    times, distance = video.time_s[seeds[:, video_side]], int(seeds[0, 3])
    if verified := bool(still.thumbnail and video.thumbnail):
        picture, sketches = _sketch(still.thumbnail or b""), read_sketches(video.thumbnail or b"")
        tries = zip(times[:_TRIES], seeds[:, 2], strict=False)
        score, time_s = max(_best_near(picture, sketches, *attempt, video_side) for attempt in tries)
        accepted = score >= float(np.interp((distance / max(model.radius, 1)) ** 2, (0, 1), THRESHOLDS.still_look))
    else:
        score, time_s = 1 - distance / model.bits, float(times[0])
        accepted = distance <= THRESHOLDS.unverified_still * model.radius
    bounds = (None, None, time_s, time_s) if video_side else (time_s, time_s, None, None)
    return [Match(min(score, 1.0), distance, verified, *bounds)] if accepted else []


def _sketch(thumbnail: bytes) -> np.ndarray:
    grey = thumbnail_picture(thumbnail)
    box = active_box(grey[None])
    return read_sketches(sketch_of(square_of(grey, box), box, grey.shape, 0.0))


def _best_near(
    picture: np.ndarray, sketches: np.ndarray, time_s: float, orientation: int, video_side: int
) -> tuple[float, float]:
    """The likeness and time of the sample near `time_s` that is most like the picture."""
    row = int(nearest_rows(sketches["time_s"], np.array(time_s)))
    sides = (picture, sketches[row : row + 1])[:: 1 if video_side else -1]
    placements = geometry.best_of(sides[0], sides[1], geometry.guesses(sides[0], sides[1], orientation))
    near = sketches[max(0, row - _NEIGHBOURS) : row + _NEIGHBOURS + 1]
    wanted = geometry.look(geometry.detail(picture, placements[1 - video_side]))[0]
    likeness = geometry.look(geometry.detail(near, placements[video_side])) @ wanted
    return float(likeness.max()), float(near["time_s"][likeness.argmax()])
