"""A still and a video that share a region: a crop or screenshot of one moment, or a photo shown within the video."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from more_itertools import split_when

from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.media.video import Video
from mediaprint.models.model import Model
from mediaprint.verify.stills.partial import shared_part
from mediaprint.verify.video import sketch_geometry as geometry
from mediaprint.verify.video.overlay import ALL_CELLS, Overlay, best_cells
from mediaprint.verify.video.query_frames import PIECE_S, QueryFrames
from mediaprint.verify.video.reframed import Anchor, box_holding, lies_in
from mediaprint.verify.video.thresholds import THRESHOLDS
from mediaprint.verify.video.timeline import Timeline, length_s
from mediaprint.verify.video.views import View

_TRIES = 3
_AROUND_S = 2.1  # of a keyframe
_SAMPLE_S, _GAP_S = 0.25, 1.5


def find_moment(model: Model, still: np.ndarray, video: Fingerprint, anchors: Sequence[Anchor]) -> list[Match]:
    """At most one match, of the grey `still` as the query."""
    timeline = Timeline(model, video)
    best = sorted(anchors, key=lambda anchor: (-anchor.inliers, anchor.reference_s))[:_TRIES]
    matches = filter(None, (_moment_near(still, timeline, anchor) for anchor in best))
    return sorted(matches, key=lambda match: -match.score)[:1]


def _moment_near(still: np.ndarray, video: Timeline, anchor: Anchor) -> Match | None:
    """The moment is that of the sketch which is most like the still, since the keyframe may be a second away."""
    keyframe = video.keyframes.nearest(anchor.reference_s)
    overlay = Overlay(keyframe.grey, still, anchor.warp).refined()
    view = View(keyframe.box, best_cells(overlay.votes, overlay.inside), overlay.warp)
    whole = replace(view, cells=best_cells(overlay.inside * 1.0, overlay.inside))
    view = view if THRESHOLDS.still_part * whole.share <= view.share else whole
    if not view.is_large or not len(sketch := view.sketches([(0.0, still)])):
        return None
    steps = list(_sketches_around(sketch, view, video, keyframe.time_s))
    likeness, time_s, placements = max(steps, key=lambda step: step[0])
    is_nearer = 1 - likeness < THRESHOLDS.nearer_sketch * (1 - steps[0][0])
    # Two pictures that lie alike may share no more than their template, which the sketches of any moment show as well.
    lie_alike = np.abs(view.warp - np.eye(3)).max() < 0.1
    is_close = not lie_alike and overlay.likeness(view.cells) >= THRESHOLDS.still_keyframe
    is_alike = likeness >= THRESHOLDS.still_region_look and (is_nearer or is_close)
    if not is_alike and not shared_part(still, keyframe.grey, anchor.warp):
        return None
    box = geometry.onto(*view.box)
    moved = np.linalg.inv(box) @ placements[0] @ np.linalg.inv(placements[1]) @ box
    regions = View(view.box, ALL_CELLS if view.cells == whole.cells else view.cells, view.warp @ moved).regions()
    return Match(min(likeness, 1.0), anchor.distance, True, None, None, time_s, time_s, *regions)


def _sketches_around(
    sketch: np.ndarray, view: View, video: Timeline, time_s: float
) -> Iterator[tuple[float, float, geometry.Placements]]:
    """From that time outward: each sample's likeness, its time, and its placement, which follows the camera."""
    later, earlier = video.sketches_in(time_s, time_s + _AROUND_S), video.sketches_in(time_s - _AROUND_S, time_s)[::-1]
    for samples in (later, earlier):
        placements = view.placement, view.placement
        for sample in samples[:, None]:
            placements = geometry.refined(sketch, sample, placements)
            yield geometry.likeness(sketch, sample, placements), float(sample["time_s"][0]), placements


def find_photo(query: Fingerprint, video: Video, photo: np.ndarray, anchors: Sequence[Anchor]) -> list[Match]:
    """One match for each time that the query shows the grey `photo`. `video` is the query's file."""
    end_s, matches = length_s(query), list[Match]()
    frames = QueryFrames(video, end_s)
    for anchor in sorted(anchors, key=lambda anchor: (anchor.query_s // PIECE_S, -anchor.inliers, anchor.query_s)):
        if lies_in(anchor.query_s, matches) or not (frame := frames.at(anchor.query_s)):
            continue
        if shared := shared_part(frame.grey, photo, anchor.warp):
            overlay = Overlay(photo, frame.grey, anchor.warp).refined()
            first_s, last_s = (_shown_until(frames, overlay, frame.time_s, step) for step in (-_SAMPLE_S, _SAMPLE_S))
            times = {"query_start_s": round(first_s, 3), "query_end_s": round(min(end_s, last_s + _SAMPLE_S), 3)}
            matches.append(replace(shared.match(anchor.distance), **times))  # type: ignore[arg-type]
    matches.sort(key=lambda match: match.query_start_s or 0)
    runs = split_when(matches, lambda one, after: (after.query_start_s or 0) - (one.query_end_s or 0) > _GAP_S)
    return [_as_one(run) for run in runs]


def _as_one(run: list[Match]) -> Match:
    """A quick pan over a photo is followed in pieces."""
    return replace(
        run[0],
        query_end_s=max(match.query_end_s or 0 for match in run),
        query_region=box_holding(np.array([match.query_region for match in run])),
        reference_region=box_holding(np.array([match.reference_region for match in run])),
    )


def _shown_until(frames: QueryFrames, overlay: Overlay, time_s: float, step_s: float) -> float:
    """The last sample in that direction that still shows the photo, which may drift or grow."""
    cells = best_cells(overlay.votes, overlay.inside)
    least = THRESHOLDS.still_shown * overlay.likeness(cells)
    time_s -= time_s % _SAMPLE_S
    while frame := frames.at(time_s + step_s):
        overlay = Overlay(overlay.keyframe, frame.grey, overlay.warp)
        if overlay.likeness(cells) < 0.95:
            overlay = overlay.refined(cells)
        if overlay.likeness(cells) <= least:
            break
        time_s += step_s
    return time_s
