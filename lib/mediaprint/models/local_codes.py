"""The local codes of a picture: one for each keypoint, with where it lies."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mediaprint.features.local import Density, find_keypoints, rarity
from mediaprint.models.model import Model

DOUBTFUL_BITS = 5
_CELL_BIT_VALUES = 1 << np.arange(16)[::-1]
_SMALLEST, _STEPS_PER_OCTAVE = 2.0**-9, 32  # of a keypoint's size, when it is packed into a byte


@dataclass(frozen=True, slots=True)
class LocalCodes:
    codes: np.ndarray  # uint8, one row per keypoint
    places: np.ndarray  # x, y, size and angle, as in `Keypoints`
    aspect: float
    # Hints for looking the codes up, which are not stored.
    doubts: np.ndarray  # for each code, a mask of the bits of its cell that an edit would flip first
    rarity: np.ndarray

    @staticmethod
    def of(model: Model, grey: np.ndarray, density: Density) -> LocalCodes:
        assert model.basis
        found = find_keypoints(grey, density)
        margins, rare = model.basis.project(found.values) - model.basis.thresholds, rarity(found.values)
        cell = slice(model.features.cell_bits)
        certainty = np.abs(margins[:, cell]) / np.linalg.norm(model.basis.weights[:, cell], axis=0)
        least_certain = _CELL_BIT_VALUES[np.argsort(certainty, axis=1, kind="stable")[:, :DOUBTFUL_BITS]]
        # Plain keypoints lie in crowded cells, and say little.
        doubts = (least_certain * (np.arange(DOUBTFUL_BITS) < 1 + rare[:, None] * (DOUBTFUL_BITS - 1))).sum(axis=1)
        return LocalCodes(np.packbits(margins >= 0, axis=1), found.places, found.aspect, doubts.astype(np.uint16), rare)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> LocalCodes:
        return LocalCodes(self.codes[rows], self.places[rows], self.aspect, self.doubts[rows], self.rarity[rows])

    def mirrored(self, model: Model) -> LocalCodes:
        """Those of the picture with left and right swapped, in the same order."""
        places = self.places * (-1, 1, 1, -1) + (1, 0, 0, math.pi)
        codes = np.ascontiguousarray(model.orientations(self.codes)[1])
        doubts = self.doubts.byteswap()  # a mirror swaps the cell's two bytes
        return LocalCodes(codes, places, self.aspect, doubts, self.rarity)

    def to_bytes(self) -> bytes:
        """Four bytes for the aspect, then each keypoint's code and four bytes for its place."""
        return np.array(self.aspect, "<f4").tobytes() + np.hstack([self.codes, pack_places(self.places)]).tobytes()

    @staticmethod
    def from_bytes(model: Model, data: bytes) -> LocalCodes:
        rows = np.frombuffer(data, np.uint8, offset=4).reshape(-1, model.code_bytes + 4)
        aspect = float(np.frombuffer(data, "<f4", 1)[0])
        return LocalCodes.stored(rows[:, :-4], rows[:, -4:], aspect)

    @staticmethod
    def stored(codes: np.ndarray, packed_places: np.ndarray, aspect: float) -> LocalCodes:
        hints = np.zeros(len(codes), np.uint16), np.ones(len(codes), np.float32)
        return LocalCodes(np.ascontiguousarray(codes), unpack_places(packed_places), aspect, *hints)


def positions_and_poses(places: np.ndarray, aspect: float | np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As complex numbers, in sides of a square with the picture's area. A pose is a size and an angle."""
    x, y, size, angle = places.astype(np.float32).T
    stretch = np.sqrt(aspect, dtype=np.float32)
    pairs = np.stack([x * stretch, y / stretch, size * np.cos(angle), size * np.sin(angle)], axis=1)
    positions, poses = np.ascontiguousarray(pairs).view(np.complex64).T.copy()
    return positions, poses


def pack_places(places: np.ndarray) -> np.ndarray:
    x, y, size, angle = places.T
    steps = np.stack([256 * x, 256 * y, _STEPS_PER_OCTAVE * np.log2(size / _SMALLEST), angle / math.tau % 1 * 256], 1)
    return np.clip(steps, 0, 255).astype(np.uint8)


def unpack_places(packed: np.ndarray) -> np.ndarray:
    x, y, size, angle = packed.T + np.float32(0.5)
    return np.stack([x / 256, y / 256, _SMALLEST * np.exp2(size / _STEPS_PER_OCTAVE), angle / 256 * math.tau], axis=1)
