"""Codes between Arrow's binary columns and NumPy's rows of bytes, without a Python object per code."""

import numpy as np
import pyarrow as pa


def from_arrow(column: pa.Array | pa.ChunkedArray, width: int) -> np.ndarray:
    """Raises if a code is null or not `width` bytes long."""
    if not len(column):
        return np.empty((0, width), np.uint8)
    if column.null_count:
        raise ValueError("a code is null")
    fixed = column.cast(pa.binary(width))
    fixed = fixed.combine_chunks() if isinstance(fixed, pa.ChunkedArray) else fixed
    return np.frombuffer(fixed.buffers()[1], np.uint8, len(fixed) * width, fixed.offset * width).reshape(-1, width)


def to_arrow(codes: np.ndarray) -> pa.Array:
    data = pa.py_buffer(np.ascontiguousarray(codes).reshape(-1))
    return pa.Array.from_buffers(pa.binary(codes.shape[1]), len(codes), [None, data]).cast(pa.binary())


def sort_keys(codes: np.ndarray) -> np.ndarray:
    """One value per code, ordered as Spark orders BINARY."""
    return np.ascontiguousarray(codes).view(f"S{codes.shape[1]}")[:, 0]
