"""Fit the line from query time to reference time near a seed, and follow it as far as the videos agree."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from mediaprint.verify.video.thresholds import THRESHOLDS
from mediaprint.verify.video.tracks import MOTION_TICKS, Signals, Track

PIECE = 24  # ticks on either side of a seed that decide its line
REACH = 160  # ticks on either side of a seed's reference time that are searched: a calm shot's seed can be far off
_SPEEDS = np.array([1, 0.8, 0.833, 0.87, 0.9, 0.93, 0.96, 1.04, 1.07, 1.1, 1.15, 1.2, 1.25])
_BLOCKS = (32, 256)  # the shortest and longest advance, in ticks
_GIVE_UP = 8.0  # a segment ends when its evidence has fallen this far below its peak
_END_BONUS = 1.5  # a segment that comes close to the end of a video most likely reaches it
_CHANGE_COST = 0.03  # of the evidence: what a speed other than 1, or a correction, has to gain
_CHANCE_MOTION = (0.3, 0.55)  # the least and the most agreement that is put down to chance


class Line(NamedTuple):
    """In ticks."""

    query: int
    reference: float
    speed: float

    def at(self, query_ticks: np.ndarray) -> np.ndarray:
        return self.reference + (query_ticks - self.query) * self.speed


class Fit(NamedTuple):
    line: Line
    evidence: float
    motion: float


# One record per query tick of a segment. `motion` is how the two sides' motion agrees, out of a possible `stir`.
_MEASURES = ("query", "reference", "evidence", "weight", "look", "motion", "stir", "activity")
STEP = np.dtype([(name, "f8") for name in _MEASURES])


@dataclass(frozen=True)
class Comparison:
    query: Track
    reference: Track
    chance: float = _CHANCE_MOTION[0]  # the agreement of motion that is evidence neither way

    def fit_near(self, query_s: float, reference_s: float, reach: int = REACH) -> Fit:
        query_tick, reference_tick = self.query.tick_of(query_s), self.reference.tick_of(reference_s)
        ticks = _within(np.arange(query_tick - PIECE, query_tick + PIECE + 1), self.query)
        centres = _within(np.arange(reference_tick - reach, reference_tick + reach + 1), self.reference)
        paths = centres[None, :, None] + _SPEEDS[:, None, None] * (ticks - query_tick)
        table = self._table(ticks, paths)
        totals = table.totals(paths) * np.where(_SPEEDS == 1, 1, 1 - _CHANGE_COST)[:, None]
        speed, centre = np.unravel_index(np.argmax(totals - 1e-5 * np.abs(centres - reference_tick)), totals.shape)
        steps = table.steps(paths[speed, centre])
        line = Line(query_tick, float(centres[centre]), float(_SPEEDS[speed]))
        return Fit(line, float(totals[speed, centre]), motion_agreement(steps[steps["evidence"] > 0]))

    def expecting(self, fit: Fit) -> "Comparison":
        """Where a copy agrees closely, a loose agreement further on is another moment of the same scene."""
        return replace(self, chance=float(np.clip(0.6 * fit.motion, *_CHANCE_MOTION)))

    def follow(self, line: Line) -> np.ndarray:
        """The steps of the segment through the line's own point, in order of time."""
        return np.concatenate([self._advance(line, -1)[::-1], self._advance(line, 1)])

    def _advance(self, line: Line, direction: int) -> np.ndarray:
        blocks, total, peak, kept, count = [np.empty(0, STEP)], 0.0, 0.0, 0, 0
        ahead, start = line, line.query - (direction < 0)
        while total > peak - _GIVE_UP:
            length = int(np.clip(count, *_BLOCKS))
            ticks = _within(start + direction * (count + np.arange(length)), self.query)
            if not len(ticks):
                break
            blocks.append(steps := self._block(ticks, ahead, adjust=count > 0))
            sums = total + np.cumsum(steps["evidence"] + _END_BONUS * self._at_an_end(steps, direction))
            lost = np.flatnonzero(sums <= np.maximum.accumulate(np.maximum(sums, peak)) - _GIVE_UP)
            sums = sums[: lost[0] + 1] if len(lost) else sums
            if sums.max() > peak:
                peak, kept = sums.max(), count + int(sums.argmax()) + 1
            total, count = sums[-1], count + len(ticks)
            ahead = _onward(line, steps[-1])
        return _to_the_cut(np.concatenate(blocks), kept)

    def _at_an_end(self, steps: np.ndarray, direction: int) -> np.ndarray:
        query_end, reference_end = (track.ticks[-1 if direction > 0 else 0] for track in (self.query, self.reference))
        return (steps["query"] == query_end) | (np.abs(steps["reference"] - reference_end) < 0.5)

    def _block(self, ticks: np.ndarray, line: Line, adjust: bool) -> np.ndarray:
        """The line may shift a little, and bend more, to make up for an inexact speed."""
        shifts, bends = np.meshgrid(*(([0, -1, 1], [0, -1, 1, -2, 2, -3, 3]) if adjust else ([0], [0])))
        progress = np.arange(len(ticks)) / max(len(ticks), _BLOCKS[0])
        paths = line.at(ticks) + shifts.reshape(-1, 1) + bends.reshape(-1, 1) * progress
        table = self._table(ticks, paths)
        totals = table.totals(paths)
        totals[1:] *= 1 - _CHANGE_COST
        return table.steps(paths[totals.argmax()])

    def _table(self, ticks: np.ndarray, paths: np.ndarray) -> "_Table":
        low, first = int(ticks.min()), int(np.floor(paths.min()))
        query = Signals(*(signal[ticks - low] for signal in self.query.signals(low, int(ticks.max()) + 1)))
        return _Table(ticks, first, query, self.reference.signals(first, int(paths.max()) + 2), self)


class _Table:
    """Every tick of a piece of the query against every tick of a piece of the reference."""

    def __init__(self, ticks: np.ndarray, first: int, query: Signals, reference: Signals, rules: Comparison) -> None:
        self._ticks, self._first, self._rows = ticks, first, np.arange(len(ticks))
        self._look = query.look @ reference.look.T
        self._motion = query.motion @ reference.motion.T
        self._stirs = [np.square(side.motion).sum(axis=1) for side in (query, reference)]
        self._activities = query.activity, reference.activity
        shown = np.outer(query.shown, reference.shown)
        stir = np.minimum.outer(*self._stirs)
        alike = np.maximum((self._look - THRESHOLDS.unlike) / (1 - THRESHOLDS.unlike), -1)
        # Before a fixed camera every moment looks alike, so where things move, their motion has to decide.
        alike = np.minimum(alike, alike * (1 - 0.8 * stir))
        # Black against black proves nothing, but it carries a segment on.
        blank = np.where(np.outer(~query.shown, ~reference.shown), 0.01, -0.5)
        # Scaled to the lesser motion, or faint motion would prefer a stronger moment to its own.
        agreeing = self._motion * np.sqrt(stir / (np.maximum.outer(*self._stirs) + 1e-9))
        seen = alike / 2 + 2 * (agreeing - rules.chance * stir)
        # In a whip pan even one video's neighbouring samples differ, so a mismatch there says little.
        telling = np.clip(2 * np.maximum.outer(query.steadiness, reference.steadiness) - 0.8, 0.1, 1)
        self._weight = shown * np.where(seen > 0, 1, telling)
        evidence = np.where(shown, seen * self._weight, blank)
        self._evidence = np.where(reference.inside, evidence, -_GIVE_UP)

    def totals(self, paths: np.ndarray) -> np.ndarray:
        """Disagreement is not held against a path, since the segment may end within the piece."""
        return np.maximum(self._evidence, 0)[self._rows, self._columns(paths)].sum(axis=-1)

    def steps(self, path: np.ndarray) -> np.ndarray:
        cells = self._rows, self._columns(path)
        measures = [measure[cells] for measure in (self._evidence, self._weight, self._look, self._motion)]
        stir = np.sqrt(self._stirs[0] * self._stirs[1][cells[1]])
        activity = np.maximum(self._activities[0], self._activities[1][cells[1]])
        return np.rec.fromarrays([self._ticks, path, *measures, stir, activity], dtype=STEP)

    def _columns(self, paths: np.ndarray) -> np.ndarray:
        return (paths + (0.5 - self._first)).astype(np.intp)


def motion_agreement(steps: np.ndarray) -> float:
    return float(steps["weight"] @ steps["motion"] / max(steps["weight"] @ steps["stir"], 1e-9))


def _to_the_cut(steps: np.ndarray, kept: int) -> np.ndarray:
    """Motion is measured across a cut, so it disagrees a little before one. Looks alone decide the last steps."""
    usual = np.median(steps["look"][:kept]) if kept else 1.0
    beyond = steps["look"][kept : kept + MOTION_TICKS]
    return steps[: kept + int(np.cumprod((beyond >= 0.75 * usual) & (beyond > 0)).sum())]


def _onward(origin: Line, last: np.void) -> Line:
    """Continue from the last step at the mean speed so far, or at exactly 1 if that explains it as well."""
    across, along = last["query"] - origin.query, last["reference"] - origin.reference
    if abs(across) < PIECE:
        return origin
    speed = float(np.clip(along / across, _SPEEDS.min(), _SPEEDS.max()))
    return Line(int(last["query"]), last["reference"], 1.0 if abs(along - across) <= 1 else speed)


def _within(ticks: np.ndarray, track: Track) -> np.ndarray:
    return ticks[(ticks >= track.ticks.start) & (ticks < track.ticks.stop)]
