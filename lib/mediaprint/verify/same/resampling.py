"""Shrink a grey picture in the way that its smaller copy was probably made."""

from collections.abc import Iterator

import cv2
import numpy as np
from PIL import Image

_OPENCV_FILTERS = (cv2.INTER_AREA, cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_NEAREST)
_PILLOW_FILTERS = (Image.Resampling.LANCZOS, Image.Resampling.NEAREST)
_FITTED_PIXELS = 20_000
_STRIP_ROWS = 256
# In pixels: a shift down and across, then a drift over the whole picture, as from rounding its size.
_LONGEST_MOVES = np.array([0.15, 0.15, 0.5, 0.5])


def shrunk_like(large: np.ndarray, small: np.ndarray) -> np.ndarray:
    """`large` at the size, sharpness and sub-pixel position of `small`."""
    nearest = min(_by_common_filters(large, *small.shape), key=lambda shrunk: cv2.norm(shrunk, small))
    return _refitted(nearest, small) if min(small.shape) > 8 else nearest


def _by_common_filters(large: np.ndarray, height: int, width: int) -> Iterator[np.ndarray]:
    for method in _PILLOW_FILTERS:
        yield np.asarray(Image.fromarray(large).resize((width, height), method))
    for way in _OPENCV_FILTERS:
        yield cv2.resize(large, (width, height), interpolation=way)
        # Given a factor, OpenCV samples by that, and not by the rounded size.
        factor = round(40 * width / large.shape[1]) / 40
        exact = (large.shape[0] * factor, large.shape[1] * factor)
        if exact != (height, width) and (round(exact[0]), round(exact[1])) == (height, width):
            yield cv2.resize(large, None, fx=factor, fy=factor, interpolation=way)


def _refitted(shrunk: np.ndarray, small: np.ndarray) -> np.ndarray:
    """Eight numbers for the whole picture: too few to explain away a change in one place."""
    padded = cv2.copyMakeBorder(shrunk, 2, 2, 2, 2, cv2.BORDER_REPLICATE)
    step = max(1, round((small.size / _FITTED_PIXELS) ** 0.5)) | 1
    terms = np.stack([term.ravel() for term in _terms(padded, 0, len(small), step)]).astype(np.float64)
    wanted = (small[::step, ::step].astype(np.float64) - shrunk[::step, ::step]).ravel()
    weights = np.linalg.solve(terms @ terms.T + np.eye(len(terms)), terms @ wanted).astype(np.float32)
    weights[:4] = weights[:4].clip(-_LONGEST_MOVES / 2, _LONGEST_MOVES / 2)  # the slopes span two pixels
    fitted = np.empty_like(shrunk)
    for top in range(0, len(small), _STRIP_ROWS):
        bottom = min(top + _STRIP_ROWS, len(small))
        change = sum(weight * term for weight, term in zip(weights, _terms(padded, top, bottom, 1), strict=True))
        fitted[top:bottom] = np.clip(shrunk[top:bottom] + change + 0.5, 0, 255)
    return fitted


def _terms(padded: np.ndarray, top: int, bottom: int, step: int) -> Iterator[np.ndarray]:
    """What a shift, a drift and a change of sharpness would each add to those rows."""
    height, width = len(padded) - 4, padded.shape[1] - 4

    def moved(down: int, across: int) -> np.ndarray:
        return padded[top + 2 + down : bottom + 2 + down : step, 2 + across : width + 2 + across : step].astype("f4")

    twice, left, right, above, below = 2 * moved(0, 0), moved(0, -1), moved(0, 1), moved(-1, 0), moved(1, 0)
    yield from (right - left, below - above)
    yield (right - left) * (np.arange(0, width, step, dtype="f4") / width)
    yield (below - above) * (np.arange(top, bottom, step, dtype="f4") / height)[:, None]
    yield from (left + right - twice, above + below - twice)
    yield from (moved(0, -2) + moved(0, 2) - twice, moved(-2, 0) + moved(2, 0) - twice)
