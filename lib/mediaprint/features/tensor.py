"""The image hash of Shang, Du, Wang and Zhao: a low-rank tensor of three views, and its Tucker factors."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from scipy import linalg

from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features, Vectors
from mediaprint.features.tensor_representation import self_representation
from mediaprint.features.tensor_views import PICTURE_SIDE, block_corners, gram_matrices, views_of
from mediaprint.media.thumbnails import make_thumbnail

if TYPE_CHECKING:
    from mediaprint.media.stills import Still

TUCKER_RANKS = [1, 4, 1]
PAPER_THRESHOLD = 30 / 259
LIMITS = {"block_size": (8, 128), "hash_length": (8, 256)}


@dataclass(frozen=True)
class TensorFeatures(Features):
    name = "tensor"
    kinds = ("image",)

    block_size: int = 80  # the paper's b
    hash_length: int = 128  # the paper's h, the number of blocks. Each gives two bits, and each view one.
    key: int = 0  # decides where the blocks lie

    def __post_init__(self) -> None:
        for parameter, (least, most) in LIMITS.items():
            value = getattr(self, parameter)
            if not isinstance(value, int) or not least <= value <= most:
                raise MediaprintError(f"{parameter} must be a whole number from {least} to {most}, not {value!r}.")

    @property
    def bits(self) -> int:
        return 2 * self.hash_length + 3

    @property
    def radius(self) -> int:
        return round(self.bits * PAPER_THRESHOLD)

    def of_still(self, still: Still) -> Vectors:
        values = self.of_picture(still.rgb(PICTURE_SIDE))
        return Vectors(values, np.zeros(len(values)), np.zeros(len(values), np.int16), make_thumbnail(still))

    def of_picture(self, rgb: np.ndarray) -> np.ndarray:
        """One row, positive where the hash has a 1; no row for a flat picture, whose hash would be rounding noise."""
        corners = block_corners(self.key, self.hash_length, self.block_size)
        grams = gram_matrices(views_of(rgb), corners, self.block_size)
        if grams is None:
            return np.empty((0, self.bits), np.float32)
        lengths = [np.linalg.norm(factor, axis=1) for factor in tucker_factors(self_representation(grams))]
        return np.concatenate([length - length.mean() for length in lengths])[None]


def tucker_factors(representation: np.ndarray) -> list[np.ndarray]:
    """The three factor matrices of the N×N×V tensor, by higher-order SVD (section 2.3)."""
    from tensorly.decomposition import tucker

    # Alternating least squares would pull each factor towards the others' low ranks, and make the bits unstable.
    return tucker(np.moveaxis(representation, 0, 2), TUCKER_RANKS, n_iter_max=0, svd=_leading_svd).factors


def _leading_svd(matrix: np.ndarray, n_eigenvecs: int, **_: Any) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Only the wanted singular vectors of a wide matrix, in a tenth of the time of tensorly's full SVD."""
    squares, vectors = linalg.eigh(matrix @ matrix.T, subset_by_index=(len(matrix) - n_eigenvecs, len(matrix) - 1))
    values, left = np.sqrt(np.maximum(squares[::-1], np.finfo(matrix.dtype).tiny)), vectors[:, ::-1]
    return left, values, left.T @ matrix / values[:, None]
