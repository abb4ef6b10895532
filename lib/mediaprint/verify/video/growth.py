"""Which of the many seeds between two videos are tried, and which of the segments that they give are kept."""

from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple, Protocol

import numpy as np

from mediaprint.fingerprint import Match
from mediaprint.verify.video.segments import Segment
from mediaprint.verify.video.thresholds import THRESHOLDS
from mediaprint.verify.video.timeline import Timeline

_CELL_S = (2.0, 20.0)  # one try stands for the seeds this close in the query and in the reference
_TRIES = 4  # per cell of the query, which bounds the work on static shots and loops


class Seed(NamedTuple):
    """Two moments that may show the same."""

    query_s: float
    reference_s: float
    framing: int  # seeds with another one are tried apart
    distance: int
    row: int  # among the hits that it comes from


class Found(NamedTuple):
    segment: Segment
    match: Match


class Pair(Protocol):
    query: Timeline
    reference: Timeline

    def seeds(self) -> Iterable[Seed]: ...

    def grow(self, seed: Seed, any_speed: bool) -> list[Found]: ...


def shared_segments(pair: Pair, margin: int) -> list[Found]:
    """In the query's order. A seed up to `margin` further than a moment's nearest may give it a second place."""
    kept = _distinct(_grown(pair, margin), pair)
    return sorted(kept, key=lambda found: (found.segment.query, found.segment.reference))


class _Claims:
    """Which quarter seconds of each video lie in a segment."""

    def __init__(self, pair: Pair) -> None:
        self._sides = [np.zeros(int(4 * side.length_s) + 2, bool) for side in (pair.query, pair.reference)]

    def add(self, segment: Segment) -> None:
        for part in self._parts(segment):
            part[:] = True

    def shares(self, segment: Segment) -> list[float]:
        return [float(part.mean()) for part in self._parts(segment)]

    def hold(self, seed: Seed) -> list[bool]:
        times = seed.query_s, seed.reference_s
        return [side[min(int(4 * time_s), len(side) - 1)] for side, time_s in zip(self._sides, times, strict=True)]

    def _parts(self, segment: Segment) -> list[np.ndarray]:
        spans = zip(self._sides, (segment.query, segment.reference), strict=True)
        return [side[int(4 * start_s) : int(4 * end_s) + 1] for side, (start_s, end_s) in spans]


def _grown(pair: Pair, margin: int) -> list[Found]:
    """Pass over the seeds that a segment or an earlier try has dealt with."""
    grown: list[Found] = []
    claims, tried, tries = _Claims(pair), set(), Counter[int]()
    nearest: dict[float, int] = {}
    for seed in pair.seeds():
        cell = int(seed.query_s / _CELL_S[0]), int(seed.reference_s / _CELL_S[1]), seed.framing
        in_query, in_reference = claims.hold(seed)
        is_worse = seed.distance > nearest.setdefault(seed.query_s, seed.distance) + margin
        if cell in tried or tries[cell[0]] == _TRIES or (in_query and (in_reference or is_worse)):
            continue
        for found in pair.grow(seed, any_speed=not tries[cell[0]]):
            claims.add(found.segment)
            grown.append(found)
        tries[cell[0]] += 1
        if not all(claims.hold(seed)):
            tried.add(cell)
    return grown


def _distinct(grown: list[Found], pair: Pair) -> list[Found]:
    """The strongest first. Footage may match twice, but only if it moves and the second place fits as well."""
    kept: list[Found] = []
    claims = _Claims(pair)
    for found in sorted(grown, key=lambda found: -found.segment.evidence):
        segment = found.segment
        least, most = sorted(claims.shares(segment))
        if most <= 0.5 or (least <= 0.2 and not segment.calm and _rivals(segment, kept[0].segment)):
            claims.add(segment)
            kept.append(found)
    return kept


def _rivals(segment: Segment, strongest: Segment) -> bool:
    return segment.score >= strongest.score - THRESHOLDS.rival_margin
