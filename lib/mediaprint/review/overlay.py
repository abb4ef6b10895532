"""How one picture lies on another, and where they then differ. This guides the eye, and decides nothing."""

from contextlib import suppress
from typing import TypedDict

import cv2
import numpy as np

from mediaprint.features.local import QUERY
from mediaprint.media.thumbnails import resized
from mediaprint.models.catalog import LOCAL_MODEL, builtin_model
from mediaprint.models.local_codes import LocalCodes
from mediaprint.pipelines.verdicts.rulings import Box
from mediaprint.verify.stills.geometry import best_fit, shared_regions

SIDE, FIT_SIDE = 640, 200
IN_PLACE = 0.995  # a correlation at which the pictures need no moving
LEAST_INLIERS = 6
VISIBLE = 12.0  # levels of difference, beyond what an edge explains
THROUGHOUT = 0.5
MOST_BOXES = 12


class Overlay(TypedDict):
    warp: list[float] | None  # a, b, c, d, e, f as in CSS, from the right picture to the left, in shares of each
    shared: list[Box] | None  # in the left and the right picture, if either shows more
    differences: list[Box]  # in the left
    throughout: bool
    toned: bool  # brightness or colour differ all over


def overlay_of(left_file: bytes, right_file: bytes) -> Overlay:
    left, right = _decoded(left_file), _decoded(right_file)
    if (warp := _fitted(*(cv2.cvtColor(one, cv2.COLOR_BGR2GRAY) for one in (left, right)))) is None:
        return Overlay(warp=None, shared=None, differences=[], throughout=True, toned=False)
    regions = shared_regions(warp)
    is_part = any(edge > 0.035 for box in regions for edge in (box[0], box[1], 1 - box[2], 1 - box[3]))
    differs, toned = _differing(*_laid(left, right, warp))
    throughout = bool(differs.mean() > THROUGHOUT * (regions[0][2] - regions[0][0]) * (regions[0][3] - regions[0][1]))
    return Overlay(
        warp=warp[:2].T.ravel().tolist(),
        shared=[tuple(box) for box in regions] if is_part else None,  # type: ignore[misc]
        differences=[] if throughout else _boxes(differs),
        throughout=throughout,
        toned=toned,
    )


def _decoded(file: bytes) -> np.ndarray:
    return _within(np.asarray(cv2.imdecode(np.frombuffer(file, np.uint8), cv2.IMREAD_COLOR)), SIDE)


def _within(picture: np.ndarray, side: float) -> np.ndarray:
    scale = min(1, side / max(picture.shape[:2]))
    return resized(picture, max(8, round(picture.shape[1] * scale)), max(8, round(picture.shape[0] * scale)))


def _fitted(left: np.ndarray, right: np.ndarray) -> np.ndarray | None:
    if (in_place := _correlation(left, right, np.eye(3))) >= IN_PLACE:
        return np.eye(3)
    model = builtin_model(LOCAL_MODEL)
    fit = best_fit(model, LocalCodes.of(model, left, QUERY), LocalCodes.of(model, right, QUERY), LEAST_INLIERS)
    if fit is None:
        return np.eye(3) if in_place > 0.6 else None
    if np.abs(fit.warp - np.eye(3)).max() < 0.004:
        return np.eye(3)
    return max((fit.warp, _polished(left, right, fit.warp)), key=lambda warp: _correlation(left, right, warp))


def _polished(left: np.ndarray, right: np.ndarray, warp: np.ndarray) -> np.ndarray:
    left, laid, inside = _laid(_within(left, 2 * FIT_SIDE), right, warp)
    criteria = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 10, 1e-4)
    with suppress(cv2.error):  # its way of saying that they do not correlate
        start, pixels = np.eye(2, 3, dtype=np.float32), _to_pixels(left)
        _, found = cv2.findTransformECC(left, laid, start, cv2.MOTION_AFFINE, criteria, inside.astype(np.uint8), 3)
        return np.linalg.inv(pixels) @ np.linalg.inv(np.vstack([found, (0, 0, 1)])) @ pixels @ warp
    return warp


def _correlation(left: np.ndarray, right: np.ndarray, warp: np.ndarray) -> float:
    left, laid, inside = _laid(_within(left, FIT_SIDE), right, warp)
    if inside.sum() < 16:
        return -1.0
    one, other = (picture[inside] - picture[inside].mean() for picture in (left, laid))
    return float((one @ other + 1) / (np.sqrt((one @ one) * (other @ other)) + 1))


def _laid(left: np.ndarray, right: np.ndarray, warp: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Both in the left one's frame at the coarser one's scale, and where the right one covers it."""
    growth = np.sqrt(abs(np.linalg.det((_to_pixels(left) @ warp @ np.linalg.inv(_to_pixels(right)))[:2, :2])))
    left, right = _within(left, max(left.shape[:2]) / growth), _within(right, max(right.shape[:2]) * growth)
    moving, size = (_to_pixels(left) @ warp @ np.linalg.inv(_to_pixels(right)))[:2], left.shape[1::-1]
    laid = cv2.warpAffine(right, moving, size, flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    inside = cv2.warpAffine(np.ones(right.shape[:2], np.uint8), moving, size, flags=cv2.INTER_NEAREST)
    return (
        left.astype(np.float32),
        laid.astype(np.float32),
        cv2.erode(inside, np.ones((7, 7), np.uint8), borderValue=0) > 0,
    )


def _differing(left: np.ndarray, laid: np.ndarray, inside: np.ndarray) -> tuple[np.ndarray, bool]:
    if not inside.any():
        return inside, False
    one, other = _softened(left), _softened(laid)
    if toned := bool(np.median(np.abs(one - other).max(axis=2)[inside]) > VISIBLE / 2):
        one, other = sorted((one, other), key=lambda picture: np.abs(picture[inside][:, 1:] - 128).mean())
        other = _toned_like(other, one, inside)  # colour can be taken away, and not put back
        burnt = (np.maximum(left, laid).max(axis=2) > 250).astype(np.uint8)  # nor can a burnt highlight
        inside = inside & (cv2.dilate(burnt, np.ones((5, 5), np.uint8)) == 0)
    edges = np.minimum(*(cv2.morphologyEx(each, cv2.MORPH_GRADIENT, np.ones((3, 3))) for each in (one, other)))
    excess = (np.abs(one - other) - 0.4 * edges).max(axis=2)
    differs = (inside & (excess > VISIBLE * (1 + toned))).astype(np.uint8)
    return cv2.morphologyEx(differs, cv2.MORPH_OPEN, np.ones((2, 2), np.uint8)), toned


def _softened(picture: np.ndarray) -> np.ndarray:
    """As brightness and colour. Compression keeps colour more coarsely."""
    planes = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb) + np.array([0, 127.5, 127.5], np.float32))
    return cv2.merge([cv2.GaussianBlur(plane, (0, 0), blur) for plane, blur in zip(planes, (1.3, 3, 3), strict=True)])


def _toned_like(picture: np.ndarray, target: np.ndarray, inside: np.ndarray) -> np.ndarray:
    """By a curve through the colours, fitted again without the places that it explains worst."""
    terms = np.dstack([np.ones(inside.shape, np.float32), picture / 255, (picture / 255) ** 2])
    known, wanted = terms[inside][::7], target[inside][::7]
    weights = np.linalg.lstsq(known, wanted)[0]
    misses = np.abs(known @ weights - wanted).max(axis=1)
    typical = misses <= np.quantile(misses, 0.8)
    return (terms @ np.linalg.lstsq(known[typical], wanted[typical])[0]).astype(np.float32)


def _boxes(differs: np.ndarray) -> list[Box]:
    height, width = differs.shape
    reach = max(3, max(differs.shape) // 28)
    found = cv2.connectedComponentsWithStats(cv2.dilate(differs, np.ones((reach, reach), np.uint8)))[2][1:]
    largest = found[np.argsort(-found[:, cv2.CC_STAT_AREA])[:MOST_BOXES]].tolist()
    return [(x / width, y / height, (x + w) / width, (y + h) / height) for x, y, w, h, _ in largest]


def _to_pixels(picture: np.ndarray) -> np.ndarray:
    return np.array([[picture.shape[1], 0, -0.5], [0, picture.shape[0], -0.5], [0, 0, 1]])
