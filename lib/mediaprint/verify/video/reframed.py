"""Two videos that share a region of the picture: one was cropped, zoomed, turned, or set among other things.

Local codes say where a keyframe of the reference lies in a frame of the query. That part of the query is then
sketched as the reference was, and the two are aligned like whole frames.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mediaprint.fingerprint import Fingerprint, Match, Region
from mediaprint.media.video import Video
from mediaprint.models.model import Model
from mediaprint.verify.video.cards import is_card
from mediaprint.verify.video.growth import Found, Seed, shared_segments
from mediaprint.verify.video.overlay import Overlay, best_cells, cells_inside
from mediaprint.verify.video.pages import are_other_pages
from mediaprint.verify.video.query_frames import PIECE_S, QueryFrames
from mediaprint.verify.video.segments import Aligner, Segment
from mediaprint.verify.video.thresholds import THRESHOLDS
from mediaprint.verify.video.timeline import Timeline
from mediaprint.verify.video.views import Mark, View, is_crop, within_reference

_ASTRAY_S = 0.8  # how far an anchor's frame may lie from the one that its keyframe shows
_FIRST_REACH_S, _WIDENING = 10.0, 4
_CHECKED_KEYFRAMES = 4
_BENEFIT = 0.1  # votes for each cell: what moves fast seldom agrees, but lies in the region all the same
_SAME_BOX = _DISPLACED = 0.03  # of the picture


class Anchor(NamedTuple):
    """Keypoints of a reference's picture that fit a query's. A still's time is 0."""

    query_s: float
    reference_s: float
    inliers: int
    distance: int
    warp: np.ndarray  # from the reference's picture to the query's, both taken as unit squares


def align_regions(
    model: Model,
    query: Fingerprint,
    video: Video,
    reference: Fingerprint,
    anchors: Sequence[Anchor],
    known: Sequence[Match] = (),
) -> list[Match]:
    """One match per shared segment, apart from those `known` as whole frames. `video` is the query's file."""
    pair = ReframedPair(model, query, video, reference, anchors)
    matches: list[Match] = []
    for segment, match in shared_segments(pair, 0):
        if np.mean(lies_in(segment.query_s, known)) < 0.5 and not is_card(segment, pair.query, pair.reference):
            matches[-1:] = _joined(matches[-1], match) if matches else [match]
    return matches


def lies_in(times: np.ndarray | float, matches: Sequence[Match]) -> np.ndarray:
    spans = np.array([(match.query_start_s, match.query_end_s) for match in matches]).reshape(-1, 2)
    column = np.asarray(times)[..., None]
    return np.asarray(((spans[:, 0] <= column) & (column <= spans[:, 1])).any(axis=-1))


class ReframedPair:
    def __init__(
        self, model: Model, query: Fingerprint, video: Video, reference: Fingerprint, anchors: Sequence[Anchor]
    ) -> None:
        self.query, self.reference = Timeline(model, query), Timeline(model, reference)
        self._anchors = sorted(anchors, key=lambda anchor: anchor[:2])
        self._anchor_s = np.array([anchor.query_s for anchor in self._anchors])
        self._frames = QueryFrames(video, self.query.length_s)
        self._settled = lru_cache(32)(self._settle)

    def seeds(self) -> Iterator[Seed]:
        """Piece by piece of the query, so that each is decoded once, and the most keypoints first."""
        seeds = [Seed(*one[:2], row, -one.inliers, row) for row, one in enumerate(self._anchors)]
        return iter(sorted(seeds, key=lambda seed: (seed.query_s // PIECE_S, seed.distance)))

    def grow(self, seed: Seed, any_speed: bool) -> list[Found]:
        if not (settled := self._settled(seed.row)):
            return []
        query_s, view = settled
        found = self._found(view, query_s, seed)
        if np.abs((warp := within_reference(view.warp)) - view.warp).max() > _DISPLACED:
            inside = cells_inside(warp)
            moved = View(view.box, best_cells(inside * 1.0, inside), warp)
            found = max(found, self._found(moved, query_s, seed), key=_worth)
        if is_crop(view.warp) and (moving := view.following(query_s, self._marks(seed, view))) and moving.is_large:
            found = max(found, self._found(moving, query_s, seed), key=_worth)
        return found

    def _settle(self, row: int) -> tuple[float, View] | None:
        """The time of the frame that an anchor's keyframe shows, and what it shows of it."""
        anchor = self._anchors[row]
        keyframe = self.reference.keyframes.nearest(anchor.reference_s)
        if not (closest := self._frames.closest(keyframe.grey, anchor.warp, anchor.query_s, _ASTRAY_S)):
            return None
        query_s, overlay = closest
        view = View(keyframe.box, best_cells(overlay.votes, overlay.inside), overlay.warp)
        return (query_s, view) if view.is_large and overlay.likeness(view.cells) >= THRESHOLDS.worth_sketching else None

    def _marks(self, seed: Seed, view: View) -> Iterator[Mark]:
        """Where the keyframes around the seed's lie in the query, the nearest first."""
        near = range(*np.searchsorted(self._anchor_s, [seed.query_s - _FIRST_REACH_S, seed.query_s + _FIRST_REACH_S]))
        best = {self._anchors[row].reference_s: row for row in sorted(near, key=lambda row: self._anchors[row].inliers)}
        for reference_s in sorted(best, key=lambda time_s: abs(time_s - seed.reference_s))[1:7]:
            if (settled := self._settled(best[reference_s])) and np.abs(settled[1].box - view.box).max() < _SAME_BOX:
                yield settled[0], settled[1].warp

    def _found(self, view: View, query_s: float, seed: Seed) -> list[Found]:
        found = []
        for segment in self._segments(view, query_s, seed.reference_s):
            if regions := self._regions(view, segment):
                match = segment.as_match(self._anchors[seed.row].distance, verified=True)
                found.append(Found(segment, replace(match, query_region=regions[0], reference_region=regions[1])))
        return found

    def _segments(self, view: View, query_s: float, reference_s: float) -> list[Segment]:
        """Only the seconds around the seed are sketched at first, and more while a segment reaches their end."""
        reach_s, (first_s, last_s) = _FIRST_REACH_S, view.span_s
        while True:
            start_s, end_s = query_s - reach_s, query_s + reach_s
            sketches = view.sketches(self._frames.between(max(start_s, first_s), min(end_s, last_s)))
            if not len(sketches):
                return []
            query = Timeline(self.query.model, self.query.fingerprint, sketches)
            aligner = Aligner(query, self.reference, THRESHOLDS.by_sketches)
            comparison, fit, _ = aligner.fit_sketches([(view.placement, view.placement)], query_s, reference_s, True)
            segments = aligner.segments(comparison, fit)
            if not any(segment.query.start_s < start_s + 2 or segment.query.end_s > end_s - 2 for segment in segments):
                return segments
            reach_s *= _WIDENING

    def _regions(self, view: View, segment: Segment) -> tuple[Region, Region] | None:
        """If the segment's keyframes bear it out. Where nothing moves, all that the frames share has to agree."""
        # With the region free as well as the speed, a few seconds of another take's pan can agree loosely.
        is_long = segment.query.length_s >= min(THRESHOLDS.ample_region_s, 0.9 * self.query.length_s)
        if segment.score < (THRESHOLDS.long_region if is_long else THRESHOLDS.brief_region):
            return None
        overlays = list(self._overlays(view, segment))
        likeness = np.mean([overlay.likeness() for overlay in overlays] or 0)
        if segment.calm and (likeness < THRESHOLDS.calm_region or are_other_pages(overlays)):
            return None
        # In quick footage no sample may come near enough to a keyframe, so the motion can speak for itself.
        overlays = [overlay for overlay in overlays if overlay.likeness(view.cells) >= THRESHOLDS.moving_region]
        if not overlays:
            return view.regions() if is_long else None
        if view.marks:
            places = [View(view.box, best_cells(one.inside * 1.0, one.inside), one.warp).regions() for one in overlays]
            return box_holding(np.array(places)[:, 0]), box_holding(np.array(places)[:, 1])
        warp = np.median([overlay.warp for overlay in overlays], axis=0)
        cells = best_cells(np.mean([overlay.votes for overlay in overlays], axis=0) + _BENEFIT, cells_inside(warp))
        return View(view.box, cells, warp).regions()

    def _overlays(self, view: View, segment: Segment) -> Iterator[Overlay]:
        order = np.argsort(segment.reference_s)
        keyframes = self.reference.keyframes.between(*segment.reference, _CHECKED_KEYFRAMES)
        for keyframe in (one for one in keyframes if np.abs(one.box - view.box).max() < _SAME_BOX):
            query_s = float(np.interp(keyframe.time_s, segment.reference_s[order], segment.query_s[order]))
            if closest := self._frames.closest(keyframe.grey, view.warp_at(query_s), query_s, 0.3):
                yield closest[1]


def _worth(found: list[Found]) -> float:
    return max((one.segment.evidence for one in found), default=0.0)


def box_holding(regions: np.ndarray) -> Region:
    return Region(*regions[:, :2].min(axis=0).tolist(), *regions[:, 2:].max(axis=0).tolist())


def _joined(first: Match, second: Match) -> list[Match]:
    """A crop that travels far is found in pieces, which make one match if the second goes on where the first ends."""
    times = np.array(
        [[one.query_start_s, one.query_end_s, one.reference_start_s, one.reference_end_s] for one in (first, second)]
    )
    speed = first.speed or 1.0
    ends, starts = (times[0, 3], times[1, 2]) if speed > 0 else (times[0, 2], times[1, 3])
    gap_s = times[1, 0] - times[0, 1]
    if gap_s > 2 or abs(ends + gap_s * speed - starts) > 0.5 or abs((second.speed or 1.0) / speed - 1) > 0.15:
        return [first, second]
    return [
        replace(
            first,
            score=float(np.average([first.score, second.score], weights=times[:, 1] - times[:, 0])),
            query_end_s=float(times[:, 1].max()),
            reference_start_s=float(times[:, 2].min()),
            reference_end_s=float(times[:, 3].max()),
            query_region=box_holding(np.array([first.query_region, second.query_region])),
            reference_region=box_holding(np.array([first.reference_region, second.reference_region])),
        )
    ]
