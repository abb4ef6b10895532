"""Two videos that share a region of the picture: one was cropped, zoomed, turned, or set among other things.

Local codes say where a keyframe of the reference lies in a frame of the query. That part of the query is then
sketched as the reference was, and the two are aligned like whole frames.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import cv2
import numpy as np

from mediaprint.fingerprint import Fingerprint, Match, Region
from mediaprint.media.keyframes import Keyframe
from mediaprint.media.sketches import SIDE, SKETCH, sketch_pixels
from mediaprint.media.video import Video
from mediaprint.models.model import Model
from mediaprint.verify.stills.geometry import shared_regions
from mediaprint.verify.video.cards import is_card
from mediaprint.verify.video.growth import Found, Seed, shared_segments
from mediaprint.verify.video.overlay import Cells, Overlay, best_cells, laid, magnification
from mediaprint.verify.video.query_frames import PIECE_S, QueryFrames
from mediaprint.verify.video.segments import Aligner, Segment
from mediaprint.verify.video.sketch_geometry import onto
from mediaprint.verify.video.thresholds import THRESHOLDS
from mediaprint.verify.video.timeline import Timeline

_ASTRAY_S = 0.8  # how far an anchor's frame may lie from the one that its keyframe shows
_FIRST_REACH_S, _WIDENING = 10.0, 4
_CHECKED_KEYFRAMES = 4
_BLANK_RANGE = 2


class Anchor(NamedTuple):
    """Keypoints of a reference's picture that fit a query's. A still's time is None."""

    query_s: float | None
    reference_s: float | None
    inliers: int
    distance: int
    warp: np.ndarray  # from the reference's picture to the query's, both taken as unit squares


class View(NamedTuple):
    """The cells of a keyframe's box that the query shows, and where."""

    box: np.ndarray
    warp: np.ndarray
    cells: Cells


def align_regions(
    model: Model,
    query: Fingerprint,
    video: Video,
    reference: Fingerprint,
    anchors: Sequence[Anchor],
    known: Sequence[Match] = (),
) -> list[Match]:
    """One match per shared segment, apart from those `known` as whole frames. `video` is the query's file."""
    pair = ReframedPair(model, query, video, reference, [one for one in anchors if not _lies_in(one.query_s, known)])
    return [
        match
        for segment, match in shared_segments(pair, 0)
        if not is_card(segment, pair.query, pair.reference) and np.mean(_lies_in(segment.query_s, known)) < 0.5
    ]


def _lies_in(times: np.ndarray | float | None, matches: Sequence[Match]) -> np.ndarray:
    spans = np.array([(match.query_start_s, match.query_end_s) for match in matches]).reshape(-1, 2)
    column = np.asarray(times)[..., None]
    return ((spans[:, 0] <= column) & (column <= spans[:, 1])).any(axis=-1)


class ReframedPair:
    def __init__(
        self, model: Model, query: Fingerprint, video: Video, reference: Fingerprint, anchors: list[Anchor]
    ) -> None:
        self.query, self.reference, self._anchors = Timeline(model, query), Timeline(model, reference), anchors
        self._frames = QueryFrames(video, self.query.length_s)

    def seeds(self) -> Iterator[Seed]:
        """Piece by piece of the query, so that each is decoded once, and the most keypoints first."""
        seeds = [
            Seed(anchor.query_s or 0.0, anchor.reference_s or 0.0, int(anchor.reference_s or 0), -anchor.inliers, row)
            for row, anchor in enumerate(self._anchors)
        ]
        return iter(sorted(seeds, key=lambda seed: (seed.query_s // PIECE_S, seed.distance, seed[:2])))

    def grow(self, seed: Seed, any_speed: bool) -> list[Found]:
        anchor, keyframe = self._anchors[seed.row], self.reference.keyframes.nearest(seed.reference_s)
        query_s, overlay = self._closest_frame(keyframe, seed.query_s, anchor.warp)
        if overlay is None:
            return []
        view = View(keyframe.box, overlay.warp, best_cells(overlay.votes, overlay.inside))
        if not _is_large(view) or overlay.likeness(view.cells) < THRESHOLDS.worth_sketching:
            return []
        found = []
        for segment in self._segments(view, query_s, keyframe.time_s):
            checked, likeness, whole_likeness = self._checked(view, segment)
            if whole_likeness >= THRESHOLDS.calm_region if segment.calm else likeness >= THRESHOLDS.moving_region:
                query_region, reference_region = _regions(checked)
                match = segment.as_match(anchor.distance, True)
                found.append(
                    Found(segment, replace(match, query_region=query_region, reference_region=reference_region))
                )
        return found

    def _closest_frame(self, keyframe: Keyframe, near_s: float, warp: np.ndarray) -> tuple[float, Overlay | None]:
        """Step from the anchor's frame toward the one that the keyframe shows. The warp follows the camera."""
        frames = list(self._frames.between(near_s - _ASTRAY_S, near_s + _ASTRAY_S))
        if not frames:
            return near_s, None
        start = int(np.argmin([abs(frame.time_s - near_s) for frame in frames]))
        first = Overlay(keyframe.grey, frames[start].grey, warp)
        cells = best_cells(first.votes, first.inside)
        first = first.refined(cells)
        best_s, best = frames[start].time_s, first
        for onward in (frames[start + 1 :], frames[:start][::-1]):
            last = first
            for frame in onward:
                overlay = Overlay(keyframe.grey, frame.grey, last.warp).refined(cells)
                if _support(overlay) <= _support(last):
                    break
                last = overlay
                if _support(overlay) > _support(best):
                    best_s, best = frame.time_s, overlay
        return best_s, best

    def _segments(self, view: View, query_s: float, reference_s: float) -> list[Segment]:
        """Only the seconds around the seed are sketched at first, and more while a segment reaches their end."""
        left, top, right, bottom = np.array(view.cells) / SIDE
        placement = onto(*view.box) @ onto(left, top, right, bottom)
        reach_s = _FIRST_REACH_S
        while True:
            start_s, end_s = query_s - reach_s, query_s + reach_s
            sketches = self._sketches(view, start_s, end_s)
            if not len(sketches):
                return []
            timeline = Timeline(self.query.model, self.query.fingerprint, sketches)
            aligner = Aligner(timeline, self.reference, THRESHOLDS.by_region)
            comparison, fit, _ = aligner.fit_sketches([(placement, placement)], query_s, reference_s, True)
            segments = aligner.segments(comparison, fit)
            if not any(segment.query.start_s < start_s + 2 or segment.query.end_s > end_s - 2 for segment in segments):
                return segments
            reach_s *= _WIDENING

    def _sketches(self, view: View, start_s: float, end_s: float) -> np.ndarray:
        """Of the query as the reference would have been sketched, had it shown only this."""
        left, top, right, bottom = view.cells
        records = []
        for time_s, grey in self._frames.between(start_s, end_s):
            while magnification(view.warp, (64, 64), grey.shape) > 2.5:
                grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            square = cv2.resize(laid(grey, view.warp, (128, 128)), (64, 64), interpolation=cv2.INTER_AREA)
            pixels = sketch_pixels(square)
            if np.ptp(pixels[top:bottom, left:right]) > _BLANK_RANGE:
                records.append((time_s, (255 * view.box).round(), pixels))
        return np.array(records, SKETCH)

    def _checked(self, view: View, segment: Segment) -> tuple[View, float, float]:
        """The view that the segment's keyframes bear out, and their likeness in it and in all that the frames share."""
        order, overlays = np.argsort(segment.reference_s), []
        for keyframe in self.reference.keyframes.between(*segment.reference, _CHECKED_KEYFRAMES):
            query_s = float(np.interp(keyframe.time_s, segment.reference_s[order], segment.query_s[order]))
            warp = view.warp @ np.linalg.inv(onto(*view.box)) @ onto(*keyframe.box)
            options = [
                Overlay(keyframe.grey, frame.grey, warp).refined(view.cells)
                for frame in self._frames.near(query_s, 0.3)[:2]
                if np.abs(keyframe.box - view.box).max() < 0.03
            ]
            overlays += sorted(options, key=_support)[-1:]
        if not overlays:
            return view, 0.0, 0.0
        best = max(overlays, key=_support)
        cells = best_cells(np.mean([overlay.votes for overlay in overlays], axis=0), best.inside)
        likeness, whole_likeness = np.mean(
            [(overlay.likeness(view.cells), overlay.likeness((0, 0, SIDE, SIDE))) for overlay in overlays], axis=0
        )
        return View(view.box, best.warp, cells), likeness, whole_likeness


def _support(overlay: Overlay) -> float:
    return float(np.maximum(overlay.votes, 0).sum())


def _is_large(view: View) -> bool:
    """A shared logo, ticker or toolbar is a small part of both pictures."""
    left, top, right, bottom = view.cells
    share = (right - left) * (bottom - top) / SIDE**2
    shares = share, share * abs(np.linalg.det(view.warp))
    return min(right - left, bottom - top) >= 3 and max(shares) >= THRESHOLDS.least_region


def _regions(view: View) -> tuple[Region, Region]:
    """In the query's frame and in the reference's. Where the cells end with the frame, its exact edge is taken."""
    wider = np.clip(np.array(view.cells) + (-0.9, -0.9, 0.9, 0.9), 0, SIDE) / SIDE
    in_query, in_cells = shared_regions(view.warp @ onto(*wider))
    corners = onto(*view.box) @ onto(*wider) @ np.array([in_cells[::2], in_cells[1::2], (1, 1)])
    return in_query, Region(*corners[:2].T.ravel().round(4).tolist())
