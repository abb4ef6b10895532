"""The second level of a partitioned join: in a cell, two codes are compared only if they agree under one of some masks.

A mask picks a few bits. Each further bit halves the comparisons, and costs about a fifth more masks for one recall.
"""

import numpy as np

from mediaprint.hamming.distances import as_words

# What a code's turn under one mask, and a comparison in its slot, cost in comparisons of the exact kernel.
TURN_COST, COMPARISON_COST = 220, 10
MOST_MASKS = 400
NO_MASKS = np.empty((0, 0), np.uint8)


def draw_masks(bits: int, key_bits: int, count: int) -> np.ndarray:
    """Rows of bytes. Those of one shuffle share no bit, so a pair with few differences agrees under one of them."""
    random, per_shuffle = np.random.default_rng(0), bits // key_bits
    shuffles = (random.permutation(bits) // key_bits for _ in range(-(-count // per_shuffle)))
    return np.packbits([group == number for group in shuffles for number in range(per_shuffle)][:count], axis=1)


def masks_needed(left: np.ndarray, right: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Row by row, how many of the first masks it takes for the codes to agree under one; one more than all if none."""
    needed, differences = np.full(len(left), len(masks) + 1), as_words(left ^ right)
    unmet = np.arange(len(left))
    for number, mask in enumerate(as_words(masks), start=1):
        agree = ~(differences[unmet] & mask).any(axis=1)
        needed[unmet[agree]], unmet = number, unmet[~agree]
    return needed


def agree(left: np.ndarray, right: np.ndarray, masks: np.ndarray) -> np.ndarray:
    """Row by row. With no masks, every pair counts."""
    return masks_needed(left, right, masks) <= len(masks) if len(masks) else np.ones(len(left), bool)


def masked_cost(masks: float, turns: float, pairs: float, meeting: float) -> float:
    """In comparisons of the exact kernel, where a share `meeting` of the pairs agree under any one mask."""
    return masks * (TURN_COST * turns + COMPARISON_COST * pairs * meeting)


def cheapest_key(turns: float, pairs: float, near: float, unrelated: np.ndarray, longest: int) -> tuple[float, int]:
    """The cost and the bits of the best masks. `near` and `unrelated` pairs differ in these shares of their bits."""
    return min(
        (masked_cost(1.5 / (1 - near) ** bits, turns, pairs, float(np.mean((1 - unrelated) ** bits))), bits)
        for bits in range(1, longest + 1)
    )
