"""How often unrelated codes lie within a radius, and how far a sample of files can be trusted on that.

Near pairs are not independent: one calm clip or one kind of product photo makes many. So the uncertainty is taken from
how the count would change without each file (a jackknife), and turned into an interval for a clumped Poisson count.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv, ndtri, stdtrit

from mediaprint.pipelines.collisions.kernels import distance_counts
from mediaprint.projection.code_quality import Distances

TAIL = 0.025  # on each side of the interval
TRUSTED_PAIRS = 10  # fewer say little about a rate, or about how it clumps
NO_PAIRS = 1e-3  # an expected count below this is as good as none
LEAST_CLUMP = 2.0  # what the jackknife gives for pairs that share no file


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def times(self, factor: float) -> "Estimate":
        return Estimate(*(factor * part for part in self))

    def named(self, name: str) -> dict[str, float]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}


@dataclass(frozen=True)
class NearPairs:
    """`by_file[f, d]` counts the pairs at distance d between file f and the others, so each pair stands twice."""

    by_file: np.ndarray
    own: np.ndarray | None = None  # per distance, the ordered pairs of codes within one file
    codes: int = 1

    @staticmethod
    def among(codes: np.ndarray, files: np.ndarray, bits: int) -> "NearPairs":
        by_file, own, _ = distance_counts(codes, files, bits)
        return NearPairs(by_file, own, len(codes))

    @cached_property
    def distances(self) -> Distances:
        return Distances(self.by_file.sum(axis=0) // 2)

    @cached_property
    def within(self) -> np.ndarray:
        return self.distances.pairs.cumsum()

    def is_extrapolated(self, radius: int) -> bool:
        return bool(self.within[radius] < TRUSTED_PAIRS)

    def share_within(self, radius: int) -> Estimate:
        """Where pairs run out the value is extrapolated, but the interval rests on counted pairs alone."""
        count, total = int(self.within[radius]), int(self.within[-1])
        value = count / max(1, total)
        if total and self.is_extrapolated(radius):
            value = min(max(value, self.distances.share_within(radius)), TRUSTED_PAIRS / total)
        return self.share_of(count, total, radius, value)

    def share_of(self, count: int, total: int, radius: int, value: float) -> Estimate:
        """`count` of `total` pairs were near: of this sample, or of the corpus that it was drawn from."""
        if not total:
            return Estimate(0.0, 0.0, 1.0)
        clump = self._clump(radius, count)
        low = clump * float(gammaincinv(count / clump, TAIL)) if count else 0.0
        high = clump * float(gammaincinv(count / clump + 1, 1 - TAIL)) + self._unseen(radius)
        low, high = low / total if low > NO_PAIRS else 0.0, min(1.0, high / total)
        return Estimate(min(max(value, low), high), low, high)

    def _unseen(self, radius: int) -> float:
        """A calm clip repeats its codes, so one pair of them that the sample lacks would bring that many squared."""
        if self.own is None:
            return 0.0
        repeats = self.own[: radius // 2 + 1].sum() / self.codes
        return float(-np.log(TAIL) * (repeats**2 - 1))

    def _clump(self, radius: int, count: int) -> float:
        """The variance of the count over the count; or that of a fuller `count` of the same files' pairs."""
        trusted = min(int(np.searchsorted(self.within, TRUSTED_PAIRS)), len(self.within) - 1)
        radii = slice(radius, max(radius, trusted) + 1)
        clump = float(self._clumps[radii].max())
        return LEAST_CLUMP + (clump - LEAST_CLUMP) * max(1, count / max(1, self.within[radii][-1]))

    @cached_property
    def _clumps(self) -> np.ndarray:
        """By radius. A variance that a few files make is itself unsure, and is widened as by Student's t."""
        degrees, files = self.by_file.cumsum(axis=1, dtype=np.float64), len(self.by_file)
        squares = np.square(degrees - degrees[:, -1:] * self.within / max(1, self.within[-1]))
        clumps = squares.sum(axis=0) * files / max(1, files - 3) / np.maximum(self.within, 1)
        freedom = np.maximum(1, squares.sum(axis=0) ** 2 / np.maximum(np.square(squares).sum(axis=0), 1e-9))
        widening = np.square(stdtrit(freedom, 1 - TAIL) / ndtri(1 - TAIL))
        return LEAST_CLUMP + np.maximum(clumps - LEAST_CLUMP, 0) * widening
