"""Whether the places where two aligned pictures differ were painted over in one of them.

Stickers and text have an outline in one picture only, and are flat or bold. Two pictures in one frame both have the
outline, and two photographs of one scene differ by things that are neither flat nor bold.
"""

import cv2
import numpy as np

from mediaprint.verify.stills.evidence import Evidence, even, grown, solid
from mediaprint.verify.stills.thresholds import THRESHOLDS

_ASIDE = 4  # pixels from an outline, where the picture's usual slope is read
_STEP, _LEVEL = 3.0, 4.0  # grey levels: a slope of the difference that is an outline, and a difference that is none
_PAINT = 1.5  # grey levels among neighbours
_BOLDER, _BOLD = 2.0, 12.0  # times the other's energy, and the least energy
_FEWEST_PIXELS = 30
_THICK = 23  # pixels each way: more than two lines of text


def is_painted_over(evidence: Evidence) -> bool:
    if np.count_nonzero(evidence.agrees) < _FEWEST_PIXELS:
        return False
    paint = [grown(even(picture, _PAINT), 7) for picture in evidence.pictures]
    if max(_share(evidence, flat) for flat in paint) > THRESHOLDS.plainly_painted:
        return True
    outlines = _outlines(evidence)
    copy = int(outlines.argmax())
    original_outline, one_sidedness = outlines.min(), outlines.max() / max(outlines.min(), 1)
    own, other = evidence.energies[copy], evidence.energies[1 - copy]
    bold = evidence.differs & (own > np.maximum(_BOLDER * other, _BOLD))
    unexplained = 1 - _share(evidence, paint[copy] | grown(bold, 3))
    if _share(evidence, paint[copy]) > THRESHOLDS.least_painted:
        allowed = THRESHOLDS.unpainted_per_outline * (one_sidedness - THRESHOLDS.least_one_sidedness)
        if original_outline < THRESHOLDS.most_outline_under_stickers and unexplained < allowed:
            return True
    return bool(
        _share(evidence, solid(evidence.patches, _THICK)) < THRESHOLDS.most_thick_in_lettering
        and evidence.support.sum() > THRESHOLDS.least_between_letters * evidence.area
        and original_outline < THRESHOLDS.most_outline_under_lettering
        and one_sidedness > THRESHOLDS.lettering_one_sidedness
        and unexplained < THRESHOLDS.most_faint_in_lettering
    )


def _share(evidence: Evidence, mask: np.ndarray) -> float:
    """Of the pixels that differ."""
    return np.count_nonzero(evidence.differs & mask) / (np.count_nonzero(evidence.differs) + 1)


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
