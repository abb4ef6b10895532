"""Whether the places where two aligned pictures differ were painted over in one of them.

Stickers and text have an outline in one picture only, and are flat or bold. Two pictures in one frame both have the
outline, and two photographs of one scene differ by things that are neither flat nor bold.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np

from mediaprint.fingerprint import Region
from mediaprint.verify.stills.evidence import Evidence, even, grown
from mediaprint.verify.stills.thresholds import THRESHOLDS

_ASIDE = 4  # pixels from an outline, where the picture's usual slope is read
_STEP, _LEVEL = 3.0, 4.0  # grey levels: a slope of the difference that is an outline, and a difference that is none
_PAINT = 1.5  # grey levels among neighbours
_BOLDER, _BOLD = 2.0, 12.0  # times the other's energy, and the least energy
_EDGE = 2.2  # times the usual step between rows
_FEWEST_PIXELS = 30


class _Cover(NamedTuple):
    """The difference, on the guess that one of the two pictures is the copy. Shares are of the differing pixels."""

    original: np.ndarray
    outline: float  # how many times steeper the copy is where the difference begins than just beside
    original_outline: float
    flat: float
    unexplained: float  # neither flat nor bold
    contrary: float  # of the difference's rim, where the original is the one that stands out

    @property
    def one_sidedness(self) -> float:
        return self.outline / max(self.original_outline, 1)


def is_painted_over(evidence: Evidence) -> bool:
    covered = np.count_nonzero(evidence.differs) / evidence.area
    if not 0 < covered < THRESHOLDS.most_covered or evidence.central_difference > THRESHOLDS.most_central_cover:
        return False
    outlines = _outlines(evidence)
    cover = max((_cover(evidence, copy, outlines) for copy in (0, 1)), key=_plausibility)
    if covered < THRESHOLDS.one_sticker and _is_one_sticker(cover):  # too small to tell a window by its edges
        return True
    fill, edges = _window(evidence, cover.original)
    if cover.flat > THRESHOLDS.plainly_painted:
        return edges < 3 and cover.original_outline < THRESHOLDS.most_outline_under_paint
    is_boxy = fill > THRESHOLDS.window_fill
    if (is_boxy and edges > 1) or cover.original_outline > THRESHOLDS.most_outline_under_stickers:
        return False
    is_lettering = fill < THRESHOLDS.lettering_fill and _is_lettering(evidence, cover)
    return is_lettering or _is_outlined(cover) or (not is_boxy and _is_flat_and_bold(evidence, cover))


def has_seams(picture: np.ndarray, region: Region) -> bool:
    """Whether straight edges run along two or more sides of a region, as around an inset."""
    left, top, right, bottom = np.rint(np.multiply(region, picture.shape[::-1] * 2)).astype(int)
    return _edges_around(picture.astype(np.float32), left, top, right, bottom) >= 2


def _cover(evidence: Evidence, copy: int, outlines: np.ndarray) -> _Cover:
    paint = grown(even(evidence.pictures[copy], _PAINT), 7)
    bold = evidence.differs & (evidence.energies[copy] > np.maximum(_BOLDER * evidence.energies[1 - copy], _BOLD))
    flat, explained = (float(mask[evidence.differs].mean()) for mask in (paint, paint | grown(bold, 3)))
    rim = evidence.differs & grown(~grown(evidence.differs, 3), 7)
    stands_out = evidence.energies[1 - copy] > np.maximum(_BOLDER**2 * evidence.energies[copy], _BOLD)
    contrary = np.count_nonzero(rim & stands_out) / (np.count_nonzero(rim) + 1)
    copy_outline, original_outline = float(outlines[copy]), float(outlines[1 - copy])
    return _Cover(evidence.pictures[1 - copy], copy_outline, original_outline, flat, 1 - explained, float(contrary))


def _is_one_sticker(cover: _Cover) -> bool:
    return (
        cover.flat > THRESHOLDS.flat_in_stickers
        and cover.one_sidedness > THRESHOLDS.one_sidedness_of_one_sticker
        and cover.unexplained < THRESHOLDS.most_unexplained
    )


def _is_outlined(cover: _Cover) -> bool:
    return (
        cover.outline > THRESHOLDS.least_outline
        and cover.one_sidedness > THRESHOLDS.least_one_sidedness
        and cover.unexplained < THRESHOLDS.most_unexplained
    )


def _is_flat_and_bold(evidence: Evidence, cover: _Cover) -> bool:
    """In grey, a coloured sticker may have next to no outline."""
    return bool(
        cover.flat > THRESHOLDS.flat_in_stickers
        and evidence.support.sum() > THRESHOLDS.least_uncovered_without_outline * evidence.area
        and cover.original_outline < THRESHOLDS.no_outline
        and cover.unexplained < THRESHOLDS.most_unexplained_without_outline
    )


def _is_lettering(evidence: Evidence, cover: _Cover) -> bool:
    """It is often neither flat nor bold, but leaves much of the picture in exact agreement."""
    return bool(
        cover.one_sidedness > THRESHOLDS.least_one_sidedness
        and cover.contrary < THRESHOLDS.most_contrary
        and cover.unexplained < THRESHOLDS.most_unexplained_in_lettering
        and evidence.support.sum() > THRESHOLDS.least_between_letters * evidence.area
        and evidence.likeness(evidence.support) > THRESHOLDS.likeness_between_letters
    )


def _plausibility(cover: _Cover) -> float:
    return math.log(cover.outline) - 2 * cover.unexplained


def _window(evidence: Evidence, picture: np.ndarray) -> tuple[float, int]:
    """How much of its box the solid difference fills, and along how many sides the picture has a straight edge."""
    left, top, width, height = cv2.boundingRect(evidence.patches.view(np.uint8))
    if not width:
        return 0.0, 0
    edges = _edges_around(picture, left, top, left + width, top + height)
    return np.count_nonzero(evidence.patches) / (width * height), edges


def _edges_around(picture: np.ndarray, left: int, top: int, right: int, bottom: int) -> int:
    return _has_edges(picture[:, left:right], top, bottom) + _has_edges(picture[top:bottom].T, left, right)


def _has_edges(strip: np.ndarray, *rows: int) -> int:
    """Near how many of these rows a step runs right across the strip."""
    steps = np.median(np.abs(strip[2:] - strip[:-2]), axis=1)
    usual = np.median(steps) + 1
    inner = (row for row in rows if _ASIDE < row < len(steps) - _ASIDE)
    return sum(bool(steps[row - _ASIDE - 1 : row + _ASIDE].max() > _EDGE * usual) for row in inner)


def _outlines(evidence: Evidence) -> np.ndarray:
    """For each picture, how many times steeper it is where the difference begins than just beside."""
    difference = _difference(evidence)
    across, down = _slopes(difference)
    steepness = cv2.magnitude(across, down)
    beside_none = cv2.erode(cv2.blur(np.abs(difference), (3, 3)), np.ones((5, 5), np.uint8)) < _LEVEL
    border = evidence.inside & beside_none & grown(evidence.differs, 5) & grown(evidence.agrees, 9)
    rows, columns = np.nonzero(border & (steepness > _STEP))
    if len(rows) < _FEWEST_PIXELS:
        return np.ones(2)
    normal = np.stack([across[rows, columns], down[rows, columns]])[:, None] / steepness[rows, columns]
    steps, (height, width) = np.array([[0], [-_ASIDE], [_ASIDE]]), difference.shape
    columns = np.clip(np.rint(columns + steps * normal[0]).astype(int), 0, width - 1)
    rows = np.clip(np.rint(rows + steps * normal[1]).astype(int), 0, height - 1)
    slopes = np.array([_slopes(picture) for picture in evidence.pictures])[:, :, rows, columns]
    levels = np.log1p(np.abs((slopes * normal).sum(axis=1))).mean(axis=2)
    return np.exp(levels @ (1, -0.5, -0.5))


def _difference(evidence: Evidence) -> np.ndarray:
    """Once the second picture has the first one's tone, as far as their agreeing parts show it."""
    one, other = evidence.pictures / 128
    known, wanted = other[evidence.agrees][::3], one[evidence.agrees][::3]
    curve = np.linalg.lstsq(np.vander(known, 3), wanted)[0]
    toned = np.polyval(curve, np.clip(other, known.min(), known.max()))
    return cv2.GaussianBlur(128 * (one - toned).astype(np.float32), (3, 3), 0.6)


def _slopes(picture: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return cv2.Sobel(picture, -1, 1, 0, scale=1 / 8), cv2.Sobel(picture, -1, 0, 1, scale=1 / 8)
