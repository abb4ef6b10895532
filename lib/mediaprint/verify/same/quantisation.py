"""Whether saving one picture gives another.

A JPEG stores each coefficient to the nearest step, so a copy lies within half a step of its source, however coarse
the steps are. Another exposure does not: its own noise carries some coefficients further.
"""

from typing import NamedTuple

import cv2
import numpy as np

from mediaprint.verify.same.thresholds import THRESHOLDS

FREQUENCY = np.maximum.outer(np.arange(8), np.arange(8)).ravel()  # of each coefficient, from 0 to 7
_WAVES = np.cos(np.pi * np.outer(np.arange(8), np.arange(8) + 0.5) / 8) / np.r_[np.sqrt(8), [2] * 7][:, None]
_DCT = np.kron(_WAVES, _WAVES).T.astype(np.float32)
_MOST_BLOCKS = 20_000  # of a larger picture, evenly spaced rows of blocks are looked at
_CLEAR_STEP = np.where(FREQUENCY == 0, 9, 3)  # finer steps drown in the rounding of pixels
_RMS_OF_EXCESS = 0.816  # of the noise that causes it
_FEW = 20  # coefficients, which say nothing yet


class Fit(NamedTuple):
    """How far a saved picture lies from a possible source, in multiples of the noise that was allowed."""

    overall: float
    worst_block: float

    @property
    def is_close(self) -> bool:
        return self.overall <= THRESHOLDS.most_noise and self.worst_block <= THRESHOLDS.most_noise_in_a_block


def blocks_of(plane: np.ndarray) -> np.ndarray:
    """A row of 64 values for each whole 8x8 block."""
    rows, columns = plane.shape[0] // 8, plane.shape[1] // 8
    blocks = plane[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8)[:: 1 + rows * columns // _MOST_BLOCKS]
    return blocks.swapaxes(1, 2).reshape(-1, 64)


def coefficients(plane: np.ndarray, level: float = 128) -> np.ndarray:
    return (blocks_of(plane).astype(np.float32) - np.float32(level)) @ _DCT


def changed_share(one: np.ndarray, other: np.ndarray, steps: np.ndarray) -> float:
    """Of the blocks of two JPEGs with these steps, those in which some coefficient is a step apart."""
    difference = blocks_of(cv2.subtract(one, other, dtype=cv2.CV_32F)) @ _DCT
    return float((np.abs(difference) > np.maximum(steps / 2, _CLEAR_STEP / 2).astype(np.float32)).any(axis=1).mean())


class Saved:
    """The coefficients of a JPEG's luma. With `steps` of zero, those of a lossless picture."""

    def __init__(self, luma: np.ndarray, steps: np.ndarray, is_clipped: np.ndarray) -> None:
        """`is_clipped` marks the pixels with a colour at the end of its range, which no longer add up."""
        self.steps, decoded = steps.astype(np.float32), coefficients(luma)
        self._contrast = np.sqrt(np.einsum("ij,ij->i", decoded[:, 1:], decoded[:, 1:]) / 63)[:, None]
        unit = np.maximum(self.steps, 1)
        self.values = np.where(self.steps >= _CLEAR_STEP, np.rint(decoded / unit) * unit, decoded)
        self._is_clipped = blocks_of(is_clipped).any(axis=1, keepdims=True)
        is_lost = self._is_clipped & (np.abs(decoded - self.values).max(axis=1, keepdims=True) > 1.2)
        self._doubt = np.where(is_lost, np.inf, self._is_clipped * np.square(0.5 + 0.05 * self._contrast)).astype("f4")

    def fit(self, source: np.ndarray, noise: np.ndarray | float, blur: float, slack: np.ndarray | float = 0) -> Fit:
        """The `source` may be off by `noise`, by the share `blur` of a block's contrast, and by `slack` for certain."""
        excess = np.maximum(np.abs(source - self.values) - (self.steps / 2 + slack), 0)
        squares = np.square(excess) / (np.square(np.float32(noise)) + (np.square(blur * self._contrast) + self._doubt))
        sums, counts = squares.sum(axis=1), np.count_nonzero(squares, axis=1)
        overall = np.sqrt(sums.sum() / (counts.sum() + _FEW)) / _RMS_OF_EXCESS
        return Fit(float(overall), float(np.sqrt(np.max(sums / (1 + counts / 8), initial=0))))

    def thrift(self, source: np.ndarray) -> np.ndarray:
        """The slack for an encoder that rounds towards zero to save bits."""
        return self.steps * np.where(FREQUENCY == 0, 0.5, (source - self.values) * self.values >= 0).astype("f4")

    def traces(self, other: np.ndarray) -> float:
        """How far `other` lies from this file's steps: about 1 for its source, and less for what was made from it."""
        telling = (self.values != 0) & (self.steps >= _CLEAR_STEP) & ~self._is_clipped
        offsets = ((other - self.values) / np.maximum(self.steps, 1))[telling]
        return float(np.sqrt((12 * np.square(offsets).sum() + _FEW) / (len(offsets) + _FEW)))

    def weights(self) -> np.ndarray:
        """How much each coefficient says about its source. Small ones were rounded unevenly."""
        return (np.abs(self.values) >= 1.5 * self.steps) * ~self._is_clipped / (self.steps + 2)
