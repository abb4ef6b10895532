"""Normalising the 35x36 matrix, which is our step and not the paper's.

Uncorrelated projections of the paper's matrix still depend on each other, since one scale, how much a scene moves,
drives them all. Here each row keeps only the shape of its course in time.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mediaprint.features.hu import INVARIANTS, RADII

ROWS, COLUMNS = len(RADII) * INVARIANTS, 36

_USUAL_SPREAD = np.tile(np.array([11, 11, 4.3, 4.6, 5.8, 7.8, 3.4], np.float32) / 1000, len(RADII))
_INNER_SHARE = 0.6  # of the next circle inwards, which this one holds and so mostly repeats
_CARRIER_HEIGHT = 0.02  # in usual spreads: about what compression noise moves a row by
_CARRIER_TURN = 3  # radians per usual spread
_SLOW_WAVES = np.cos(np.outer([1, 2], (np.arange(COLUMNS) + 0.5) * np.pi / COLUMNS)).astype(np.float32)


def normalised_windows(invariants: np.ndarray) -> np.ndarray:
    """Each run of 36 frames as (window, row, column), every row with mean 0 and length 1."""
    series = (invariants / _USUAL_SPREAD).T.copy()
    series[INVARIANTS:] -= _INNER_SHARE * series[:-INVARIANTS]
    windows = _smoothed_windows(series)
    means = windows.mean(axis=2, keepdims=True)
    windows -= means
    # A still scene has no course but noise. This faint wave outweighs that, and its shape tells what the scene shows.
    phase = _CARRIER_TURN * means.astype(np.float64)
    for weight, wave in zip((np.cos(phase), np.sin(phase)), _SLOW_WAVES, strict=True):
        windows += (_CARRIER_HEIGHT * weight).astype(np.float32) * wave
    windows /= np.sqrt(np.square(windows).sum(axis=2, keepdims=True) + 1e-12)
    return windows


def _smoothed_windows(series: np.ndarray) -> np.ndarray:
    """A 1-2-1 filter against flicker, which looks at no frame outside the window."""
    steps = (series[:, 1:] + series[:, :-1]) / 2
    windows = np.empty((series.shape[1] - COLUMNS + 1, ROWS, COLUMNS), np.float32)
    inner = sliding_window_view((steps[:, 1:] + steps[:, :-1]) / 2, COLUMNS - 2, axis=1)
    windows[:, :, 1:-1] = inner.swapaxes(0, 1)
    windows[:, :, 0], windows[:, :, -1] = steps[:, : len(windows)].T, steps[:, COLUMNS - 2 :].T
    return windows
