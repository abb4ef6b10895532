"""From the summary of a training set to a basis."""

from dataclasses import replace

import numpy as np

from mediaprint.errors import MediaprintError
from mediaprint.projection.basis import WEIGHT_BITS, Basis, whole_rows
from mediaprint.projection.keyed import key_seed, random_weights, uncorrelated_weights
from mediaprint.projection.quantiles import even_thresholds, symmetric_medians
from mediaprint.projection.recipe import Recipe
from mediaprint.projection.robust import robust_basis
from mediaprint.projection.spread import Spread
from mediaprint.projection.summary import Summary

RANDOM_SMOOTHING = 1.5
FEWEST_VECTORS = 32
_RANK_TOLERANCE = 1e-11  # of the largest variance; below it lies rounding noise


def fit_basis(
    recipe: Recipe,
    contents: Summary,
    changes: Summary | None = None,
    *,
    matrix_shape: tuple[int, int] | None = None,
    symmetries: np.ndarray | None = None,
) -> Basis:
    """`changes` holds the differences that edits make, for the robust method.

    With `matrix_shape`, each row of that matrix is standardised. The scales end up in the weights.
    """
    spread, sample = _enough(recipe, contents)
    scales = row_scales(spread, matrix_shape)
    covariance = spread.covariance / np.outer(scales, scales)
    if recipe.method == "robust":
        noise = _change_covariance(recipe, changes) / np.outer(scales, scales)
        basis = robust_basis(spread.mean / scales, covariance, noise, recipe.bits, key_seed(recipe.key), symmetries)
    else:
        basis = Basis(_paper_weights(recipe, covariance, matrix_shape), np.zeros(recipe.bits))
    return _with_thresholds(replace(basis, weights=basis.weights / scales[:, None]), recipe, sample)


def joined(first: Basis, second: Basis) -> Basis:
    """The bits of one robust basis, followed by those of another."""
    assert first.orientations is not None and second.orientations is not None
    return Basis(
        np.hstack([first.weights, second.weights]),
        np.concatenate([first.thresholds, second.thresholds]),
        np.hstack([first.orientations, second.orientations + len(first.thresholds)]),
    )


def row_scales(spread: Spread, matrix_shape: tuple[int, int] | None) -> np.ndarray:
    """Per value, the standard deviation of its row in the feature matrix; 1 where there is no matrix."""
    if matrix_shape is None:
        return np.ones(len(spread.mean))
    deviations = np.sqrt(np.diag(spread.covariance).reshape(matrix_shape).mean(axis=1))
    return np.repeat(np.where(deviations > 1e-9 * deviations.max(), deviations, deviations.max()), matrix_shape[1])


def principal_axes(covariance: np.ndarray, count: int) -> np.ndarray:
    """The leading eigenvectors, each signed so that its first large value is positive."""
    variances, axes = np.linalg.eigh(covariance)
    rank = int((variances > _RANK_TOLERANCE * variances[-1]).sum())
    if rank < count:
        raise MediaprintError(
            f"Too little training data: the vectors vary in only {rank} directions, and svd needs {count}. "
            "Train on more varied data, or ask for fewer bits."
        )
    leading = axes[:, ::-1][:, :count]
    large = np.abs(leading) > 0.5 * np.abs(leading).max(axis=0)
    return leading * np.sign(leading[large.argmax(axis=0), np.arange(count)])


def _paper_weights(recipe: Recipe, covariance: np.ndarray, matrix_shape: tuple[int, int] | None) -> np.ndarray:
    if recipe.method == "svd":
        return principal_axes(covariance, len(recipe.bits_per_projection))
    rng, shape = np.random.default_rng(key_seed(recipe.key)), matrix_shape or (len(covariance),)
    # Only in a matrix are neighbouring values alike. Smooth matrices are too alike for iter to find enough.
    usual = RANDOM_SMOOTHING if matrix_shape and recipe.method == "random" else 0.0
    smoothing = usual if recipe.smoothing is None else recipe.smoothing
    if recipe.method == "random":
        return random_weights(rng, shape, recipe.bits, smoothing)
    return uncorrelated_weights(rng, shape, recipe.bits, smoothing, covariance, recipe.threshold)


def _with_thresholds(basis: Basis, recipe: Recipe, sample: np.ndarray) -> Basis:
    # Whole-number weights make a small file, and hide the last digits, which depend on the order of summing.
    weights = whole_rows(basis.weights.T, WEIGHT_BITS)[0].T.astype(np.float32)
    projections = replace(basis, weights=weights).project(sample)
    if basis.orientations is not None:
        return Basis(weights, symmetric_medians(projections, basis.orientations), basis.orientations)
    counts = recipe.bits_per_projection
    return Basis(np.repeat(weights, counts, axis=1), even_thresholds(projections, counts))


def _enough(recipe: Recipe, contents: Summary) -> tuple[Spread, np.ndarray]:
    needed = max(FEWEST_VECTORS, 0 if recipe.method == "random" else len(recipe.bits_per_projection) + 1)
    spread, sample = contents.settle().spread, contents.sample
    if spread is None or sample is None or len(sample.values) < needed:
        raise MediaprintError(
            f"Too little training data: {len(sample.values) if sample else 0} distinct vectors, where {recipe.method} "
            f"at {recipe.bits} bits needs at least {needed}, and does better with thousands."
        )
    return spread, sample.values


def _change_covariance(recipe: Recipe, changes: Summary | None) -> np.ndarray:
    spread = changes.settle().spread if changes else None
    if spread is None or spread.count < FEWEST_VECTORS:
        raise MediaprintError(
            f"Too little training data: robust needs at least {FEWEST_VECTORS} edited copies of vectors, "
            f"and has {spread.count if spread else 0}."
        )
    return spread.mean_square
