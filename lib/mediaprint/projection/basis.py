"""The projections that turn a vector into bits."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

WEIGHT_BITS = 15
EXACT_BITS = 53  # float64 holds every integer of this many bits


@dataclass(frozen=True, eq=False)
class Basis:
    """Projects in whole numbers whose sums float64 holds exactly, so no BLAS, CPU or batch size changes a bit."""

    weights: np.ndarray  # (dimensions, bits)
    thresholds: np.ndarray  # (bits,); or (steps, bits), where a bit flips at each of its thresholds
    orientations: np.ndarray | None = None  # (orientation, bits): bit orders that mirror and turn the picture

    def bits_of(self, values: np.ndarray) -> np.ndarray:
        if self.thresholds.ndim == 1:
            return self.project(values) >= self.thresholds
        return np.logical_xor.reduce(self.project(values)[:, None] >= self.thresholds, axis=1)

    def project(self, values: np.ndarray) -> np.ndarray:
        weights, weight_steps = self._whole_weights
        whole, steps = whole_rows(values, EXACT_BITS - WEIGHT_BITS - weights.shape[1].bit_length())
        projections = np.ascontiguousarray((weights @ whole.T).T)  # for a few rows, twice as fast as the other way
        projections *= steps
        projections *= weight_steps
        return projections

    @cached_property
    def _whole_weights(self) -> tuple[np.ndarray, np.ndarray]:
        whole, steps = whole_rows(self.weights.T, WEIGHT_BITS)
        return np.ascontiguousarray(whole), steps.T


def whole_rows(rows: np.ndarray, bits: int) -> tuple[np.ndarray, np.ndarray]:
    """Round each row to whole numbers of at most 2**bits, and give the power of two that scales it back."""
    whole = np.array(rows, np.float64)
    _, exponents = np.frexp(np.abs(whole).max(axis=1, keepdims=True))
    steps = np.ldexp(1.0, np.maximum(exponents - bits, -1000))
    whole /= steps
    return np.rint(whole, out=whole), steps
