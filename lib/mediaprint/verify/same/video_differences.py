"""Whether paired video frames differ by more than compression explains.

Compression errs much in one moving frame, but its errors average out over a few, and are spread over the picture.
A logo, a subtitle or a changed digit does neither.
"""

import cv2
import numpy as np

from mediaprint.verify.same.differences import cell_contrast, peak_differences

Planes = list[np.ndarray]  # luma, two of chroma, and perhaps alpha

RUN = 12  # frames that are averaged
# Each limit is for one frame, and for the mean of a whole run.
_WORST_CELL = (4.0, 1.3)
_WORST_OVER_USUAL = (6.0, 3.0)
_CHROMA = (2.6, 1.35)
_PRINT_LEVELS = (14.0, 9.0)  # grey levels: the least that a changed stroke of small print makes
_BRIGHTNESS = 2.3  # grey levels
_SATURATION = 0.06


def planes_agree(one: Planes, other: Planes, frames: int, is_print: bool) -> bool:
    """`one` and `other` are means of that many frames."""
    if len(one) != len(other):
        return False
    if all(map(np.array_equal, one, other)):
        return True
    settled = (1 - frames**-0.5) / (1 - RUN**-0.5)
    lumas = zip(one[::3], other[::3], strict=True)  # alpha is judged like luma
    return all(_luma_agrees(*pair, settled, is_print) for pair in lumas) and _colour_agrees(
        one[1:3], other[1:3], settled
    )


def _luma_agrees(one: np.ndarray, other: np.ndarray, settled: float, is_print: bool) -> bool:
    if abs(cv2.mean(one)[0] - cv2.mean(other)[0]) > _BRIGHTNESS:
        return False
    (peaks,) = peak_differences(one, other, (1.0,))
    if is_print and peaks.max() > _limit(_PRINT_LEVELS, settled):
        return False
    excess = (peaks / (4 + 0.1 * _shared_range(one, other))).ravel()
    rank = int(0.9 * len(excess))
    usual = np.partition(excess, rank)[rank] + 0.15
    return bool(excess.max() <= min(_limit(_WORST_CELL, settled), usual * _limit(_WORST_OVER_USUAL, settled)))


def _colour_agrees(one: Planes, other: Planes, settled: float) -> bool:
    vivid, other_vivid = (
        sum(cv2.mean(cv2.absdiff(plane, np.full_like(plane, 128)))[0] for plane in side) for side in (one, other)
    )
    if abs(vivid - other_vivid) > _SATURATION * (vivid + 10):
        return False
    return all(
        (peak_differences(*pair, (2.0,))[0] <= _limit(_CHROMA, settled) * (3 + 0.1 * _shared_range(*pair))).all()
        for pair in zip(one, other, strict=True)
    )


def _shared_range(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    return np.minimum(cell_contrast(one), cell_contrast(other))


def _limit(limits: tuple[float, float], settled: float) -> float:
    return limits[0] + (limits[1] - limits[0]) * settled
