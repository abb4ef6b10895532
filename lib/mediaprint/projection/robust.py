"""The `robust` method: the directions in which pictures differ most and their edited copies least (oriented PCA)."""

import numpy as np

from mediaprint.errors import MediaprintError
from mediaprint.projection.basis import Basis

_RIDGE = 0.15  # of the edits' mean variance, so that edits which training never saw do little harm
_DIRECTIONS_PER_BIT = 0.5


def robust_basis(
    mean: np.ndarray,
    covariance: np.ndarray,
    edit_covariance: np.ndarray,
    bits: int,
    seed: int = 0,
    symmetries: np.ndarray | None = None,
) -> Basis:
    """`symmetries` is a group of feature permutations, the identity first. Each then only reorders a code's bits."""
    group = np.arange(len(mean))[None] if symmetries is None else symmetries
    if bits % len(group):
        raise MediaprintError(f"The robust method needs a multiple of {len(group)} bits for these features.")
    count = max(round(bits * _DIRECTIONS_PER_BIT), min(bits, 64))  # short codes need a direction for each bit
    directions = _steadiest(_symmetrised(covariance, group), _symmetrised(edit_covariance, group), count)
    seeds = _tight_frame(directions, group, bits // len(group), seed)
    thresholds = np.tile(mean[group].mean(axis=0) @ seeds, len(group))
    orders = None if symmetries is None else _bit_orders(group, seeds.shape[1])
    return Basis(_orbits(seeds, group).astype(np.float32), thresholds.astype(np.float32), orders)


def _symmetrised(matrix: np.ndarray, group: np.ndarray) -> np.ndarray:
    return np.mean([matrix[np.ix_(order, order)] for order in group], axis=0)


def _steadiest(covariance: np.ndarray, edit_covariance: np.ndarray, count: int) -> np.ndarray:
    """The leading generalised eigenvectors, scaled so that pictures vary equally along each."""
    from scipy.linalg import eigh

    ridge = _RIDGE * np.trace(edit_covariance) / len(covariance)
    if not ridge > 0 or not np.trace(covariance) > 0:
        raise MediaprintError("The robust method needs pictures that differ from each other and from their edits.")
    ratios, vectors = eigh(covariance, edit_covariance + ridge * np.eye(len(covariance)))
    # Quarter turns pair directions up, and a pair must stay together.
    kept = ratios >= max(ratios[-min(count, len(ratios))] * (1 - 1e-7), ratios[-1] * 1e-9)
    return vectors[:, kept] / np.sqrt(ratios[kept])


def _tight_frame(directions: np.ndarray, group: np.ndarray, count: int, seed: int) -> np.ndarray:
    """`count` projections whose orbits cover the directions evenly."""
    start = np.random.default_rng(seed).standard_normal((len(directions), count))
    left, sizes, right = np.linalg.svd(directions.T @ _orbits(start, group), full_matrices=False)
    spanned = sizes > sizes[0] * 1e-9
    return directions @ left[:, spanned] @ right[spanned, :count]


def _orbits(seeds: np.ndarray, group: np.ndarray) -> np.ndarray:
    """Block k of the result projects `values` as `seeds` projects `values[group[k]]`."""
    return np.hstack([seeds[np.argsort(order)] for order in group])


def _bit_orders(group: np.ndarray, block: int) -> np.ndarray:
    place = {order.tobytes(): index for index, order in enumerate(group)}
    blocks = np.array([[place[first[second].tobytes()] for second in group] for first in group])
    return (blocks[:, :, None] * block + np.arange(block)).reshape(len(group), -1)
