"""A cheap lower bound on the Hamming distance, and the choice of the cheapest one for a radius.

Cut two codes into groups of a few bits, and call a group far if they differ in `step` or more of its bits. Each far
group adds at least `step` to the distance, so a pair with more than `radius // step` far groups cannot be a hit. Every
sieve is therefore exact; the choice only decides how few pairs are left to count in full.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

LANES = 256  # codes compared at once: one bit of a vector register each
GROUPS_PER_ROUND = 8
COUNTER_BITS = 7

# Costs in processor cycles, fitted on AVX2. Only their ratios matter.
_PER_GROUP = 1.4
_PER_SURVIVOR = 30.0
_CACHE_BYTES = 64 * 1024  # a larger table makes every look-up wait


@dataclass(frozen=True, slots=True)
class Sieve:
    groups: int
    width: int  # bits in the widest group
    step: int

    def edges(self, bits: int) -> np.ndarray:
        """Where each group starts, and where the last ends. Bits beyond it are left to the full count."""
        return np.arange(self.groups + 1) * min(bits, self.groups * self.width) // self.groups

    def close_groups_needed(self, radius: int) -> int:
        return max(0, self.groups - radius // self.step)

    def cycles(self, bits: int, radius: int, rates: np.ndarray, rows: int) -> float:
        """The cost of one code against `LANES` others, whose bits differ from its own at one of `rates`."""
        planes = self.groups << self.width
        looking_up = _PER_GROUP * self.groups * max(1.0, planes * LANES / 8 / _CACHE_BYTES) ** 0.5
        building = (2 * LANES * self.groups + 2 * planes * (1 + self.width * (self.step - 1))) / rows
        return looking_up + building + _PER_SURVIVOR * LANES * self._survival(bits, radius, rates)

    def _survival(self, bits: int, radius: int, rates: np.ndarray) -> float:
        widths = np.bincount(np.diff(self.edges(bits)))
        close = sum(count * _binomial(width, rates)[: self.step].sum(0) for width, count in enumerate(widths) if count)
        return float(_binomial(self.groups, close / self.groups)[self.close_groups_needed(radius) :].sum(0).mean())


@lru_cache(maxsize=1024)
def best_sieve(bits: int, radius: int, mean: int, deviation: int, rows: int) -> Sieve:
    """The cheapest sieve for `rows` codes against each table, given the distances of typical pairs."""
    excess = math.sqrt(max(0.0, deviation**2 - mean * (1 - mean / bits)))  # beyond that of independent bits
    rates = np.clip((mean + excess * np.array([-2.0, -0.9, -0.3, 0.3, 0.9, 2.0])) / bits, 0.001, 0.999)
    sieves = [
        Sieve(groups, width, step)
        for width, step in [(1, 1), (2, 1), (3, 1), (4, 1), (3, 2), (4, 2), (5, 2), (6, 2), (6, 3), (7, 3)]
        for groups in range(GROUPS_PER_ROUND, -(-bits // width) + GROUPS_PER_ROUND, GROUPS_PER_ROUND)
    ]
    usable = [
        sieve
        for sieve in sieves
        if sieve.close_groups_needed(radius) <= 1 << COUNTER_BITS
        and (sieve.close_groups_needed(radius) or sieve.groups == GROUPS_PER_ROUND)
    ]
    return min(usable, key=lambda sieve: sieve.cycles(bits, radius, rates, rows))


def _binomial(trials: int, chances: np.ndarray) -> np.ndarray:
    """The probability of each count of successes (rows) at each chance (columns)."""
    counts = np.arange(trials + 1)[:, None]
    ways = np.cumprod(np.r_[1.0, np.arange(trials, 0, -1) / np.arange(1, trials + 1)])[:, None]
    return ways * chances**counts * np.maximum(0.0, 1 - chances) ** (trials - counts)
