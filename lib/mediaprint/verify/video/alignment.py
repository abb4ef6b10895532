"""The stretches of time that two videos share, grown from the join's hits."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.models.model import Model
from mediaprint.verify.video.pair import Seed, Stretch, VideoPair, length_s
from mediaprint.verify.video.still_in_video import find_still

CROWD = 8  # an opening or ending that this many files share is an intro or an end card
_EDGE_S = 2.0
_MOST = 0.8
_CELL_S = (2.0, 20.0)  # one try stands for the seeds this close in the query and in the reference
_TRIES = 4  # per cell of the query, which bounds the work on static shots and loops
_RIVAL_MARGIN = 0.05


def align(model: Model, query: Fingerprint, reference: Fingerprint, seeds: np.ndarray) -> list[Match]:
    """One match per shared stretch, in the query's order. Either side may be a still.

    `seeds` has rows of query code index, reference code index, orientation, distance and crowd: how many
    reference files that query code hit.
    """
    if not len(seeds):
        return []
    if "image" in (query.info.kind, reference.info.kind):
        return find_still(model, query, reference, seeds)
    pair = VideoPair(model, query, reference)
    stretches = _distinct(_grown(pair, seeds, model.bits // 64), pair)
    kept = [stretch for stretch in stretches if not _is_boilerplate(stretch, pair, seeds)]
    return [stretch.match for stretch in sorted(kept, key=lambda stretch: (stretch.query_s, stretch.reference_s))]


def coverage(matches: list[Match], query: Fingerprint, reference: Fingerprint) -> tuple[float, float]:
    """The share of the query, and of the reference, that the matches cover. A matched still is covered whole."""
    return _covered(matches, query), _covered(map(swapped, matches), reference)


def swapped(match: Match) -> Match:
    """The same match, seen from the reference."""
    return replace(
        match,
        query_start_s=match.reference_start_s,
        query_end_s=match.reference_end_s,
        reference_start_s=match.query_start_s,
        reference_end_s=match.query_end_s,
    )


def _covered(matches: Iterable[Match], query: Fingerprint) -> float:
    spans = sorted((match.query_start_s or 0.0, match.query_end_s or 0.0) for match in matches)
    if query.info.kind == "image":
        return float(bool(spans))
    total_s = reached_s = 0.0
    for start_s, end_s in spans:
        total_s += max(0.0, end_s - max(start_s, reached_s))
        reached_s = max(reached_s, end_s)
    return min(1.0, round(total_s / length_s(query), 4))


class _Claims:
    """Which quarter seconds of each video lie in a stretch."""

    def __init__(self, pair: VideoPair) -> None:
        self._sides = [np.zeros(int(4 * side.length_s) + 2, bool) for side in (pair.query, pair.reference)]

    def add(self, stretch: Stretch) -> None:
        for part in self._parts(stretch):
            part[:] = True

    def shares(self, stretch: Stretch) -> list[float]:
        return [float(part.mean()) for part in self._parts(stretch)]

    def hold(self, times: tuple[float, float]) -> list[bool]:
        return [side[int(4 * time_s)] for side, time_s in zip(self._sides, times, strict=True)]

    def _parts(self, stretch: Stretch) -> list[np.ndarray]:
        spans = zip(self._sides, (stretch.query_s, stretch.reference_s), strict=True)
        return [side[int(4 * start_s) : int(4 * end_s) + 1] for side, (start_s, end_s) in spans]


def _grown(pair: VideoPair, seeds: np.ndarray, margin: int) -> list[Stretch]:
    """Try the nearest seeds first, and pass over those that a stretch or an earlier try has dealt with."""
    found: list[Stretch] = []
    claims, tried, tries = _Claims(pair), set(), Counter[int]()
    nearest: dict[int, int] = {}
    for seed in map(Seed._make, seeds[np.lexsort(seeds.T[[1, 0, 2, 3]])].tolist()):
        times = pair.times(seed)
        cell = int(times[0] / _CELL_S[0]), int(times[1] / _CELL_S[1]), seed.orientation
        in_query, in_reference = claims.hold(times)
        is_worse = seed.distance > nearest.setdefault(seed.query_row, seed.distance) + margin
        if cell in tried or tries[cell[0]] == _TRIES or (in_query and (in_reference or is_worse)):
            continue
        tries[cell[0]] += 1
        for stretch in pair.stretches(seed):
            claims.add(stretch)
            found.append(stretch)
        if not all(claims.hold(times)):
            tried.add(cell)
    return found


def _distinct(stretches: list[Stretch], pair: VideoPair) -> list[Stretch]:
    """The strongest first. Footage may match twice, but only if it moves and the second place fits as well."""
    kept: list[Stretch] = []
    claims = _Claims(pair)
    for stretch in sorted(stretches, key=lambda stretch: -stretch.evidence):
        least, most = sorted(claims.shares(stretch))
        if most <= 0.5 or (least <= 0.2 and not stretch.calm and _rivals(stretch, kept)):
            claims.add(stretch)
            kept.append(stretch)
    return kept


def _rivals(stretch: Stretch, kept: list[Stretch]) -> bool:
    return stretch.match.score >= kept[0].match.score - _RIVAL_MARGIN


def _is_boilerplate(stretch: Stretch, pair: VideoPair, seeds: np.ndarray) -> bool:
    """A widely shared opening or ending of both videos, which is not the bulk of either."""
    sides = (stretch.query_s, pair.query.length_s), (stretch.reference_s, pair.reference.length_s)
    opens = all(start_s <= _EDGE_S for (start_s, _), _ in sides)
    closes = all(end_s >= whole_s - _EDGE_S for (_, end_s), whole_s in sides)
    if not (opens or closes) or any(end_s - start_s >= _MOST * whole_s for (start_s, end_s), whole_s in sides):
        return False
    times = pair.query.fingerprint.time_s[seeds[:, 0]]
    crowds = seeds[(times >= stretch.query_s[0]) & (times <= stretch.query_s[1]), 4]
    return len(crowds) > 0 and np.median(crowds) >= CROWD
