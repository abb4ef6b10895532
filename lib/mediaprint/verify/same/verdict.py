"""What comparing two files gives, and the words for what one has that the other lacks."""

from typing import NamedTuple

import cv2
import numpy as np

MORE_DETAIL = "detail"
ORIGINAL = "is the original from which its keeper was made"
EDITED = "is cropped, turned or retouched, compared with its keeper"
OTHER_SHAPE = "has another shape than its keeper"
NOISE = "differs from its keeper by noise that compression does not explain"
PRINT = "shows print, in which resizing or compression could hide a change"
TOO_LARGE = "is too large to be compared in full"
TOO_SMALL = "is too small, or its keeper is, to be compared in full"
RAW = "is a camera raw file, or its keeper is, so only equal bytes count"
TRANSPARENCY = "differs from its keeper in transparency"
MORE_FOOTAGE = "has footage that its keeper lacks"
OTHER_SOUND = "has sound that its keeper lacks"
OTHER_SPEED = "plays at another speed than its keeper"
DAMAGED = "is damaged, or its keeper is"
UNREAD = "could not be compared in full"
_GRID = 48
_PLACES = (("top left", "top", "top right"), ("left", "middle", "right"), ("bottom left", "bottom", "bottom right"))


class Verdict(NamedTuple):
    """For each of two files, None if the other holds everything that it holds; else why not, as a plan's `reason`."""

    is_same: bool  # one's picture is a plain copy of the other's, whatever else either holds
    first_extra: str | None
    second_extra: str | None

    @staticmethod
    def different(why: str) -> "Verdict":
        return Verdict(False, why, why)

    def swapped(self) -> "Verdict":
        return Verdict(self.is_same, self.second_extra, self.first_extra)


def differs_at(time_s: float) -> str:
    return f"has a picture at {int(time_s // 60)}:{time_s % 60:04.1f} that its keeper lacks"


def plain_difference(one: np.ndarray, other: np.ndarray) -> str:
    """How two grey or RGB pictures of one shape differ, once they are known to."""
    difference = _summary(one) - _summary(other)
    if abs(difference[..., 0].mean()) > 2:
        return "is brighter or darker than its keeper"
    sizes = np.abs(difference).reshape(_GRID * _GRID, -1)
    if sizes.shape[1] > 1 and np.median(sizes[:, 1:].max(axis=1)) > max(3, np.median(sizes[:, 0])):
        return "differs from its keeper in colour"
    by_cell = sizes.max(axis=1)
    usual = np.sort(by_cell)[len(by_cell) * 9 // 10]
    if by_cell.max() > 4 * (usual + 0.25):
        row, column = divmod(int(by_cell.argmax()), _GRID)
        return f"differs from its keeper near the {_PLACES[3 * row // _GRID][3 * column // _GRID]}"
    return NOISE if usual < 4 else EDITED


def _summary(pixels: np.ndarray) -> np.ndarray:
    """Luma, and any chroma, on a small grid. Averaging is only quick where it halves."""
    while min(pixels.shape[:2]) >= 4 * _GRID:
        pixels = cv2.resize(pixels, (pixels.shape[1] // 2, pixels.shape[0] // 2))
    small = cv2.resize(pixels, (_GRID, _GRID), interpolation=cv2.INTER_AREA)
    return np.atleast_3d(cv2.cvtColor(small, cv2.COLOR_RGB2YCrCb) if small.ndim == 3 else small).astype(np.float32)
