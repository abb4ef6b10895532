"""Which part of a reference a query shows, and where: fixed, or moving as a crop does that follows its subject."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace

import cv2
import numpy as np

from mediaprint.fingerprint import Region
from mediaprint.media.sketches import SIDE, SKETCH, sketch_pixels
from mediaprint.verify.stills.geometry import shared_regions
from mediaprint.verify.video.overlay import Cells, best_cells, cells_inside, laid, magnification
from mediaprint.verify.video.sketch_geometry import onto
from mediaprint.verify.video.thresholds import THRESHOLDS

_CORNERS = np.array([[0, 1, 1, 0], [0, 0, 1, 1], [1, 1, 1, 1]])
_BLANK_RANGE = 2
_BEYOND_S = 2.0  # how far a moving view is trusted before its first mark and after its last
_KEPT_WIDTH = 0.5  # of a moving crop, which all its places must have in common

Mark = tuple[float, np.ndarray]  # a time of the query, and the warp at that time


@dataclass(frozen=True, eq=False)
class View:
    box: np.ndarray  # of the reference's frame, which its keyframe shows
    cells: Cells  # of that box
    warp: np.ndarray  # from that box to the query's frame
    marks: tuple[Mark, ...] = ()  # in order of time, if it moves

    @property
    def placement(self) -> np.ndarray:
        return onto(*self.box) @ onto(*np.array(self.cells) / SIDE)

    @property
    def share(self) -> float:
        left, top, right, bottom = self.cells
        return (right - left) * (bottom - top) / SIDE**2

    @property
    def is_large(self) -> bool:
        """A shared logo, ticker or toolbar is a small part of both pictures."""
        left, top, right, bottom = self.cells
        shares = self.share, self.share * abs(np.linalg.det(self.warp))
        return min(right - left, bottom - top) >= 3 and max(shares) >= THRESHOLDS.least_region

    @property
    def span_s(self) -> tuple[float, float]:
        return (self.marks[0][0] - _BEYOND_S, self.marks[-1][0] + _BEYOND_S) if self.marks else (0.0, math.inf)

    def warp_at(self, time_s: float) -> np.ndarray:
        if not self.marks:
            return self.warp
        after = int(np.clip(np.searchsorted([mark[0] for mark in self.marks], time_s), 1, len(self.marks) - 1))
        (start_s, start), (end_s, end) = self.marks[after - 1 : after + 1]
        return start + (end - start) * (time_s - start_s) / (end_s - start_s)

    def following(self, seed_s: float, marks: Iterable[Mark]) -> "View | None":
        """This crop as it moves through the nearest `marks`, for as long as its places overlap well."""
        kept, inside = [(seed_s, self.warp)], cells_inside(self.warp)
        least = _KEPT_WIDTH * inside.sum()
        for time_s, warp in marks:
            shared = inside & cells_inside(warp)
            is_apart = all(abs(time_s - other_s) > 0.6 for other_s, _ in kept)
            if is_apart and is_crop(warp) and shared.sum() >= least:
                kept, inside = [*kept, (time_s, warp)], shared
        if max(np.abs(np.linalg.inv(warp) - np.linalg.inv(self.warp)).max() for _, warp in kept) < 0.25 / SIDE:
            return None
        return replace(self, cells=best_cells(inside * 1.0, inside), marks=tuple(sorted(kept, key=lambda one: one[0])))

    def sketches(self, frames: Iterable[tuple[float, np.ndarray]]) -> np.ndarray:
        """Of the query's frames, as the reference would have been sketched had it shown only this."""
        left, top, right, bottom = self.cells
        records = []
        for time_s, grey in frames:
            while magnification(self.warp, (64, 64), grey.shape) > 2.5:
                grey = cv2.resize(grey, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
            doubled = laid(grey, self.warp_at(time_s), (128, 128))
            pixels = sketch_pixels(cv2.resize(doubled, (64, 64), interpolation=cv2.INTER_AREA))
            if np.ptp(pixels[top:bottom, left:right]) > _BLANK_RANGE:
                records.append((time_s, (255 * self.box).round(), pixels))
        return np.array(records, SKETCH)

    def regions(self) -> tuple[Region, Region]:
        """In the query's frame and in the reference's. Where the cells end with the frame, its exact edge is taken."""
        inward = (np.array(self.cells) - best_cells(np.ones((SIDE, SIDE)), cells_inside(self.warp))) * (1, 1, -1, -1)
        whole = inward <= 1
        part = onto(*np.where(whole, (0, 0, 1, 1), np.array(self.cells) / SIDE))
        in_query, in_part = shared_regions(self.warp @ part)
        corners = onto(*self.box) @ part @ np.array([in_part[::2], in_part[1::2], (1, 1)])
        return in_query, Region(*corners[:2].T.ravel().round(4).tolist())


def within_reference(warp: np.ndarray) -> np.ndarray:
    """A crop cannot reach beyond its source. If it seems to, the camera has moved since the keyframe: move it back."""
    corners = np.linalg.solve(warp, _CORNERS)[:2]
    low, high = corners.min(axis=1), corners.max(axis=1)
    excess = np.minimum(low, 0) + np.maximum(high - 1, 0)
    across, down = excess * ((high - low < 1.04) & (np.abs(excess) < 0.2))
    return warp @ onto(across, down, 1 + across, 1 + down)


def is_crop(warp: np.ndarray) -> bool:
    """Whether the whole frame lies well within the keyframe. That of another take of the scene does not."""
    corners = np.linalg.solve(warp, _CORNERS)[:2]
    return bool(np.abs(corners - 0.5).max() < 0.56 and abs(np.linalg.det(warp)) > 1 / THRESHOLDS.largest_moving_crop)
