"""Lay one small picture over another, and measure how well their detail agrees."""

import math

import cv2
import numpy as np

from mediaprint.media.thumbnails import resized
from mediaprint.verify.stills.evidence import Evidence, weighted_median
from mediaprint.verify.stills.strangers import look_alike, share_a_template
from mediaprint.verify.stills.thresholds import THRESHOLDS

Window = tuple[float, float, float, float]  # left, top, right, bottom, as shares of a picture

_COARSE_SIDE, _FINE_SIDE = 28, 80
_COARSE_STEPS, _FINE_STEPS = 20, 6
_HOPELESS = 0.4  # coarse correlation
_BLOCK = 8
_FAINT = 1.5  # grey levels of detail that noise and compression can add or remove
_NOISE, _BOLD = 40.0, 20.0  # energies of detail, in squared grey levels


def agreement(part: np.ndarray, whole: np.ndarray, window: Window) -> float:
    """From 0 to 1, once `part` is moved from about `window` of `whole` to where it fits best. 0 for strangers."""
    left, top, right, bottom = window
    warp = np.array([[right - left, 0, left], [0, bottom - top, top], [0, 0, 1]])
    fit, warp = _refined(*_at_one_scale(part, whole, warp, _COARSE_SIDE), warp, _COARSE_STEPS)
    if fit < _HOPELESS or not _is_everyday(warp):
        return 0.0
    part, whole = _at_one_scale(part, whole, warp, _FINE_SIDE)
    _, warp = _refined(part, whole, warp, _FINE_STEPS)
    return _detail_agreement(part, whole, warp)


def agreement_in_place(one: np.ndarray, other: np.ndarray) -> float:
    """The same without moving either, since an overlay that outweighs the picture can lead the fit astray."""
    return _detail_agreement(*_at_one_scale(one, other, np.eye(3), _FINE_SIDE), np.eye(3))


def _at_one_scale(part: np.ndarray, whole: np.ndarray, warp: np.ndarray, side: int) -> tuple[np.ndarray, np.ndarray]:
    stretch = math.sqrt(min(max(part.shape[1] / part.shape[0], 1 / 4), 4))
    width, height = round(side * stretch), round(side / stretch)
    whole = resized(whole, round(width / warp[0, 0]), round(height / warp[1, 1]))
    return resized(part, width, height).astype(np.float32), whole.astype(np.float32)


def _refined(part: np.ndarray, whole: np.ndarray, warp: np.ndarray, steps: int) -> tuple[float, np.ndarray]:
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, steps, 1e-3)
    pictures, start = (_levelled(part), _levelled(whole)), _in_pixels(warp, part, whole)
    try:
        fit, found = cv2.findTransformECC(*pictures, start, cv2.MOTION_AFFINE, criteria, None, 1)  # type: ignore[call-overload]
    except cv2.error:  # its way of saying that the pictures do not correlate
        return 0.0, warp
    return fit, np.linalg.inv(_to_pixels(whole)) @ np.vstack([found, (0, 0, 1)]) @ _to_pixels(part)


def _levelled(picture: np.ndarray) -> np.ndarray:
    """Shapes at even contrast, so that neither a change of tone nor a bold overlay steers the fit."""
    shapes = cv2.GaussianBlur(picture, (5, 5), 0.9) - cv2.blur(picture, (9, 9))
    return shapes / (cv2.blur(np.abs(shapes), (7, 7)) + 0.5)


def _is_everyday(warp: np.ndarray) -> bool:
    return bool(0.45 < warp[0, 0] < 1.8 and 0.45 < warp[1, 1] < 1.8 and abs(warp[0, 1]) + abs(warp[1, 0]) < 0.6)


def _to_pixels(picture: np.ndarray) -> np.ndarray:
    return np.array([[picture.shape[1], 0, -0.5], [0, picture.shape[0], -0.5], [0, 0, 1]])


def _in_pixels(warp: np.ndarray, part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    return (_to_pixels(whole) @ warp @ np.linalg.inv(_to_pixels(part)))[:2].astype(np.float32)


def _detail_agreement(part: np.ndarray, whole: np.ndarray, warp: np.ndarray) -> float:
    moving, size = _in_pixels(warp, part, whole), part.shape[::-1]
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    laid = cv2.warpAffine(whole, moving, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.warpAffine(np.ones_like(whole), moving, size, flags=cv2.WARP_INVERSE_MAP)
    score = _typical_block(part, laid, _block_means(inside) > 0.85)
    if score < THRESHOLDS.least_agreement:
        return score
    evidence = Evidence.of(part, laid, inside > 0.9)
    return 0.0 if share_a_template(evidence) or look_alike(evidence) else score


def _typical_block(part: np.ndarray, laid: np.ndarray, inside: np.ndarray) -> float:
    """How well the typical block agrees. An overlay spoils some blocks wholly; a look-alike spoils most a little."""
    one, other = _detail(part), _detail(laid)
    energies = np.stack([_block_means(one * one), _block_means(other * other)])
    textured = inside & (energies.max(axis=0) > _FAINT**2)
    if inside.mean() < THRESHOLDS.least_overlap:
        return 0.0
    if not textured.any():  # fog, dusk or a sky: faint detail is all there is
        textured = inside
    shared, energies = _block_means(one * other)[textured], energies[:, textured]
    possible, weaker = np.sqrt(energies[0] * energies[1]) + 1e-3, energies.min(axis=0) + 1e-3
    if weighted_median(shared / possible, weaker / (weaker + 1)) < THRESHOLDS.least_correlation:
        return 0.0
    # Noise explains a poor correlation of faint detail, but not of bold detail.
    return weighted_median((shared + _NOISE) / (possible + _NOISE), weaker / (weaker + _BOLD))


def _detail(picture: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(picture, (5, 5), 0.85) - cv2.GaussianBlur(picture, (11, 11), 2.4)


def _block_means(values: np.ndarray) -> np.ndarray:
    blocks = round(values.shape[1] / _BLOCK), round(values.shape[0] / _BLOCK)
    return cv2.resize(values, blocks, interpolation=cv2.INTER_AREA)
