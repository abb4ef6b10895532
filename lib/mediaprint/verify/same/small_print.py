"""Recognise print, in which shrinking or coarse compression can hide a changed digit."""

import cv2
import numpy as np

from mediaprint.verify.same.differences import cell_contrast, cell_peaks

_INK, _BOLD_INK = 40, 190  # grey levels
_PAGE_SHARE = 0.25  # of the cells with any detail
_PASSAGE_SHARE, _PASSAGE_CELLS = 0.12, 300
_LINE_CELLS = 7


def is_page(luma: np.ndarray) -> bool:
    """Whether much of the detail is thin strokes on even ground: a document, a screenshot or a drawing."""
    strokes, detailed = _count_cells(luma)
    return strokes > _PAGE_SHARE * detailed


def has_print(luma: np.ndarray) -> bool:
    """Whether it is a page, or a photo with a passage of text or one bold line of it, such as a time stamp."""
    strokes, detailed = _count_cells(luma)
    if strokes > min(_PAGE_SHARE * detailed, max(_PASSAGE_CELLS, _PASSAGE_SHARE * detailed)):
        return True
    return _has_a_dark_line(luma) or _has_a_dark_line(~luma)


def _count_cells(luma: np.ndarray) -> tuple[int, int]:
    """Those with strokes, dark or light, and those with any detail."""
    strokes = _dark_strokes(luma) | _dark_strokes(~luma)
    detailed = cell_peaks(luma).astype(int) + cell_peaks(~luma) - 255 > _INK
    return int(strokes.sum()), int(detailed.sum())


def _dark_strokes(luma: np.ndarray) -> np.ndarray:
    ground = cv2.morphologyEx(luma, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8))
    ink = cell_peaks(ground - luma)
    return (ink > _INK) & (cell_contrast(ground) < 0.15 * ink)


def _has_a_dark_line(luma: np.ndarray) -> bool:
    """Upright strokes in nearly every cell of a short row."""
    upright = cell_peaks(cv2.morphologyEx(luma, cv2.MORPH_BLACKHAT, np.ones((1, 7), np.uint8))) > _BOLD_INK
    runs = cv2.boxFilter(
        upright.astype(np.uint8), -1, (_LINE_CELLS, 1), normalize=False, borderType=cv2.BORDER_CONSTANT
    )
    return bool(runs.max() >= _LINE_CELLS - 1)
