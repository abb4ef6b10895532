"""All that training keeps of a corpus. Its size depends on the vectors' length alone."""

from __future__ import annotations

import numpy as np

from mediaprint.errors import MediaprintError
from mediaprint.projection.sample import Sample
from mediaprint.projection.spread import Spread

# A merge costs as much as several hundred rows do, so rows wait until they fill a block.
BLOCK_ROWS = 2048


class Summary:
    """Takes vectors and other summaries in any order. Call `settle` before reading `spread` or `sample`."""

    def __init__(self, *, sampled: bool = True) -> None:
        self.count = 0
        self.dimensions: int | None = None
        self.spread: Spread | None = None
        self.sample: Sample | None = None
        self._sampled = sampled
        self._waiting: list[np.ndarray] = []

    def add(self, values: np.ndarray) -> None:
        for start in range(0, len(values), BLOCK_ROWS):
            block = values[start : start + BLOCK_ROWS]
            self._count(*block.shape)
            self._waiting.append(block)
            if self.count - (self.spread.count if self.spread else 0) >= BLOCK_ROWS:
                self.settle()

    def absorb(self, other: Summary) -> None:
        if other.spread:
            self._count(other.spread.count, len(other.spread.mean))
            self._merge(other.spread, other.sample)
        for block in other._waiting:
            self.add(block)

    def settle(self) -> Summary:
        if self._waiting:
            values, self._waiting = np.concatenate(self._waiting), []
            self._merge(Spread.of(values), Sample.of(values) if self._sampled else None)
        return self

    def _count(self, rows: int, dimensions: int) -> None:
        if self.dimensions not in (None, dimensions):
            raise MediaprintError(
                f"The vectors differ in length: some have {self.dimensions} values, some {dimensions}."
            )
        self.count, self.dimensions = self.count + rows, dimensions

    def _merge(self, spread: Spread, sample: Sample | None) -> None:
        self.spread = self.spread.merged(spread) if self.spread else spread
        self.sample = self.sample.merged(sample) if self.sample and sample else sample
