"""From two moments that look alike to a checked segment. Whole frames and regions take the same steps."""

from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

import numpy as np

from mediaprint.fingerprint import Match
from mediaprint.verify.video import sketch_geometry as geometry
from mediaprint.verify.video.lines import REACH, Comparison, Fit, Line, motion_agreement
from mediaprint.verify.video.thresholds import THRESHOLDS, Standards
from mediaprint.verify.video.timeline import Timeline
from mediaprint.verify.video.tracks import STEP_S, Track

# A line's slope lies between 0.8 and 1.25. With the reference played at these paces, that spans 0.5x to 2x each way.
_OTHER_PACES = (0.625, 1.6, -1.0, -0.625, -1.6)
_OTHER_REACH = 32  # ticks. Only footage that moves can show another pace, and its seeds lie close
_CONVINCING = 0.85  # an agreement of motion after which no other pace is tried
_POLISHES = 3
_OTHER_PACE_COST = 0.03  # of the evidence


class Span(NamedTuple):
    start_s: float
    end_s: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s


@dataclass(frozen=True)
class Segment:
    query: Span
    reference: Span
    speed: float
    score: float
    evidence: float
    calm: bool  # so its place is uncertain
    query_s: np.ndarray  # the moments that both show, pair by pair
    reference_s: np.ndarray

    def as_match(self, distance: int, verified: bool) -> Match:
        return Match(self.score, distance, verified, *self.query, *self.reference, speed=self.speed)


class Attempt(NamedTuple):
    comparison: Comparison
    fit: Fit
    placements: geometry.Placements


def _worth(attempt: Attempt) -> float:
    return attempt.fit.evidence * (1 if attempt.comparison.reference.pace == 1 else 1 - _OTHER_PACE_COST)


@dataclass(frozen=True)
class Aligner:
    query: Timeline
    reference: Timeline
    standards: Standards

    def fit_sketches(
        self, options: list[geometry.Placements], query_s: float, reference_s: float, any_speed: bool
    ) -> Attempt:
        """Fit a line under each placement of the frames: at the usual pace and, unless that convinces, at others."""
        best = self._polished(max((self._tried(one, 1.0, query_s, reference_s) for one in options), key=_worth))
        if any_speed and best.fit.motion < _CONVINCING:
            others = (self._tried(*choice, query_s, reference_s) for choice in product(options, _OTHER_PACES))
            best = max(best, self._polished(max(others, key=_worth)), key=_worth)
        return best

    def _tried(self, placements: geometry.Placements, pace: float, query_s: float, reference_s: float) -> Attempt:
        comparison = self._placed(placements, pace)
        fit = comparison.fit_near(query_s, reference_s, REACH if pace == 1 else _OTHER_REACH)
        return Attempt(comparison, fit, placements)

    def _polished(self, attempt: Attempt) -> Attempt:
        """Place the frames along the line and fit it again. In a pan each of the two corrects the other a little."""
        pace = attempt.comparison.reference.pace
        for number in range(_POLISHES):
            line = attempt.fit.line
            ticks = line.query + np.arange(-16, 17, 4)
            paired = self.query.sketches_at(ticks * STEP_S), self.reference.sketches_at(line.at(ticks) * STEP_S * pace)
            placements = geometry.refined(*paired, attempt.placements)
            comparison = self._placed(placements, pace, geometry.balance(*paired, placements))
            reach = REACH if pace == 1 and not number else _OTHER_REACH
            fit = comparison.fit_near(line.query * STEP_S, line.reference * STEP_S * pace, reach)
            attempt = Attempt(comparison, fit, placements)
            if fit.line == line:
                break
        return attempt

    def segments(self, comparison: Comparison, fit: Fit) -> list[Segment]:
        """The segment along this line, and the one at equal times if that fits as well."""
        comparison, line = comparison.expecting(fit), fit.line
        first = self._checked(comparison, line)
        if first is None:
            return []
        # In a static shot or a loop many lines fit, and a whole copy's is the one without an offset.
        is_whole = first.query.length_s > min(self.query.length_s, self.reference.length_s) - 0.5
        is_level = abs(line.reference - line.query) <= 1
        if is_whole or is_level or comparison.reference.pace != 1 or line.query not in comparison.reference.ticks:
            return [first]
        second = self._checked(comparison, Line(line.query, line.query, 1.0))
        return [first, second] if second and second.evidence >= 0.98 * first.evidence else [first]

    def _placed(self, placements: geometry.Placements, pace: float, trust: np.ndarray | float = 1.0) -> Comparison:
        query, reference = placements
        return Comparison(self.query.sketch_track(query, trust), self.reference.sketch_track(reference, trust, pace))

    def _checked(self, comparison: Comparison, line: Line) -> Segment | None:
        steps, track = comparison.follow(line), comparison.reference
        shown = steps[steps["weight"] > 0]
        shown_s = STEP_S * shown["weight"].sum()
        query_s, reference_s = (side.length_s - side.span_s for side in (self.query, self.reference))
        most_s = 0.7 * max(STEP_S, min(query_s, reference_s / abs(track.pace)))
        if shown_s < min(THRESHOLDS.shortest_s, most_s):
            return None
        look, motion = float(np.average(shown["look"], weights=shown["weight"])), motion_agreement(shown)
        calm = bool(shown["activity"].mean() < THRESHOLDS.calm)
        # A moment can agree by chance, and so can one of many paces: those have to agree better.
        brevity = max(0.0, 1 - shown_s * min(1, abs(track.pace)) / min(THRESHOLDS.ample_s, most_s))
        doubt = THRESHOLDS.brevity_cost * brevity + THRESHOLDS.retiming_cost * (track.pace != 1)
        if not self.standards.met(look - THRESHOLDS.brevity_cost * brevity, motion - doubt, calm and not brevity):
            return None
        return Segment(
            _span(steps["query"], comparison.query, self.query),
            _span(steps["reference"], track, self.reference),
            _speed(steps, track.pace),
            min(1.0, look if calm else (look + motion) / 2),
            float(steps["evidence"].sum()),
            calm,
            comparison.query.time_of(shown["query"]),
            track.time_of(shown["reference"]),
        )


def _span(ticks: np.ndarray, track: Track, side: Timeline) -> Span:
    start_s, end_s = sorted(track.time_of(np.array([ticks[0], ticks[-1] + 1])).tolist())
    return Span(round(max(0.0, start_s - side.span_s / 2), 3), round(min(side.length_s, end_s + side.span_s / 2), 3))


def _speed(steps: np.ndarray, pace: float) -> float:
    """Exactly 1 where that misses the end by no more than the grid of times can."""
    across, along = (steps[side][-1] - steps[side][0] for side in ("query", "reference"))
    return pace if abs(along - across) <= 2 and abs(pace) == 1 else round(float(pace * along / max(across, 1)), 2)
