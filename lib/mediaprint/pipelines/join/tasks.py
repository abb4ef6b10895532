"""The executors' half of the Hamming join. Spark moves codes as blocks of bytes, and the kernel compares them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from more_itertools import constrained_batches

from mediaprint.hamming.cells import Cells, first_shared
from mediaprint.hamming.code_arrays import from_arrow, sort_keys, to_arrow
from mediaprint.hamming.grid import BOTH, LEFT, RIGHT, Grid
from mediaprint.hamming.masks import NO_MASKS

PAIRS = "left_code BINARY, right_code BINARY, distance INT"
BLOCKS = "block BINARY"
ROUTED_BLOCKS = "task INT, cell INT, role TINYINT, block BINARY"
_ROUTED_SCHEMA = pa.schema({"task": pa.int32(), "cell": pa.int32(), "role": pa.int8(), "block": pa.binary()})
_CHUNK_CODES = 1 << 18
_BATCH_BYTES = 8 << 20

Batches = Iterable[pa.RecordBatch]


def pack(batches: Batches, width: int) -> Iterator[pa.RecordBatch]:
    """Rows of one code become rows of many."""
    for codes in _chunks(batches, width):
        yield pa.record_batch({"block": [codes.tobytes()]})


def route(batches: Batches, width: int, side: int, grid: Grid, by: Comparison | None) -> Iterator[pa.RecordBatch]:
    """Rows of one code become blocks addressed to tasks: with `by`, to those of its cells."""
    for codes in _chunks(batches, width):
        homes = by.cells.of(codes) if by and by.cells else np.zeros((len(codes), 1), np.uint16)
        records = np.hstack([codes, homes.view(np.uint8)]) if by and by.carries_cells else codes
        rows, size = [], 0
        for cell, part, members in grid.split(side, codes, homes):
            block = records.take(members, axis=0).tobytes()
            for task, role in grid.tasks_of(side, cell, part):
                rows.append({"task": task, "cell": cell, "role": role, "block": block})
                if (size := size + len(block)) >= _BATCH_BYTES:
                    yield pa.RecordBatch.from_pylist(rows, _ROUTED_SCHEMA)
                    rows, size = [], 0
        yield pa.RecordBatch.from_pylist(rows, _ROUTED_SCHEMA)


@dataclass(frozen=True)
class Comparison:
    """The last step of each strategy."""

    width: int
    radius: int
    nearest: int | None
    cells: Cells | None

    @property
    def carries_cells(self) -> bool:
        """Whether a code is followed by its cells in a block, so that one cell alone reports a pair."""
        return not self.nearest

    def of_rows(self, batches: Batches) -> Iterator[pa.RecordBatch]:
        """Rows of `role` and `code`."""
        sides: dict[int, list[np.ndarray]] = {
            role: [np.empty((0, self.width), np.uint8)] for role in (LEFT, RIGHT, BOTH)
        }
        for batch in batches:
            codes, roles = from_arrow(batch["code"], self.width), batch["role"].to_numpy()
            for role, parts in sides.items():
                parts.append(codes[roles == role])
        left, right, both = map(np.concatenate, sides.values())
        yield from self._compare(both, None) if len(both) else self._compare(left, right)

    def of_block_pairs(self, batches: Batches) -> Iterator[pa.RecordBatch]:
        """Rows of a left block and a right block."""
        for batch in batches:
            for left, right in zip(*batch.columns, strict=True):
                yield from self._compare(_records([left], self.width), _records([right], self.width))

    def of_task(self, table: pa.Table, in_cells: bool) -> Iterator[pa.RecordBatch]:
        """The routed blocks of one task."""
        size = self.width + (2 * self.cells.per_code if self.cells and in_cells and self.carries_cells else 0)
        roles, cell = table["role"].to_numpy(), table["cell"][0].as_py() if in_cells else None
        left, right = (_records(table["block"].filter(chosen), size) for chosen in (roles != RIGHT, roles == RIGHT))
        yield from self._compare(left, None if roles[0] == BOTH else right, cell)

    def _compare(self, left: np.ndarray, right: np.ndarray | None, cell: int | None = None) -> Iterator[pa.RecordBatch]:
        from mediaprint.hamming.mask_scan import masked_pairs

        if self.nearest and right is not None:  # so that ties go to the lower code
            right = right[np.argsort(sort_keys(right[:, : self.width]))]
        other = left if right is None else right

        def share_a_cell(left_rows: np.ndarray, right_rows: np.ndarray) -> np.ndarray:
            return first_shared(self._cells_of(left, left_rows), self._cells_of(other, right_rows)) >= 0

        def belong_here(left_rows: np.ndarray, right_rows: np.ndarray) -> np.ndarray:
            homes = (
                records[:, self.width :].copy().view(np.uint16) for records in (left[left_rows], other[right_rows])
            )
            return first_shared(*homes) == cell

        # Under `nearest`, a cell returns its best whoever owns them, which lets the kernel narrow its radius early.
        keep = (self.cells and share_a_cell) if cell is None else (None if self.nearest else belong_here)
        codes, other_codes = left[:, : self.width], other[:, : self.width]
        masks = self.cells.masks if self.cells else NO_MASKS
        for hits in masked_pairs(
            codes, None if right is None else other_codes, self.radius, masks, self.nearest, keep or None
        ):
            columns = [to_arrow(codes[hits.left]), to_arrow(other_codes[hits.right]), hits.distance.astype(np.int32)]
            yield pa.record_batch(columns, names=["left_code", "right_code", "distance"])

    def _cells_of(self, codes: np.ndarray, rows: np.ndarray) -> np.ndarray:
        assert self.cells
        distinct, places = np.unique(rows, return_inverse=True)
        return self.cells.of(codes[distinct])[places]


def _records(blocks: Iterable[pa.Scalar], size: int) -> np.ndarray:
    return np.frombuffer(b"".join(block.as_buffer() for block in blocks), np.uint8).reshape(-1, size)


def _chunks(batches: Batches, width: int) -> Iterator[np.ndarray]:
    pieces = (whole.slice(at, _CHUNK_CODES) for whole in batches for at in range(0, len(whole), _CHUNK_CODES))
    for some in filter(None, constrained_batches(pieces, _CHUNK_CODES)):
        yield np.concatenate([from_arrow(batch["code"], width) for batch in some])
