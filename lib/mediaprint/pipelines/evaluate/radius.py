"""Choosing a radius from how many unrelated pairs lie within each."""

import numpy as np

TRUSTED_PAIRS = 10  # fewer say little about a rate
FITTED_PAIRS = 300
FALSE_CANDIDATES_PER_FILE = 1.0  # verifying one costs about as much as fingerprinting the file


def radius_at_precision(recall: np.ndarray, false_rate: np.ndarray, files: int, precision: float) -> int | None:
    """The largest radius at which a search for a copy among `files` files returns that share of right answers."""
    wrong = false_rate * (files - 1)
    return _last((recall > 0) & (recall >= precision * (recall + wrong)))


def recommended_radius(within: np.ndarray, corpus_size: int) -> tuple[int | None, bool | None]:
    """The largest radius at which a file meets one unrelated candidate in the corpus, and whether it is extrapolated.

    `within[r]` counts the unrelated pairs at most r apart. With too few of them, both answers are None.
    """
    if within[-1] < FITTED_PAIRS:
        return None, None
    radius = _last(_false_rates(within) * corpus_size <= FALSE_CANDIDATES_PER_FILE)
    return radius, radius is not None and bool(within[radius] < TRUSTED_PAIRS)


def _false_rates(within: np.ndarray) -> np.ndarray:
    """The observed rates. Where pairs run out, the tail goes on falling by the same factor for each bit."""
    first, last = np.searchsorted(within, [TRUSTED_PAIRS, FITTED_PAIRS])
    slope = np.log(max(within[last] / within[first], 2)) / max(last - first, 1)
    tail = within[first] * np.exp(slope * np.arange(-first, 0))
    return np.concatenate([tail, within[first:]]) / within[-1]


def _last(holds: np.ndarray) -> int | None:
    return int(np.flatnonzero(holds)[-1]) if holds.any() else None
