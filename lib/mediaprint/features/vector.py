"""Vectors that the user brings, such as embeddings. They come from a table's column and never from a file."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features

MAX_DIMENSIONS = 4096  # their covariance takes 134 MB


@dataclass(frozen=True)
class VectorFeatures(Features):
    name: ClassVar[str] = "vector"
    kinds: ClassVar[tuple[str, ...]] = ()

    dimensions: int = 0


def matrix_of(vectors: pa.Array, dimensions: int | None = None) -> np.ndarray:
    """One row per vector that is not null."""
    vectors = vectors.drop_null()
    lengths = sorted(pc.unique(pc.list_value_length(vectors)).to_pylist())
    if dimensions and lengths not in ([], [dimensions]):
        wrong = next(length for length in lengths if length != dimensions)
        raise MediaprintError(f"The model takes vectors of {dimensions} values, and one has {wrong}.")
    if len(lengths) > 1:
        raise MediaprintError(f"The vectors differ in length: some have {lengths[0]} values, some {lengths[-1]}.")
    if lengths and not 2 <= lengths[0] <= MAX_DIMENSIONS:
        raise MediaprintError(f"A vector has 2 to {MAX_DIMENSIONS} values, not {lengths[0]}.")
    values = vectors.flatten().to_numpy(zero_copy_only=False)
    if not np.isfinite(values).all():
        raise MediaprintError("A vector holds a null, NaN or infinite value: filter such rows out first.")
    return values.reshape(len(vectors), lengths[0] if lengths else 0)
