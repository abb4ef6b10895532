"""How many cells each code needs, and how many masks, for a partitioned join to keep a given share of the pairs."""

from bisect import bisect_left
from dataclasses import replace

import numpy as np

from mediaprint.hamming.cells import Cells, cells_needed
from mediaprint.hamming.code_arrays import sort_keys
from mediaprint.hamming.masks import masks_needed

MOST_CELLS_PER_CODE = 24
_FEWEST_CODES = 300
_WAYS = 4


def cells_reaching(
    target: float, cells: Cells, left: np.ndarray, right: np.ndarray, spare: np.ndarray, bits: int, radius: int
) -> list[Cells]:
    """The ways to keep `target` of the true pairs `left`, `right`: with few of a code's cells, and few or no masks.

    Where true pairs are too rare to measure on, `spare` codes with random bits flipped stand in for them.
    """
    basis = f"{len(left):,} sampled pairs within {radius} bits"
    if len(np.unique(sort_keys(left))) < _FEWEST_CODES:
        left, right = spare, _with_flips(spare, bits, radius)
        basis = f"{len(left):,} sampled codes with 1 to {radius} bits flipped, as near pairs are too rare to sample"
    needed = cells_needed(cells.of(left), cells.of(right))
    _, owner, pairs_of_code = np.unique(sort_keys(left), return_inverse=True, return_counts=True)
    turns = masks_needed(left, right, cells.masks)

    def reaches(kept: np.ndarray) -> bool:
        # One dense cluster can hold most pairs, so the average code must reach the target too.
        recall = min(kept.mean(), (np.bincount(owner, kept) / pairs_of_code).mean())
        return _lower_bound(recall, len(pairs_of_code)) >= target

    def way(per_code: int, masks: int) -> Cells:
        kept = (needed <= per_code) & (turns <= (masks or len(cells.masks) + 1))
        return replace(
            cells, per_code=per_code, masks=cells.masks[:masks], recall=float(kept.mean()), recall_basis=basis
        )

    def fewest_masks(per_code: int) -> int:
        return bisect_left(
            range(len(cells.masks) + 1), True, key=lambda n: reaches((needed <= per_code) & (turns <= n))
        )

    enough = [per_code for per_code in range(1, cells.per_code + 1) if reaches(needed <= per_code)][:_WAYS]
    masked = [(per_code, masks) for per_code in enough if (masks := fewest_masks(per_code)) <= len(cells.masks)]
    return [way(per_code, masks) for per_code, masks in [*((one, 0) for one in enough[:1]), *masked]]


def _lower_bound(share: float, trials: int) -> float:
    """Wilson's interval at two standard errors."""
    return (share + 2 / trials - 2 * (share * (1 - share) / trials + 1 / trials**2) ** 0.5) / (1 + 4 / trials)


def _with_flips(codes: np.ndarray, bits: int, radius: int) -> np.ndarray:
    random = np.random.default_rng(0)
    order = random.permuted(np.tile(np.arange(bits, dtype=np.int16), (len(codes), 1)), axis=1)
    return codes ^ np.packbits(order < random.integers(1, radius + 1, (len(codes), 1)), axis=1)
