"""A video becomes 35 invariants per frame: 12 frames a second, without letterbox, at 120x160."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import groupby, islice
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from mediaprint.features.hu import HEIGHT, INVARIANTS, RADII, WIDTH, circle_moments, flat_frames, hu_invariants, rooted
from mediaprint.media.active_picture import active_box

if TYPE_CHECKING:
    from mediaprint.media.video import Frame, Video

RATE = 12
# The letterbox is found per stretch of the video's own clock, so it is the same wherever a task starts.
STRETCH_S = 3
_FRAMES_FOR_BOX = slice(None, None, 12)
_STRETCHES_AT_ONCE = 4
_THINNEST_BAR = 0.02
_OFF_CENTRE = 0.03
_PLAIN_EDGE = 12  # the deviation, in grey levels, that a bar's outermost lines stay under


class Described(NamedTuple):
    ticks: np.ndarray  # in twelfths of a second
    invariants: np.ndarray  # float32 (frame, 35), the innermost circle's seven first
    blank: np.ndarray

    @staticmethod
    def nothing() -> Described:
        return Described(np.empty(0, int), np.empty((0, len(RADII) * INVARIANTS), np.float32), np.empty(0, bool))

    def last(self, count: int) -> Described:
        return Described(*(column[-count:] for column in self))

    def followed_by(self, other: Described) -> Described:
        return Described(*map(np.concatenate, zip(self, other, strict=True)))


def described_frames(video: Video, start_s: float, end_s: float) -> Iterator[Described]:
    """Blocks of frames that cover at least [start_s, end_s)."""
    first_s = max(0, math.floor(start_s / STRETCH_S)) * STRETCH_S
    last_s = float(np.ceil(end_s / STRETCH_S)) * STRETCH_S
    # Without deblocking, brightness drifts between keyframes, and that doubled the bit errors.
    frames = video.frames(RATE, first_s, last_s, deblocked=True)
    stretches = (
        _measured(list(group)) for _, group in groupby(frames, lambda frame: _tick(frame) // (STRETCH_S * RATE))
    )
    while block := list(islice(stretches, _STRETCHES_AT_ONCE)):
        ticks, moments, blank = map(np.concatenate, zip(*block, strict=True))
        yield Described(ticks, rooted(hu_invariants(moments)).reshape(len(ticks), -1), blank)


def _tick(frame: Frame) -> int:
    return round(frame.time_s * RATE)


def _measured(frames: list[Frame]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, columns = _picture(np.stack([frame.grey for frame in frames[_FRAMES_FOR_BOX]]))
    pictures = np.empty((len(frames), HEIGHT, WIDTH), np.uint8)
    for frame, picture in zip(frames, pictures, strict=True):
        cv2.resize(frame.grey[rows, columns], (WIDTH, HEIGHT), picture)
    return np.array([_tick(frame) for frame in frames]), circle_moments(pictures), flat_frames(pictures)


def _picture(greys: np.ndarray) -> tuple[slice, slice]:
    edges = greys[:, [0, -1]], greys[:, :, [0, -1]]
    if all(edge.std() > _PLAIN_EDGE for edge in edges):  # most footage, and far cheaper to tell
        return slice(None), slice(None)
    left, top, right, bottom = active_box(greys)
    return _between_bars(top, bottom, greys.shape[1]), _between_bars(left, right, greys.shape[2])


def _between_bars(start: int, end: int, length: int) -> slice:
    """Only a pair of equal bars counts, and the centre stays put. A box that wandered would look like motion."""
    thinner, thicker = sorted((start, length - end))
    is_pair = thinner >= _THINNEST_BAR * length and thicker - thinner <= _OFF_CENTRE * length
    return slice(thicker, length - thicker) if is_pair else slice(None)
