"""Codes with near neighbours, and an oracle that shares nothing with the kernel."""

import numpy as np


def clustered_codes(count, bits, radius, seed=0):
    """Families of about four, whose members lie on both sides of `radius` from each other."""
    random = np.random.default_rng(seed)
    parents = random.random((count // 4 + 1, bits)) < 0.5
    flips = random.random((count, bits)) < random.random((count, 1)) * radius / bits
    return np.packbits(parents[random.integers(len(parents), size=count)] ^ flips, axis=1)


def brute_force(left, right, radius, nearest=None):
    """Sorted (left row, right row, distance)."""
    ones, other = (
        np.unpackbits(codes, axis=1).astype(np.float32) for codes in (left, left if right is None else right)
    )
    apart = (ones @ (1 - other).T + (1 - ones) @ other.T).astype(int)
    near = np.triu(apart <= radius, 1) if right is None else apart <= radius
    if nearest:
        near &= np.argsort(np.argsort(apart, axis=1, kind="stable"), axis=1) < nearest
    return list(zip(*(rows.tolist() for rows in np.nonzero(near)), apart[near].tolist(), strict=True))
