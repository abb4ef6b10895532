"""A bounded sample of distinct vectors, from which thresholds are taken."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from blake3 import blake3

# The median of this many vectors splits the whole corpus evenly to within about half a percent.
SAMPLE_SIZE = 8192


@dataclass(frozen=True, eq=False)
class Sample:
    """The vectors whose bytes hash lowest: the same ones whatever the order, the partitioning or the repeats."""

    hashes: np.ndarray
    values: np.ndarray

    @staticmethod
    def of(values: np.ndarray) -> Sample:
        digests = b"".join(blake3(row.tobytes()).digest(8) for row in values)
        return _lowest(np.frombuffer(digests, "<u8"), values)

    def merged(self, other: Sample) -> Sample:
        return _lowest(np.concatenate([self.hashes, other.hashes]), np.concatenate([self.values, other.values]))


def _lowest(hashes: np.ndarray, values: np.ndarray) -> Sample:
    distinct, rows = np.unique(hashes, return_index=True)
    return Sample(distinct[:SAMPLE_SIZE], values[rows[:SAMPLE_SIZE]])
