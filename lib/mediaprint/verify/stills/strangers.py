"""Why two pictures that agree in most places may still be two pictures."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mediaprint.media.borders import Box
from mediaprint.verify.stills.evidence import Evidence, ground, ground_share, grown, solid
from mediaprint.verify.stills.thresholds import THRESHOLDS

_BORDER_TOLERANCE, _SMALLEST_PICTURE = 8, 13  # grey levels; pixels each way
_LINE, _GAP = 6, 0.6  # rows that a line of text may take; how busy a row between two lines is, at most


def share_a_template(evidence: Evidence) -> bool:
    """They agree in a frame, backdrop, bar or watermark, and differ in the picture that goes with it."""
    has_patch = evidence.largest_patch > THRESHOLDS.least_patch
    most_central = THRESHOLDS.most_central_patch if has_patch else THRESHOLDS.most_central_difference
    if evidence.central_difference > most_central:
        return True
    if evidence.is_drawn and _differs_in_a_figure(evidence):
        return True
    is_much = np.count_nonzero(evidence.differs) > THRESHOLDS.most_difference_from_writing * evidence.area
    # A blank picture under the other's watermark
    if is_much and any(is_writing(one) and _rows_of_text(one)[1] <= 2 * _LINE for one in evidence.pictures):
        return True
    is_large = evidence.largest_patch > THRESHOLDS.largest_patch
    return evidence.own_detail > (THRESHOLDS.own_in_patch if is_large else THRESHOLDS.most_own)


def _differs_in_a_figure(evidence: Evidence) -> bool:
    """On a flat ground, whether the difference counts for more than the solid figures that agree."""
    patches, pictorial = np.count_nonzero(evidence.patches), evidence.pictorial_support
    most = max(THRESHOLDS.least_patch * evidence.area, THRESHOLDS.most_patch_per_picture * pictorial)
    return bool(patches > most) or are_two_posts(evidence)


def are_two_posts(evidence: Evidence) -> bool:
    """Among lines of text and icons, one small picture is all that tells two screenshots of an app apart."""
    if evidence.pictorial_support > THRESHOLDS.most_pictorial_in_chrome * evidence.support.sum():
        return False
    if min(_rows_of_text(picture)[0] for picture in evidence.pictures) < 2:
        return False
    in_figures = np.count_nonzero(evidence.differs & grown(evidence.figures, 5))
    return bool(
        in_figures > THRESHOLDS.least_in_a_figure * evidence.area or evidence.own_detail > THRESHOLDS.own_in_chrome
    )


def look_alike(evidence: Evidence) -> bool:
    """They differ in small ways that no overlay explains: two products in one pose, or one form filled in twice."""
    likeness = evidence.likeness(evidence.uncovered)
    if likeness < THRESHOLDS.least_likeness:
        return True
    is_page = min(map(ground_share, evidence.pictures)) > THRESHOLDS.page_ground
    return evidence.stray > THRESHOLDS.most_stray and (is_page or likeness < THRESHOLDS.exact_likeness)


def border_holds_a_picture(grey: np.ndarray, box: Box) -> bool:
    """Whether what was taken for a caption bar has a solid area in it, as the photo at the top of a card does."""
    left, top, right, bottom = box
    for strip in (grey[:top], grey[bottom:][::-1], grey[:, :left].T, grey[:, right:].T[::-1]):
        if len(strip) > _SMALLEST_PICTURE:
            marked = np.abs(strip - np.median(strip[0])) > _BORDER_TOLERANCE
            if solid(np.ascontiguousarray(marked), _SMALLEST_PICTURE).any():
                return True
    return False


def is_writing(grey: np.ndarray) -> bool:
    """Whether it is lines of text with no picture among them. At this size, any page looks like others of its kind."""
    if len(grey) <= 2 * _LINE:
        return True
    gaps, tallest = _rows_of_text(grey)
    is_short = tallest < max(THRESHOLDS.tallest_line * len(grey), 2 * _LINE)
    return bool(gaps >= 3 and is_short and solid(~ground(grey), 2 * _SMALLEST_PICTURE - 1).mean() <= 0.5)


def _rows_of_text(grey: np.ndarray) -> tuple[int, int]:
    """How often calm rows part two busy ones, and the most busy rows in a run."""
    busy = np.abs(np.diff(grey, axis=1)).mean(axis=1)
    nearby = sliding_window_view(np.pad(busy, _LINE), _LINE + 1).max(axis=1)
    between_lines = busy < _GAP * np.minimum(nearby[:-_LINE], nearby[_LINE:]) - 0.5
    breaks = np.flatnonzero(np.concatenate([[True], between_lines | (busy < 0.15 * busy.max()), [True]]))
    return int(np.count_nonzero(between_lines[1:] & ~between_lines[:-1])), int(np.diff(breaks).max())
