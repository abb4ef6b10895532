"""Every pair of codes within a Hamming radius, exactly, on one core."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
from more_itertools import constrained_batches

from mediaprint.hamming.distances import as_words, paired_distances
from mediaprint.hamming.planes import PLANE_WORDS, aligned
from mediaprint.hamming.scan import count_in_full, fill_table, locate_planes, sift
from mediaprint.hamming.sieve import LANES, Sieve, best_sieve

BLOCK = 1 << 16  # codes of one side that are prepared at a time
BATCH = 1 << 18  # hits in one yielded batch, roughly

PairFilter = Callable[[np.ndarray, np.ndarray], np.ndarray]


class Hits(NamedTuple):
    """Row numbers on each side, and the distances."""

    left: np.ndarray
    right: np.ndarray
    distance: np.ndarray

    def where(self, chosen: np.ndarray) -> "Hits":
        return Hits(self.left[chosen], self.right[chosen], self.distance[chosen])


def near_pairs(
    left: np.ndarray, right: np.ndarray | None, radius: int, nearest: int | None = None, keep: PairFilter | None = None
) -> Iterator[Hits]:
    """Batches of the pairs at most `radius` apart. Codes are rows of uint8, and memory does not grow with the hits.

    Without `right`, each pair of rows of `left` comes once, the lower row first. `keep` takes row numbers and says
    which pairs count. `nearest` keeps that many of those for each left row, and ties go to the lower right row.
    """
    if right is None and nearest is not None:
        raise ValueError("nearest needs a right side")
    other = left if right is None else right
    if not len(left) or not len(other):
        return
    scanner = _Scanner(left, other, min(radius, 8 * left.shape[1]))
    for start in range(0, len(left), BLOCK):
        limits = np.full(len(left[start : start + BLOCK]), scanner.radius, np.int32)
        batches = batched(scanner.hits_of_block(start, limits, triangle=right is None))
        if keep:
            batches = (hits.where(keep(hits.left, hits.right)) for hits in batches)
        yield from batches if nearest is None else [_nearest(batches, start, limits, nearest)]


class _Side(NamedTuple):
    words: np.ndarray
    places: np.ndarray
    limits: np.ndarray


class _Scanner:
    """Holds the sieve and the working memory of one join."""

    def __init__(self, left: np.ndarray, right: np.ndarray, radius: int) -> None:
        self.left, self.right, self.radius = left, right, radius
        self.sieve = _sieve_for(left, right, radius)
        self.table, self.spare = (aligned(self.sieve.planes * PLANE_WORDS) for _ in range(2))
        self.rows, self.lanes = np.empty(BATCH // LANES, np.int32), aligned(BATCH // LANES * PLANE_WORDS)
        self.hits = np.empty((3, BATCH), np.int32)

    def hits_of_block(self, start: int, limits: np.ndarray, triangle: bool) -> Iterator[Hits]:
        """The caller may lower `limits`, the radius of each left code, while this runs."""
        left = self._prepare(self.left[start : start + BLOCK], limits)
        for offset in range(start if triangle else 0, len(self.right), BLOCK):
            codes, diagonal = self.right[offset : offset + BLOCK], triangle and offset == start
            right = left if diagonal else self._prepare(codes, np.full(len(codes), self.radius, np.int32))
            if len(codes) <= len(limits):  # tables are built for the smaller side
                for rows, tiled, distance in self._scan(left, right, diagonal):
                    hits = Hits(rows + start, tiled + offset, distance)
                    yield hits.where(rows < tiled) if diagonal else hits
            else:
                for rows, tiled, distance in self._scan(right, left, diagonal):
                    yield Hits(tiled + start, rows + offset, distance)

    def _prepare(self, codes: np.ndarray, limits: np.ndarray) -> _Side:
        words, places = as_words(codes, PLANE_WORDS), np.empty((len(codes), self.sieve.tests), np.uint16)
        locate_planes(words, self.sieve.edges(8 * codes.shape[1]), self.sieve.width, self.sieve.levels, places)
        return _Side(words, places, limits)

    def _scan(self, streamed: _Side, tiled: _Side, diagonal: bool) -> Iterator[tuple[np.ndarray, ...]]:
        sieve, needed = self.sieve, self.sieve.close_tests_needed(self.radius)
        for first in range(0, len(tiled.words), LANES):
            tile = slice(first, first + LANES)
            fill_table(tiled.places[tile], sieve.width, sieve.step, sieve.levels, self.table, self.spare)
            row, places = 0, streamed.places[: tile.stop] if diagonal else streamed.places
            sides = (streamed.words, streamed.limits, tiled.words[tile], tiled.limits[tile])
            while row < len(places):
                row, noted = sift(self.table, places, needed, row, self.rows, self.lanes)
                found = count_in_full(self.rows[:noted], self.lanes, *sides, self.hits)
                if found:
                    rows, lanes, distance = self.hits[:, :found].astype(np.int64)
                    yield rows, lanes + first, distance


def _sieve_for(left: np.ndarray, right: np.ndarray, radius: int) -> Sieve:
    """Real codes lie closer together than uniform ones, and those of one cell closer still, so look at some."""
    random = np.random.default_rng(0)
    sample = paired_distances(
        left[random.integers(len(left), size=1024)], right[random.integers(len(right), size=1024)]
    )
    rows = min(BLOCK, 4 ** (max(len(left), len(right)).bit_length() // 2))
    return best_sieve(8 * left.shape[1], radius, 2 * round(sample.mean() / 2), round(sample.std()), rows)


def batched(pieces: Iterable[Hits]) -> Iterator[Hits]:
    for some in filter(
        None, constrained_batches(pieces, BATCH // 2, get_len=lambda hits: len(hits.left), strict=False)
    ):
        yield Hits(*map(np.concatenate, zip(*some, strict=True)))


def _nearest(batches: Iterable[Hits], start: int, limits: np.ndarray, nearest: int) -> Hits:
    """The best hits of each code of a left block. A hit is one integer that sorts by left row, distance, right row."""
    best, pending = np.empty(0, np.int64), []
    for hits in batches:
        pending.append((hits.left - start) << 46 | hits.distance << 36 | hits.right)
        if sum(map(len, pending)) >= len(best):
            best, pending = _prune(np.concatenate([best, *pending]), limits, nearest), []
    best = _prune(np.concatenate([best, *pending]), limits, nearest)
    return Hits((best >> 46) + start, best & (1 << 36) - 1, best >> 36 & 1023)


def _prune(keys: np.ndarray, limits: np.ndarray, nearest: int) -> np.ndarray:
    keys.sort()
    rows = keys >> 46
    counts = np.bincount(rows)
    rank = np.arange(len(keys)) - (np.cumsum(counts) - counts)[rows]
    last = keys[rank == nearest - 1]
    limits[last >> 46] = (last >> 36 & 1023) - 1  # each left code meets right rows in order, so a later tie loses
    return keys[rank < nearest]
