"""The mean and covariance of vectors, in a form that partitions can merge."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Spread:
    """Keeps sums about the mean, since raw sums of squares cancel when the mean is large (Chan, Golub and LeVeque)."""

    count: int
    mean: np.ndarray
    scatter: np.ndarray

    @staticmethod
    def of(values: np.ndarray) -> Spread:
        mean = values.mean(axis=0, dtype=np.float64)
        centred = values - mean
        return Spread(len(values), mean, centred.T @ centred)

    def merged(self, other: Spread) -> Spread:
        count = self.count + other.count
        shift = other.mean - self.mean
        scatter = np.outer(shift, shift * (self.count * other.count / count))
        scatter += self.scatter
        scatter += other.scatter
        return Spread(count, self.mean + shift * (other.count / count), scatter)

    @property
    def covariance(self) -> np.ndarray:
        """As `numpy.cov` gives it."""
        return self.scatter / (self.count - 1)

    @property
    def mean_square(self) -> np.ndarray:
        """The covariance about zero."""
        return self.scatter / self.count + np.outer(self.mean, self.mean)
