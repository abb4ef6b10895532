"""Whether two planes of one size differ by more than compression explains, judged in every 8x8 cell."""

from typing import NamedTuple

import cv2
import numpy as np

_CELL = 8
_STRIP_ROWS = 64 * _CELL  # floats are made a strip at a time, which bounds memory
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_DETAILED = 40  # grey levels


class Allowance(NamedTuple):
    loss: float  # the coarser file's quantiser step
    is_resized: bool


def luma_agrees(one: np.ndarray, other: np.ndarray, allowance: Allowance) -> bool:
    loss, contrast = allowance.loss, np.minimum(cell_contrast(one), cell_contrast(other))
    if mean_difference(one, other) > 1.5 + 0.04 * loss:
        return False
    fine, broad = peak_differences(one, other, (1.0, 3.0))
    if (broad > 1.2 * (1.5 + 0.12 * loss + 0.01 * contrast)).any():
        return False
    # Compression errs more around edges than on flat ground, and so does a guess at the resizing filter.
    excess = fine / (2 + 0.4 * loss * np.minimum(1, 0.5 + contrast / 80) + 0.015 * contrast)
    # It also errs everywhere alike, so one cell far above the rest is a change, however coarse the files are.
    usual = np.quantile(excess[contrast >= min(_DETAILED, np.median(contrast))], 0.95) + 0.15
    return bool(excess.max() <= min(1.7, usual * (2.0 if allowance.is_resized else 3.0)))


def chroma_agrees(one: np.ndarray, other: np.ndarray, allowance: Allowance) -> bool:
    if mean_difference(one, other) > 1 + 0.04 * allowance.loss:
        return False
    (broad,) = peak_differences(one, other, (2.5,))
    contrast = np.minimum(cell_contrast(one), cell_contrast(other))
    return bool((broad <= 1.6 + 0.2 * allowance.loss + 0.09 * contrast).all())


def mean_difference(one: np.ndarray, other: np.ndarray) -> float:
    return abs(cv2.mean(one)[0] - cv2.mean(other)[0])


def peak_differences(one: np.ndarray, other: np.ndarray, blurs: tuple[float, ...]) -> list[np.ndarray]:
    """Per blur, each cell's largest difference. Blurring cancels noise and spares strokes and patches."""
    strips = []
    for top in range(0, len(one), _STRIP_ROWS):
        start, end = max(0, top - 2 * _CELL), top + _STRIP_ROWS + 2 * _CELL
        difference = cv2.subtract(one[start:end], other[start:end], dtype=cv2.CV_32F)
        blurred = (cv2.GaussianBlur(difference, (0, 0), blur)[top - start :][:_STRIP_ROWS] for blur in blurs)
        strips.append([cell_peaks(np.abs(values)) for values in blurred])
    return [np.vstack(peaks) for peaks in zip(*strips, strict=True)]


def cell_contrast(plane: np.ndarray) -> np.ndarray:
    """The range of levels in each cell and its neighbours."""
    lightest, darkest = (cv2.dilate(cell_peaks(levels), _NEIGHBOURS) for levels in (plane, ~plane))
    return lightest.astype(np.float32) + darkest - 255


def cell_peaks(values: np.ndarray) -> np.ndarray:
    rows = np.ascontiguousarray(cv2.dilate(values, np.ones((_CELL, 1), np.uint8), anchor=(0, 0))[::_CELL])
    return np.ascontiguousarray(cv2.dilate(rows, np.ones((1, _CELL), np.uint8), anchor=(0, 0))[:, ::_CELL])
