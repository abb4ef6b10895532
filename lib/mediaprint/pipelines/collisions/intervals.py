"""How often unrelated codes lie within a radius, and how far a sample of files can be trusted on that.

Near pairs are not independent: one calm clip or one kind of product photo makes many. So the uncertainty is taken from
how the count would change without each file (a jackknife), and turned into an interval for a clumped Poisson count.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv

from mediaprint.projection.code_quality import Distances

CONFIDENCE = 0.95
TRUSTED_PAIRS = 10  # fewer say little about a rate, or about how it clumps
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
        return share_of(count, total, self.clump(radius), value)

    def clump(self, radius: int, count: int = 0) -> float:
        """The variance of the count over the count; or that of a fuller `count` of the same files' pairs."""
        trusted = min(int(np.searchsorted(self.within, TRUSTED_PAIRS)), len(self.within) - 1)
        radii = slice(radius, max(radius, trusted) + 1)
        clump = max(LEAST_CLUMP, float(self._clumps[radii].max()))
        return LEAST_CLUMP + (clump - LEAST_CLUMP) * max(1, count / max(1, self.within[radii][-1]))

    @cached_property
    def _clumps(self) -> np.ndarray:
        degrees = self.by_file.cumsum(axis=1, dtype=np.float64)
        expected = degrees[:, -1:] * self.within / max(1, self.within[-1])
        files = len(degrees)
        return np.square(degrees - expected).sum(axis=0) * files / max(1, files - 3) / np.maximum(self.within, 1)


def share_of(count: int, total: int, clump: float, value: float) -> Estimate:
    """`count` of `total` pairs were near. The upper end allows for one more clump than was seen."""
    if not total:
        return Estimate(0.0, 0.0, 1.0)
    tail = (1 - CONFIDENCE) / 2
    low = clump * float(gammaincinv(count / clump, tail)) / total if count else 0.0
    high = min(1.0, clump * float(gammaincinv(count / clump + 1, 1 - tail)) / total)
    return Estimate(min(max(value, low), high), low, high)
