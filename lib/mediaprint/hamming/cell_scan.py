"""The compiled loops that find each code's cells."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from mediaprint.hamming.planes import aligned, array_data, intrinsic, lowest_one
from mediaprint.hamming.scan import compiled

CELLS_AT_ONCE = 32  # their scores fill one cache line
_WORD = ir.IntType(64)
_SCORES = ir.VectorType(ir.IntType(16), CELLS_AT_ONCE)


def highest_cells(codes: np.ndarray, centres: np.ndarray, offsets: np.ndarray, count: int) -> np.ndarray:
    """For each code, the `count` cells with the highest `bits @ centre - offset`, in order."""
    spare = -len(centres) % CELLS_AT_ONCE
    centres = np.pad(centres, ((0, spare), (0, 0)))
    offsets = np.pad(offsets, (0, spare), constant_values=1 << 15)  # the lowest score, which never enters
    table = aligned(codes.shape[1] * 256 * CELLS_AT_ONCE // 4).view(np.int16).reshape(-1, 256, CELLS_AT_ONCE)
    best, scores = np.full((len(codes), count), np.iinfo(np.int32).min, np.int32), np.empty(CELLS_AT_ONCE, np.int16)
    for first in range(0, len(centres), CELLS_AT_ONCE):
        cells = slice(first, first + CELLS_AT_ONCE)
        _fill_scores(centres[cells].T.copy(), offsets[cells], table)
        _keep_highest(table, first, codes, scores, best)
    return (~best).astype(np.uint16)


@intrinsic
def _scores_above(_: Any, table: Any, codes: Any, row: Any, floor: Any, scores: Any) -> Any:
    """Add up the table's entry for each byte of a code into `scores`. Returns a bit for each score above `floor`."""

    def generate(context: Any, builder: ir.IRBuilder, signature: Any, args: Any) -> ir.Value:
        data = array_data(context, builder, signature, args)
        width = builder.extract_value(context.make_array(signature.args[1])(context, builder, args[1]).shape, 1)
        entries, first = builder.bitcast(data[0], _SCORES.as_pointer()), builder.mul(args[2], width)
        total = cgutils.alloca_once_value(builder, _SCORES([0] * CELLS_AT_ONCE))
        with cgutils.for_range(builder, width) as loop:
            value = builder.zext(builder.load(builder.gep(data[1], [builder.add(first, loop.index)])), _WORD)
            entry = builder.gep(entries, [builder.add(builder.shl(loop.index, _WORD(8)), value)])
            builder.store(builder.add(builder.load(total), builder.load(entry, align=2)), total)
        builder.store(builder.load(total), builder.bitcast(data[4], _SCORES.as_pointer()), align=2)
        floors = builder.insert_element(_SCORES(None), args[3], _WORD(0))
        floors = builder.shuffle_vector(floors, floors, ir.VectorType(ir.IntType(32), CELLS_AT_ONCE)(None))
        above = builder.icmp_signed(">", builder.load(total), floors)
        return builder.zext(builder.bitcast(above, ir.IntType(CELLS_AT_ONCE)), _WORD)

    return types.uint64(table, codes, types.int64, types.int16, scores), generate


@compiled
def _fill_scores(centres: np.ndarray, offsets: np.ndarray, table: np.ndarray) -> None:
    """`table[byte, value]` becomes what that value of that byte adds to each cell's score. `centres` is (bit, cell)."""
    for byte in range(len(table)):
        for cell in range(CELLS_AT_ONCE):
            table[byte, 0, cell] = 0 if byte else -offsets[cell]
        for bit in range(8):
            for value in range(1 << bit):
                lower, upper, centre = table[byte, value], table[byte, value + (1 << bit)], centres[8 * byte + 7 - bit]
                for cell in range(CELLS_AT_ONCE):
                    upper[cell] = lower[cell] + centre[cell]


@compiled
def _keep_highest(table: np.ndarray, first: int, codes: np.ndarray, scores: np.ndarray, best: np.ndarray) -> None:
    """Merge the table's cells, numbered from `first`, into each code's `best`.

    An entry holds the score above the complement of the cell's number, so that ties go to the lower cell.
    """
    last = best.shape[1] - 1
    for row in range(len(codes)):
        above = _scores_above(table, codes, row, np.int16(best[row, last] >> 16), scores)
        while above:
            lane = lowest_one(above)
            above &= above - np.uint64(1)
            entry = np.int32(scores[lane]) << 16 | 0xFFFF - first - lane
            for place in range(best.shape[1]):
                best[row, place], entry = max(best[row, place], entry), min(best[row, place], entry)
