"""How a join is cut into tasks: each cell's codes are split into parts, and a task compares one part with another."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mediaprint.hamming.distances import as_words

LEFT, RIGHT, BOTH = 0, 1, 2  # a part's role in a task; BOTH is compared with itself
LARGEST_PART = 1 << 20


@dataclass(frozen=True, eq=False)
class Grid:
    """Parts per cell. An exact join is a single cell. A self-join has no right parts."""

    left_parts: np.ndarray
    right_parts: np.ndarray | None

    @staticmethod
    def fitting(left_rows: np.ndarray, right_rows: np.ndarray | None, task_comparisons: float) -> Grid:
        """Split each cell until its tasks are about this large, however few bytes it holds."""
        side = min(LARGEST_PART, task_comparisons**0.5)
        if right_rows is None:
            return Grid(_parts(left_rows, side), None)
        # A side that fits in one part leaves room for longer parts of the other.
        left_size, right_size = (
            np.clip(task_comparisons / np.maximum(other, 1), side, LARGEST_PART) for other in (right_rows, left_rows)
        )
        return Grid(_parts(left_rows, left_size), _parts(right_rows, right_size))

    @staticmethod
    def holding(left_rows: np.ndarray, right_rows: np.ndarray | None) -> Grid:
        """Split only the cells that would not fit a task's memory, for work that is linear in a cell's codes."""
        return Grid(
            _parts(left_rows, 4 * LARGEST_PART), None if right_rows is None else _parts(right_rows, 4 * LARGEST_PART)
        )

    @property
    def tasks(self) -> int:
        return int(self._first_task[-1])

    def parts(self, side: int) -> np.ndarray:
        return self.left_parts if side == LEFT or self.right_parts is None else self.right_parts

    def tasks_of(self, side: int, cell: int, part: int) -> Iterator[tuple[int, int]]:
        """Each task that needs this part, and its role there."""
        first = int(self._first_task[cell])
        for other in range(self.parts(RIGHT if side == LEFT else LEFT)[cell]):
            if self.right_parts is None:
                low, high = sorted((part, other))
                yield first + high * (high + 1) // 2 + low, BOTH if part == other else LEFT if part == low else RIGHT
            else:
                left, right = (part, other) if side == LEFT else (other, part)
                yield first + left * int(self.right_parts[cell]) + right, side

    def split(self, side: int, codes: np.ndarray, cells: np.ndarray) -> Iterator[tuple[int, int, np.ndarray]]:
        """The cell, part and row numbers of each part that these codes, in these cells, fall into."""
        parts = self.parts(side)
        stride = int(parts.max())
        keys = (cells.astype(np.int64) * stride + _scrambled(codes)[:, None] % parts[cells]).ravel()
        ordered = np.sort(keys << 24 | np.arange(len(keys)) // cells.shape[1])
        for members in np.split(ordered, np.flatnonzero(np.diff(ordered >> 24)) + 1):
            yield *divmod(int(members[0] >> 24), stride), members & (1 << 24) - 1

    @cached_property
    def _first_task(self) -> np.ndarray:
        left, right = self.left_parts, self.right_parts
        return np.r_[0, np.cumsum(left * (left + 1) // 2 if right is None else left * right)]


def _parts(rows: np.ndarray, size: np.ndarray | float) -> np.ndarray:
    return np.maximum(1, np.ceil(rows / size)).astype(np.int64)


def _scrambled(codes: np.ndarray) -> np.ndarray:
    """A part depends on the code alone, so a retried task puts it in the same one."""
    mixed = np.zeros(len(codes), np.uint64)
    for word in as_words(codes).T:
        mixed = (mixed ^ mixed >> np.uint64(29) ^ word) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed >> np.uint64(33)).astype(np.int64)
