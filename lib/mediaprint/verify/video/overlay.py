"""A query's frame laid on a reference's keyframe, to place it exactly and to see which part of it is shared.

A warp is a 3x3 matrix from the keyframe to the frame, both taken as unit squares.
"""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from mediaprint.media.sketches import SIDE
from mediaprint.media.thumbnails import resized
from mediaprint.verify.stills.geometry import moved
from mediaprint.verify.stills.overlaying import overlaid

Cells = tuple[int, int, int, int]  # left, top, right and bottom in a grid of SIDE x SIDE; the last two are exclusive
ALL_CELLS: Cells = (0, 0, SIDE, SIDE)

_STEPS = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 8, 2e-3)
_MOST_DRIFT = 0.25  # by which refining may change a warp
_NOISE = 2.0  # energy of detail, in squared grey levels, that compression adds or removes
_BOLD, _SAME = 20.0, 0.9  # the energy of print, and its correlation with a copy
_AGREEING = 0.35  # the correlation of a cell that speaks neither for nor against


@dataclass(frozen=True, eq=False)
class Overlay:
    keyframe: np.ndarray
    frame: np.ndarray
    warp: np.ndarray

    def refined(self, cells: Cells = ALL_CELLS) -> "Overlay":
        """Moved to where those cells of the keyframe fit best."""
        keyframe, frame = (_levelled(picture) for picture in self._at_one_scale)
        left, top, right, bottom = (np.array(cells) * (keyframe.shape[::-1] * 2) / SIDE).round().astype(int)
        to_part = np.array([[1, 0, -left], [0, 1, -top], [0, 0, 1]]) @ to_pixels(keyframe.shape)
        start = (to_pixels(frame.shape) @ self.warp @ np.linalg.inv(to_part))[:2].astype(np.float32)
        part = keyframe[top:bottom, left:right]
        try:
            _, found = cv2.findTransformECC(part, frame, start, cv2.MOTION_AFFINE, _STEPS, None, 1)  # type: ignore[call-overload]
        except cv2.error:  # its way of saying that the pictures do not correlate
            return self
        warp = np.linalg.inv(to_pixels(frame.shape)) @ np.vstack([found, (0, 0, 1)]) @ to_part
        drift = np.abs(np.linalg.solve(self.warp, warp) - np.eye(3)).max()
        return Overlay(self.keyframe, self.frame, warp) if drift < _MOST_DRIFT else self

    def tracked(self) -> "Overlay":
        """Refined from further off, as stills are. That takes longer, and needs most of the picture to keep still."""
        found = overlaid(self.frame, self.keyframe, self.warp)
        if found is None:
            return self.refined()
        corners = np.array([[0.2, 0.2], [0.8, 0.2], [0.5, 0.8]], np.float32)
        affine = cv2.getAffineTransform(corners, moved(corners, found.warp).astype(np.float32))
        return Overlay(self.keyframe, self.frame, np.vstack([affine, (0, 0, 1)])).refined()

    @cached_property
    def inside(self) -> np.ndarray:
        return cells_inside(self.warp)

    @cached_property
    def votes(self) -> np.ndarray:
        """Per cell, positive where the detail agrees and negative where it differs. Without detail it is near 0."""
        correlation, weight = self._agreement
        return np.maximum(correlation - _AGREEING, -_AGREEING) * weight

    @property
    def support(self) -> float:
        return float(np.maximum(self.votes, 0).sum())

    def likeness(self, cells: Cells = ALL_CELLS) -> float:
        """The mean correlation of the detail in those cells."""
        left, top, right, bottom = cells
        correlation, weight = (values[top:bottom, left:right] for values in self._agreement)
        return float((correlation * weight).sum() / (weight.sum() + 1e-3))

    @property
    def conflict(self) -> float:
        """Of the cells in which both have detail, the share in which it differs. A caption adds little to it."""
        weaker = self._energies[1:].min(axis=0)
        weight = self.inside * weaker / (weaker + _BOLD)
        return float(weight[self._agreement[0] < _SAME].sum() / (weight.sum() + 1))

    @cached_property
    def _agreement(self) -> tuple[np.ndarray, np.ndarray]:
        """Per cell, the correlation of the detail and its weight."""
        shared, own, others = self._energies
        stronger = np.maximum(own, others)
        return shared / np.sqrt(own * others + 1e-3), self.inside * stronger / (stronger + _NOISE)

    @cached_property
    def _energies(self) -> np.ndarray:
        keyframe, frame = self._at_one_scale
        one, other = _detail(keyframe), _detail(laid(frame, self.warp, keyframe.shape))
        return np.stack([_per_cell(product) for product in (one * other, one * one, other * other)])

    @cached_property
    def _at_one_scale(self) -> tuple[np.ndarray, np.ndarray]:
        """The finer of the two is shrunk to the other's resolution."""
        scale = magnification(self.warp, self.keyframe.shape, self.frame.shape)
        return _shrunk(self.keyframe, max(scale, 0.4)), _shrunk(self.frame, 1 / scale)


def cells_inside(warp: np.ndarray) -> np.ndarray:
    """Per cell, whether the frame reaches over nearly all of it."""
    across, down = np.meshgrid(*[(np.arange(2 * SIDE) // 2 + np.tile([0.2, 0.8], SIDE)) / SIDE] * 2)
    points = warp[:2] @ np.stack([across.ravel(), down.ravel(), np.ones(across.size)])
    return ((points >= 0) & (points <= 1)).reshape(2, SIDE, 2, SIDE, 2).all(axis=(0, 2, 4))


def best_cells(votes: np.ndarray, inside: np.ndarray) -> Cells:
    """The box within `inside` that has the most votes. Cells without detail are taken in."""
    sums = cv2.integral(np.where(inside, votes + 0.02, -1e3).astype(np.float64))
    rows = sums[None] - sums[:, None]
    totals = rows[:, :, None] - rows[:, :, :, None]  # by top, bottom, left and right
    ascending = np.triu(np.ones(sums.shape, bool), 1)
    best = np.where(ascending[:, :, None, None] & ascending, totals, -np.inf).argmax()
    top, bottom, left, right = map(int, np.unravel_index(best, totals.shape))
    return left, top, right, bottom


def laid(frame: np.ndarray, warp: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """What the frame shows of the keyframe, at that size."""
    moving = (to_pixels(frame.shape) @ warp @ np.linalg.inv(to_pixels(shape)))[:2]
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(frame, moving, shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)


def magnification(warp: np.ndarray, keyframe_shape: tuple[int, ...], frame_shape: tuple[int, ...]) -> float:
    """Pixels of the frame across one of the keyframe."""
    return float(np.sqrt(abs(np.linalg.det(warp)) * np.prod(frame_shape) / np.prod(keyframe_shape)))


def to_pixels(shape: tuple[int, ...]) -> np.ndarray:
    return np.array([[shape[1], 0, -0.5], [0, shape[0], -0.5], [0, 0, 1]])


def _shrunk(grey: np.ndarray, scale: float) -> np.ndarray:
    height, width = (max(8, round(length * min(1, scale))) for length in grey.shape)
    return resized(grey, width, height).astype(np.float32)


def _detail(picture: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(picture, (5, 5), 1.0) - cv2.GaussianBlur(picture, (11, 11), 2.6)


def _levelled(picture: np.ndarray) -> np.ndarray:
    """Shapes at even contrast, so that neither a change of tone nor a bold caption steers the fit."""
    shapes = cv2.GaussianBlur(picture, (7, 7), 1.2) - cv2.blur(picture, (11, 11))
    return shapes / (cv2.blur(np.abs(shapes), (9, 9)) + 1)


def _per_cell(values: np.ndarray) -> np.ndarray:
    return cv2.resize(values, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
