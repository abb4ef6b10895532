"""The local codes of a picture: one for each keypoint, with where it lies."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from mediaprint.features.local import Density, find_keypoints
from mediaprint.models.model import Model

_SMALLEST, _STEPS_PER_OCTAVE = 2.0**-9, 32  # of a keypoint's size, when it is packed into a byte


@dataclass(frozen=True, slots=True)
class LocalCodes:
    codes: np.ndarray  # uint8, one row per keypoint
    places: np.ndarray  # x, y, size and angle, as in `Keypoints`
    aspect: float

    @staticmethod
    def of(model: Model, grey: np.ndarray, density: Density) -> LocalCodes:
        found = find_keypoints(grey, density)
        return LocalCodes(model.encode(found.values), found.places, found.aspect)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: np.ndarray | slice) -> LocalCodes:
        return LocalCodes(self.codes[rows], self.places[rows], self.aspect)

    def mirrored(self, model: Model) -> LocalCodes:
        """Those of the picture with left and right swapped, in the same order."""
        places = self.places * (-1, 1, 1, -1) + (1, 0, 0, math.pi)
        return LocalCodes(np.ascontiguousarray(model.orientations(self.codes)[1]), places, self.aspect)

    def to_bytes(self) -> bytes:
        """Four bytes for the aspect, then each keypoint's code and four bytes for its place."""
        return np.array(self.aspect, "<f4").tobytes() + np.hstack([self.codes, pack_places(self.places)]).tobytes()

    @staticmethod
    def from_bytes(model: Model, data: bytes) -> LocalCodes:
        rows = np.frombuffer(data, np.uint8, offset=4).reshape(-1, model.code_bytes + 4)
        aspect = float(np.frombuffer(data, "<f4", 1)[0])
        return LocalCodes(np.ascontiguousarray(rows[:, :-4]), unpack_places(rows[:, -4:]), aspect)


def pack_places(places: np.ndarray) -> np.ndarray:
    x, y, size, angle = places.T
    steps = np.stack([256 * x, 256 * y, _STEPS_PER_OCTAVE * np.log2(size / _SMALLEST), angle / math.tau % 1 * 256], 1)
    return np.clip(steps, 0, 255).astype(np.uint8)


def unpack_places(packed: np.ndarray) -> np.ndarray:
    x, y, size, angle = packed.T + 0.5
    return np.stack([x / 256, y / 256, _SMALLEST * 2 ** (size / _STEPS_PER_OCTAVE), angle / 256 * math.tau], axis=1)
