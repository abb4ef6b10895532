"""The tensor paper's low-rank self-representation (section 2.2), solved on Gram matrices.

ALM-ADM minimises ‖R‖₂,₁ + γ Σₜ ‖Z₍ₜ₎‖* subject to F = FZ + R in each view. The error R and its multiplier
are always F times an N×N matrix, so the rounds need only K = FᵀF, and never touch the b² pixels of a block.
"""

import numpy as np
from scipy import linalg

LOW_RANK_WEIGHT = 1.0  # γ
FIRST_PENALTY = 1.0  # μ
PENALTY_GROWTH = 1.5  # ρ
ROUNDS = 5  # part of the format: the solver stops well before it converges
MODES = 3


def self_representation(grams: np.ndarray) -> np.ndarray:
    """Z as (view, N, N), from each view's Gram matrix."""
    identity = np.eye(grams.shape[1], dtype=grams.dtype)
    inverse = np.stack([linalg.inv(gram + MODES * identity) for gram in grams])
    z = inverse @ grams
    error_multiplier = np.zeros_like(z)
    rank_multipliers = np.zeros((MODES, *z.shape), z.dtype)
    for penalty in (FIRST_PENALTY * PENALTY_GROWTH**round_ for round_ in range(ROUNDS)):
        residual = identity - z + error_multiplier
        error = residual * _column_shrinkage(residual, grams, 1 / penalty)
        error_multiplier = (residual - error) / PENALTY_GROWTH
        targets = z + rank_multipliers
        low_rank = np.stack([_shrink_mode(targets[mode], mode, LOW_RANK_WEIGHT / penalty) for mode in range(MODES)])
        rank_multipliers = (targets - low_rank) / PENALTY_GROWTH
        z = inverse @ (grams @ (identity - error + error_multiplier) + (low_rank - rank_multipliers).sum(axis=0))
    return z


def _column_shrinkage(residual: np.ndarray, grams: np.ndarray, threshold: float) -> np.ndarray:
    """The factors that shorten each column of the views' stacked errors by `threshold`."""
    squared_lengths = np.einsum("vij,vij->j", residual, grams @ residual)
    return 1 - threshold / np.sqrt(np.maximum(squared_lengths, threshold**2))


def _shrink_mode(tensor: np.ndarray, mode: int, threshold: float) -> np.ndarray:
    """Lower the singular values of one unfolding by `threshold`."""
    moved = np.moveaxis(tensor, mode, 0)
    unfolding = moved.reshape(len(moved), -1)
    squares, vectors = linalg.eigh(unfolding @ unfolding.T, subset_by_value=(threshold**2, np.inf))
    shrunk = (vectors * (1 - threshold / np.sqrt(squares))) @ (vectors.T @ unfolding)
    return np.moveaxis(shrunk.reshape(moved.shape), 0, mode)
