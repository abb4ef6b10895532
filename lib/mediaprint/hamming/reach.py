"""Whether codes are near any of a fixed few: all that a scan of a large lake needs to know."""

import numpy as np

from mediaprint.hamming.cell_scan import mark_near
from mediaprint.hamming.cells import Cells
from mediaprint.hamming.distances import as_words
from mediaprint.hamming.kernel import near_pairs
from mediaprint.hamming.planes import PLANE_WORDS

# Finding a code's cells costs about as much as this many comparisons for each cell.
_COMPARISONS_PER_CELL = 16


class Reach:
    """With `cells`, a near code that shares none may be missed, as it would be by the join."""

    def __init__(self, few: np.ndarray, radius: int, cells: Cells | None) -> None:
        self.few, self.radius = few, radius
        self.cells = cells if cells and len(few) > _COMPARISONS_PER_CELL * len(cells) else None
        self.members = self.cells.members(few) if self.cells else []

    def covers(self, codes: np.ndarray) -> np.ndarray:
        near = np.zeros(len(codes), bool)
        if self.cells is None:
            for hits in near_pairs(codes, self.few, self.radius, nearest=1):
                near[hits.left] = True
            return near
        words, few = as_words(codes, PLANE_WORDS), as_words(self.few, PLANE_WORDS)
        for rows, others in zip(self.cells.members(codes), self.members, strict=True):
            mark_near(words, rows, few.take(others, axis=0), self.radius, near)
        return near
