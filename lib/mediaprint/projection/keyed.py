"""Keyed random matrices: the `random` method, and the `iter` method that picks uncorrelated ones."""

import hashlib

import numpy as np

from mediaprint.errors import MediaprintError

DRAWS_PER_ROUND = 500
MAX_DRAWS = 100_000


def key_seed(key: str) -> int:
    return int.from_bytes(hashlib.sha256(key.encode()).digest())


def random_weights(rng: np.random.Generator, shape: tuple[int, ...], count: int, smoothing: float) -> np.ndarray:
    """Uniform matrices of the features' shape, low-pass filtered and with the mean removed, one per column."""
    matrices = rng.uniform(-0.5, 0.5, (count, *shape))
    if smoothing:
        from scipy.ndimage import gaussian_filter

        matrices = gaussian_filter(matrices, (0, *[smoothing] * len(shape)))
    rows = matrices.reshape(count, -1)
    return (rows - rows.mean(axis=1, keepdims=True)).T


def uncorrelated_weights(
    rng: np.random.Generator,
    shape: tuple[int, ...],
    count: int,
    smoothing: float,
    covariance: np.ndarray,
    threshold: float,
) -> np.ndarray:
    """Draw matrices until `count` of them have projections that all correlate below the threshold.

    The correlations follow from the covariance, so no draw needs another pass over the data.
    """
    variances, axes = np.linalg.eigh(covariance)
    root = (axes * np.sqrt(np.maximum(variances, 0))).T
    kept = np.empty((len(covariance), 0))
    for _ in range(MAX_DRAWS // DRAWS_PER_ROUND):
        candidates = np.hstack([kept, random_weights(rng, shape, DRAWS_PER_ROUND, smoothing)])
        kept = candidates[:, _mutually_uncorrelated(root @ candidates, threshold)[:count]]
        if kept.shape[1] == count:
            return kept
    raise MediaprintError(
        f"iter found only {kept.shape[1]} of {count} projections that correlate below {threshold} in {MAX_DRAWS:,} "
        "draws. Raise the threshold, ask for fewer bits, train on more varied media, or use svd."
    )


def _mutually_uncorrelated(whitened: np.ndarray, threshold: float) -> list[int]:
    """Keep each column in turn unless it correlates with one already kept. Here a correlation is a cosine."""
    units = whitened / np.linalg.norm(whitened, axis=0)
    open_columns = np.ones(units.shape[1], bool)
    kept: list[int] = []
    while open_columns.any():
        kept.append(int(open_columns.argmax()))
        open_columns &= np.abs(units[:, kept[-1]] @ units) < threshold
        open_columns[kept[-1]] = False
    return kept
