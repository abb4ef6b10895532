"""A video's sketches or codes as signals on an even grid of times, ready to be compared by dot products."""

import math
from dataclasses import dataclass, field
from typing import ClassVar, NamedTuple

import numpy as np

from mediaprint.verify.video.sketch_geometry import detail, look

STEP_S = 1 / 8  # of the grid; a "tick" is one step
MOTION_TICKS = 2  # motion is the change from this long before a tick to this long after it
_NOISE = 0.6  # grey levels by which compression alone changes a cell of a sketch


class Signals(NamedTuple):
    """One row per tick. Where the picture is blank or the video is over, `look` and `motion` are zero."""

    look: np.ndarray  # unit vectors
    motion: np.ndarray  # from zero length when still, to unit length
    activity: np.ndarray  # from 0 to 1: how much moves, even where that is not trusted
    steadiness: np.ndarray  # how alike the ticks before and after look
    shown: np.ndarray
    inside: np.ndarray


@dataclass(frozen=True, eq=False)
class Track:
    """A series of timed samples. Subclasses say what a sample is."""

    time_s: np.ndarray
    period_s: float
    start_s: float
    end_s: float
    trust: np.ndarray | float  # per value, how far its motion counts
    pace: float = field(default=1.0, kw_only=True)  # how fast the ticks run through the video; negative is backward
    stirring: ClassVar[float]  # values that must clearly change before motion counts half

    @property
    def ticks(self) -> range:
        first, stop = sorted(math.ceil(time_s / (STEP_S * self.pace)) for time_s in (self.start_s, self.end_s))
        return range(first, max(stop, first + 1))

    def time_of(self, ticks: np.ndarray | float) -> np.ndarray:
        return np.multiply(ticks, STEP_S * self.pace)

    def tick_of(self, time_s: float) -> int:
        return min(max(round(time_s / (STEP_S * self.pace)), self.ticks.start), self.ticks.stop - 1)

    def nearest(self, times: np.ndarray) -> np.ndarray:
        return nearest_rows(self.time_s, times)

    def signals(self, first: int, stop: int) -> Signals:
        ticks = np.arange(first - MOTION_TICKS, stop + MOTION_TICKS)
        times = self.time_of(ticks)
        inside = (ticks >= self.ticks.start) & (ticks < self.ticks.stop)
        shown = inside & (np.abs(self.time_s[self.nearest(times)] - times) <= self.period_s)
        values, lag, kept = self._values(times), 2 * MOTION_TICKS, slice(MOTION_TICKS, -MOTION_TICKS)
        changes = self._clear(values[lag:] - values[:-lag]) * (shown[lag:] & shown[:-lag] & shown[kept])[:, None]
        motion, activity = self._short_if_weak(changes * self.trust), np.square(self._short_if_weak(changes)).sum(1)
        looks = self._look(values)
        steadiness = (np.roll(looks, 1, axis=0) * np.roll(looks, -1, axis=0))[kept].sum(axis=1)
        return Signals(looks[kept] * shown[kept, None], motion, activity, steadiness, shown[kept], inside[kept])

    def _short_if_weak(self, changes: np.ndarray) -> np.ndarray:
        return changes / np.sqrt(np.square(changes).sum(axis=1, keepdims=True) + self.stirring)

    def _values(self, times: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _look(self, values: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _clear(self, changes: np.ndarray) -> np.ndarray:
        """From -1 to 1 for each change: how clearly it stands out from noise."""
        return changes


@dataclass(frozen=True, eq=False)
class SketchTrack(Track):
    sketches: np.ndarray
    placement: np.ndarray
    stirring: ClassVar[float] = 3.0

    def _values(self, times: np.ndarray) -> np.ndarray:
        after = np.minimum(np.searchsorted(self.time_s, times), len(self.time_s) - 1)
        before = np.maximum(after - 1, 0)
        gap_s = np.maximum(self.time_s[after] - self.time_s[before], 1e-6)
        share = np.clip((times - self.time_s[before]) / gap_s, 0, 1).astype(np.float32)[:, None]
        first = before.min()
        details = detail(self.sketches[first : after.max() + 1], self.placement)
        return (1 - share) * details[before - first] + share * details[after - first]

    def _look(self, values: np.ndarray) -> np.ndarray:
        return look(values)

    def _clear(self, changes: np.ndarray) -> np.ndarray:
        size = np.abs(changes)
        return changes * size / (size * size + 4 * _NOISE * size + _NOISE**2)


@dataclass(frozen=True, eq=False)
class CodeTrack(Track):
    codes: np.ndarray
    bits: int
    stirring: ClassVar[float] = 10.0

    def _values(self, times: np.ndarray) -> np.ndarray:
        return np.unpackbits(self.codes[self.nearest(times)], axis=1, count=self.bits).astype(np.float32)

    def _look(self, values: np.ndarray) -> np.ndarray:
        return (2 * values - 1) / math.sqrt(self.bits)


def nearest_rows(ascending: np.ndarray, times: np.ndarray) -> np.ndarray:
    after = np.minimum(np.searchsorted(ascending, times), len(ascending) - 1)
    before = np.maximum(after - 1, 0)
    return np.where(times - ascending[before] <= ascending[after] - times, before, after)
