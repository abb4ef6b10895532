"""Gradient features: how strongly edges point each way, on a coarse grid over the picture.

Pooling adds whole numbers whose sums stay below 2**24. Its float32 products are therefore exact, and a code does not
depend on the order in which a BLAS adds.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, ClassVar

import cv2
import numpy as np

from mediaprint.features.contract import Features, Vectors
from mediaprint.media.borders import Box, inner_box
from mediaprint.media.orientation import FLIP, MIRROR, ORIENTATIONS, TRANSPOSE, orient
from mediaprint.media.thumbnails import encode_thumbnail, resized, small_grey

if TYPE_CHECKING:
    from mediaprint.media.stills import Still
    from mediaprint.media.video import Video

SIDE = 48
GRID = 8
LENGTH = 1024  # of every vector, before rounding
PLAIN, TRIMMED = 0, 1
# Variants from 2 on are these parts of the trimmed picture: left, top, right, bottom.
CROPS = (
    (0.12, 0.12, 0.88, 0.88),
    (0.02, 0.02, 0.85, 0.85),
    (0.15, 0.02, 0.98, 0.85),
    (0.02, 0.15, 0.85, 0.98),
    (0.15, 0.15, 0.98, 0.98),
)
WHOLE = (0.0, 0.0, 1.0, 1.0)

_DIRECTIONS = ((1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, -1), (1, -1), (-1, 1))
_BLANK_RANGE = 4
_BLUR = 0.6
_FLOOR = 0.3

Window = tuple[float, float, float, float]


@dataclass(frozen=True)
class GradientFeatures(Features):
    name: ClassVar[str] = "gradient"
    kinds: ClassVar[tuple[str, ...]] = ("image", "video")
    probe_variants: ClassVar[tuple[int, ...]] = (PLAIN, TRIMMED)

    @property
    def symmetries(self) -> np.ndarray:
        """`values[symmetries[k]]` are the values of `orient(picture, k)`."""
        return np.stack([_permutation(orientation) for orientation in range(ORIENTATIONS)])

    def of_still(self, still: Still) -> Vectors:
        small = small_grey(still)
        box = inner_box(small)
        values, variants = describe_variants(small, box)
        thumbnail = encode_thumbnail(small, box) if variants else None
        return Vectors(values, np.zeros(len(variants)), np.array(variants, np.int16), thumbnail)

    def of_video(self, video: Video, start_s: float, end_s: float) -> Iterator[Vectors]:
        from mediaprint.features.gradient_video import video_vectors

        return video_vectors(video, start_s, end_s, describe)

    def training_pair(self, original: Still, edited: Still) -> np.ndarray | None:
        """What the edit changes, between the two variants that lie nearest."""
        before, after = self.of_still(original), self.of_still(edited)
        if not len(before.values) or not len(after.values):
            return None
        changes = (after.values[:, None] - before.values[None])[
            np.isin(after.variant, self.probe_variants)[:, None] | np.isin(before.variant, self.probe_variants)[None]
        ]
        return changes[np.square(changes).sum(axis=1).argmin()]


def describe(grey: np.ndarray) -> np.ndarray | None:
    """The vector of a whole uint8 picture of any size, or None if it is blank."""
    edges = _edges(grey)
    return None if edges is None else _pooled(edges, (WHOLE,))[0]


def describe_variants(small: np.ndarray, box: Box) -> tuple[np.ndarray, list[int]]:
    """The vectors of a picture whose borders end at `box`, and their variant numbers."""
    edges = _edges(small)
    if edges is None:
        return np.empty((0, len(_DIRECTIONS) * GRID * GRID), np.float32), []
    crops = list(range(2, 2 + len(CROPS)))
    left, top, right, bottom = box
    inner = small[top:bottom, left:right]
    if inner.size > 0.97 * small.size or (inner_edges := _edges(inner)) is None:
        return _pooled(edges, (WHOLE, *CROPS)), [PLAIN, *crops]
    return np.vstack([_pooled(edges, (WHOLE,)), _pooled(inner_edges, (WHOLE, *CROPS))]), [PLAIN, TRIMMED, *crops]


def _edges(grey: np.ndarray) -> np.ndarray | None:
    """Per direction, a map of edge strength relative to the contrast nearby."""
    square = resized(grey, SIDE, SIDE)
    darkest, lightest, _, _ = cv2.minMaxLoc(square)
    if lightest - darkest <= _BLANK_RANGE:
        return None
    smooth = cv2.GaussianBlur(square.astype(np.float32), (3, 3), _BLUR)
    across, down = cv2.Sobel(smooth, -1, 1, 0, ksize=1), cv2.Sobel(smooth, -1, 0, 1, ksize=1)
    strength = cv2.magnitude(across, down)
    gain = 24 / (cv2.blur(strength, (11, 11)) + (_FLOOR * cv2.mean(strength)[0] + 1e-3))
    signed = np.empty((4, SIDE, SIDE), np.float32)
    np.multiply(across, gain, out=signed[0])
    np.multiply(down, gain, out=signed[1])
    np.rint(signed[:2], out=signed[:2])
    np.negative(signed[:2], out=signed[2:])
    # A gradient is split between the axis and the diagonal on either side of it.
    edges = np.empty((8, SIDE, SIDE), np.float32)
    size = np.abs(signed[:2])
    np.subtract(signed[:2], size[::-1], out=edges[:2])
    np.subtract(signed[2:], size[::-1], out=edges[2:4])
    np.minimum(signed[::2], signed[1::2], out=edges[4:6])
    np.minimum(signed[::2], signed[:0:-2], out=edges[6:])
    return np.clip(edges, 0, 255, out=edges)


def _pooled(edges: np.ndarray, windows: tuple[Window, ...]) -> np.ndarray:
    down, across = _pooling(windows)
    cells = (down[:, None] @ edges @ across[:, None]).reshape(len(windows), -1).astype(np.float64)
    return np.rint(LENGTH * np.sqrt(cells / np.maximum(cells.sum(axis=1, keepdims=True), 1))).astype(np.float32)


@cache
def _pooling(windows: tuple[Window, ...]) -> tuple[np.ndarray, np.ndarray]:
    down = np.stack([_tents(top, bottom) for _, top, _, bottom in windows])
    across = np.stack([_tents(left, right).T for left, _, right, _ in windows])
    return down, np.ascontiguousarray(across)


def _tents(start: float, end: float) -> np.ndarray:
    """Each cell's whole-number weight for each pixel along one axis."""
    position = ((np.arange(SIDE) + 0.5) / SIDE - start) / (end - start) * GRID
    weights = np.maximum(0, 1 - np.abs(position - (np.arange(GRID)[:, None] + 0.5)))
    return np.rint(16 * weights * ((position > 0) & (position < GRID))).astype(np.float32)


def _permutation(orientation: int) -> np.ndarray:
    cells = np.arange(len(_DIRECTIONS) * GRID * GRID).reshape(-1, GRID, GRID)
    moved = np.empty_like(cells)
    for plane, (x, y) in zip(cells, _DIRECTIONS, strict=True):
        x, y = (y, x) if orientation & TRANSPOSE else (x, y)
        turned = (-x if orientation & MIRROR else x, -y if orientation & FLIP else y)
        moved[_DIRECTIONS.index(turned)] = orient(plane, orientation)
    return moved.ravel()
