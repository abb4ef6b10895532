"""Thresholds that split the training vectors evenly."""

import numpy as np


def even_thresholds(projections: np.ndarray, bits_per_projection: tuple[int, ...]) -> np.ndarray:
    """A median per bit. Several bits of one projection are a Gray code of equally likely cells, as (steps, bits).

    Those bits are balanced and independent, and a move to the next cell changes only one.
    """
    if max(bits_per_projection) == 1:
        return np.median(projections, axis=0)
    levels = [(column, level) for column, bits in enumerate(bits_per_projection) for level in range(bits)]
    thresholds = np.full((2 ** (max(bits_per_projection) - 1), len(levels)), np.inf)
    for bit, (column, level) in enumerate(levels):
        steps = 2**level
        thresholds[:steps, bit] = np.quantile(projections[:, column], (np.arange(steps) + 0.5) / steps)
    return thresholds


def symmetric_medians(projections: np.ndarray, orientations: np.ndarray) -> np.ndarray:
    """Medians over every orientation of the pictures, so bits that trade places share a threshold."""
    return np.array([np.median(projections[:, orbit]) for orbit in orientations.T])
