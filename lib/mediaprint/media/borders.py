"""Find the picture inside flat borders and caption bars."""

import numpy as np

Box = tuple[int, int, int, int]  # left, top, right, bottom; the last two are exclusive

_TOLERANCE = 7  # grey levels that compression may add to a flat colour
_DEEPEST_BAR = 0.3
_SMALLEST_PICTURE = 0.15


def inner_box(grey: np.ndarray) -> Box:
    """The part of a small picture that is left without its borders. Each side may have its own colour."""
    height, width = grey.shape
    top, bottom = _inner_rows(grey)
    left, right = _inner_rows(grey[top:bottom].T)
    if (top, bottom) == (0, height) and (left, right) != (0, width):
        top, bottom = _inner_rows(grey[:, left:right])
    return left, top, right, bottom


def _inner_rows(grey: np.ndarray) -> tuple[int, int]:
    rows = len(grey)
    start, end = _border_rows(grey), rows - _border_rows(grey[::-1])
    return (start, end) if end - start >= max(4, _SMALLEST_PICTURE * rows) else (0, rows)


def _border_rows(grey: np.ndarray) -> int:
    edge = grey[0].tobytes()  # most pictures end here, and bytes are quicker than NumPy on one row
    low, high = min(edge), max(edge)
    if high - low > 2 * _TOLERANCE:
        return 0
    colour = (low + high) // 2
    is_colour = (grey >= max(colour - _TOLERANCE - 1, 0)) & (grey <= min(colour + _TOLERANCE + 1, 255))
    share = is_colour.mean(axis=1)
    flat = share >= 0.97
    border = int(flat.argmin()) if not flat.all() else len(flat)
    # A caption is rows of text with more flat rows behind them.
    behind_text = np.flatnonzero(flat[: int(_DEEPEST_BAR * len(flat))])
    return max(border, int(behind_text[-1]) + 1 if len(behind_text) else 0)
