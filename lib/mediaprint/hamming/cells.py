"""k-means cells over codes. Each code lies in its few nearest cells, and near codes nearly always share one."""

from __future__ import annotations

import io
from dataclasses import asdict, dataclass, field

import numpy as np

from mediaprint.hamming.masks import NO_MASKS

SAMPLE_PER_CELL = 32
_ROUNDS = 6


@dataclass(frozen=True, eq=False)
class Cells:
    """The centres are whole numbers, so scores are exact and a code's cells are the same on every machine."""

    centres: np.ndarray  # int8, (cell, bit)
    offsets: np.ndarray  # int32, each centre's score for the mean code
    per_code: int = 1
    recall: float = 0.0  # as measured when these cells were chosen
    recall_basis: str = ""  # the pairs that it was measured on
    masks: np.ndarray = field(default_factory=NO_MASKS.copy)  # of the second level

    def __len__(self) -> int:
        return len(self.centres)

    def of(self, codes: np.ndarray) -> np.ndarray:
        """Each code's cells, nearest first, as uint16."""
        from mediaprint.hamming.cell_scan import highest_cells

        return highest_cells(np.require(codes, requirements=("C", "W")), self.centres, self.offsets, self.per_code)

    def to_bytes(self) -> bytes:
        file = io.BytesIO()
        np.savez(file, allow_pickle=False, **asdict(self))
        return file.getvalue()

    @staticmethod
    def from_bytes(data: bytes) -> Cells:
        arrays = np.load(io.BytesIO(data))
        return Cells(**{name: array if array.ndim else array.item() for name, array in arrays.items()})


def train_cells(sample: np.ndarray, count: int) -> Cells:
    """Spherical k-means about the mean code, which keeps the cells of similar size."""
    random = np.random.default_rng(0)
    mean = _bits(sample[:20_000]).mean(axis=0)
    directions = _bits(sample[random.choice(len(sample), count, replace=count > len(sample))]) - mean
    for _ in range(_ROUNDS):
        nearest = _cells_along(directions, mean).of(sample)[:, 0]
        used, starts, sizes = np.unique(np.sort(nearest), return_index=True, return_counts=True)
        members = np.unpackbits(sample[np.argsort(nearest)], axis=1)
        sums = np.stack([cell.sum(axis=0, dtype=np.int32) for cell in np.split(members, starts[1:])])
        directions[used] = sums / sizes[:, None] - mean
    return _cells_along(directions, mean)


def first_shared(left_cells: np.ndarray, right_cells: np.ndarray) -> np.ndarray:
    """Row by row, the lowest-numbered cell that both codes lie in, or -1."""
    shared = (left_cells[:, :, None] == right_cells[:, None, :]).any(axis=2)
    return np.where(shared.any(axis=1), np.where(shared, left_cells, 0xFFFF).min(axis=1).astype(np.int32), -1)


def cells_needed(left_cells: np.ndarray, right_cells: np.ndarray) -> np.ndarray:
    """Row by row, the fewest cells per code at which the two codes share one; one more than were given if none."""
    ranks = np.arange(1, left_cells.shape[1] + 1, dtype=np.uint8)
    shared = left_cells[:, :, None] == right_cells[:, None, :]
    return np.where(shared, np.maximum.outer(ranks, ranks), ranks[-1] + 1).min(axis=(1, 2))


def _cells_along(directions: np.ndarray, mean: np.ndarray) -> Cells:
    units = directions / np.maximum(np.linalg.norm(directions, axis=1, keepdims=True), 1e-9)
    largest = min(127, np.iinfo(np.int16).max // len(mean))  # so that every score fits 16 bits
    centres = np.rint(units * largest / max(np.abs(units).max(), 1e-9)).astype(np.int8)
    return Cells(centres, np.rint(centres @ mean).astype(np.int32))


def _bits(codes: np.ndarray) -> np.ndarray:
    return np.unpackbits(codes, axis=1).astype(np.float32)
