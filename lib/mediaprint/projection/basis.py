"""The projections that turn a vector into bits."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class Basis:
    weights: np.ndarray  # (dimensions, bits)
    thresholds: np.ndarray  # (bits,)
    orientations: np.ndarray | None = None  # (orientation, bits): bit orders that mirror and turn the picture

    def bits_of(self, values: np.ndarray) -> np.ndarray:
        return values @ self.weights >= self.thresholds
