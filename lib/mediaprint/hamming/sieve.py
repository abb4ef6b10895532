"""A cheap lower bound on the Hamming distance, and the choice of the cheapest one for a radius.

Cut two codes into groups of a few bits, and test each group for differing in `step` bits or more (and, at a second
level, in twice as many). Each far test adds at least `step` to the distance, so a pair with more than `radius // step`
of them is no hit. Every sieve is therefore exact; the choice only decides how few pairs are left to count in full.
"""

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

LANES = 256  # codes compared at once: one bit of a vector register each
TESTS_PER_ROUND = 8
COUNTER_BITS = 7
_MOST_PLANES = 1 << 14  # so that a place in the table fits 16 bits
_SHAPES = [(1, 1, 1), (2, 1, 1), (4, 1, 1), (4, 2, 1), (5, 2, 1), (6, 2, 1), (7, 3, 1), (8, 3, 1), (6, 2, 2), (7, 2, 2)]

# Costs in processor cycles, fitted on AVX2. Only their ratios matter.
_PER_TEST = 2.3
_PER_SURVIVOR = 20.0
_PER_BUILT_PLANE = 2.5
_PLANES_THAT_DOUBLE_A_TEST = 25_000  # a larger table falls out of the nearer caches


@dataclass(frozen=True, slots=True)
class Sieve:
    groups: int
    width: int  # bits in the widest group
    step: int
    levels: int = 1

    @property
    def tests(self) -> int:
        return self.groups * self.levels

    @property
    def planes(self) -> int:
        return self.tests << self.width

    def edges(self, bits: int) -> np.ndarray:
        """Where each group starts, and where the last ends. Bits beyond it are left to the full count."""
        return np.arange(self.groups + 1) * min(bits, self.groups * self.width) // self.groups

    def close_tests_needed(self, radius: int) -> int:
        return max(0, self.tests - radius // self.step)

    def cycles(self, bits: int, radius: int, rates: np.ndarray, rows: int) -> float:
        """The cost of one code against `LANES` others, whose bits differ from its own at one of `rates`."""
        testing = _PER_TEST * self.tests * (1 + self.planes / _PLANES_THAT_DOUBLE_A_TEST)
        passes = 1 + self.width * (self.step * self.levels - 1) / self.levels
        building = _PER_BUILT_PLANE * (LANES * self.groups + self.planes * passes) / rows
        return testing + building + _PER_SURVIVOR * LANES * self._survival(bits, radius, rates)

    def _survival(self, bits: int, radius: int, rates: np.ndarray) -> float:
        """The groups' far tests add up, so their distributions multiply under a Fourier transform."""
        length, spectrum = 1 << self.tests.bit_length(), 1
        for width, count in zip(*np.unique(np.diff(self.edges(bits)), return_counts=True), strict=True):
            far = np.zeros((length, len(rates)))
            for flips in range(width + 1):
                chance = math.comb(width, flips) * rates**flips * (1 - rates) ** (width - flips)
                far[min(self.levels, flips // self.step)] += chance
            spectrum = spectrum * np.fft.rfft(far, axis=0) ** count
        return float(np.fft.irfft(np.asarray(spectrum), axis=0)[: radius // self.step + 1].sum(axis=0).mean())


@lru_cache(maxsize=1024)
def best_sieve(bits: int, radius: int, mean: int, deviation: int, rows: int) -> Sieve:
    """The cheapest sieve for `rows` codes against each table, given the distances of typical pairs."""
    excess = math.sqrt(max(0.0, deviation**2 - mean * (1 - mean / bits)))  # beyond that of independent bits
    rates = np.clip((mean + excess * np.array([-2.0, -0.9, -0.3, 0.3, 0.9, 2.0])) / bits, 0, 1)
    sieves = [
        Sieve(tests // levels, width, step, levels)
        for width, step, levels in _SHAPES
        for tests in range(TESTS_PER_ROUND, -(-bits // width) * levels + TESTS_PER_ROUND, TESTS_PER_ROUND)
        if 0 < tests - radius // step <= 1 << COUNTER_BITS and tests << width <= _MOST_PLANES
    ]
    best = Sieve(TESTS_PER_ROUND, 1, 1)
    lowest = best.cycles(bits, radius, rates, rows)
    for sieve in sorted(sieves, key=lambda sieve: sieve.tests):
        if _PER_TEST * sieve.tests < lowest and (cycles := sieve.cycles(bits, radius, rates, rows)) < lowest:
            best, lowest = sieve, cycles
    return best
