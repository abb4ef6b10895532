"""Sketches: a 16x16 picture of each video sample, which shows what moves and lets alignment check its result."""

import cv2
import numpy as np

from mediaprint.media.active_picture import Box

SIDE = 16
# `box` is the part of the frame that the sketch shows: left, top, right and bottom, in 255ths.
SKETCH = np.dtype([("time_s", "<f8"), ("box", "u1", 4), ("pixels", "u1", (SIDE, SIDE))])


def square_of(grey: np.ndarray, box: Box) -> np.ndarray:
    """That part of a small frame at 64x64. Two quick steps come close to area averaging at a third of its cost."""
    left, top, right, bottom = box
    doubled = cv2.resize(grey[top:bottom, left:right], (128, 128), interpolation=cv2.INTER_LINEAR)
    return cv2.resize(doubled, (64, 64), interpolation=cv2.INTER_AREA)


def sketch_of(square: np.ndarray, box: Box, frame_shape: tuple[int, ...], time_s: float) -> bytes:
    """One record."""
    return np.array((time_s, box_shares(box, frame_shape), sketch_pixels(square)), SKETCH).tobytes()


def sketch_pixels(square: np.ndarray) -> np.ndarray:
    """The blur keeps a sketch much the same when the picture shifts by part of a cell."""
    return cv2.resize(cv2.blur(square, (3, 3)), (SIDE, SIDE), interpolation=cv2.INTER_AREA)


def box_shares(box: Box, frame_shape: tuple[int, ...]) -> list[int]:
    height, width = frame_shape
    return [round(255 * edge / length) for edge, length in zip(box, (width, height) * 2, strict=True)]


def read_sketches(thumbnail: bytes) -> np.ndarray:
    records = np.frombuffer(thumbnail, SKETCH)
    return records[is_sketch(records)]


def is_sketch(records: np.ndarray) -> np.ndarray:
    """A record with an empty box is a piece of a keyframe."""
    return records["box"].max(axis=1, initial=0) > 0
