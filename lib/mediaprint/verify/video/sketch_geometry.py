"""How one video's frame lies on another's, found from their sketches.

A placement is a 3x3 matrix that takes the unit square of a shared view to a frame, itself a unit square.
"""

from functools import cache
from itertools import product

import cv2
import numpy as np

from mediaprint.media.orientation import FLIP, MIRROR, TRANSPOSE
from mediaprint.media.sketches import SIDE

VIEW = 14  # cells along each side of the shared view
_ZOOMS = (1.0, 0.85, 0.72)
_FAINT = 4.0  # grey levels; stronger detail counts little more, so that a logo cannot outweigh the picture
_ROUNDS = 5
_CHUNK = 1024  # OpenCV remaps at most 32,767 rows

Placements = tuple[np.ndarray, np.ndarray]  # of the query and of the reference

_CELLS = np.stack([*np.meshgrid(*[(np.arange(VIEW) + 0.5) / VIEW] * 2), np.ones((VIEW, VIEW))]).reshape(3, -1)


def detail(sketches: np.ndarray, placement: np.ndarray) -> np.ndarray:
    """Each sketch as seen in the shared view, less its smooth part: one row per sketch."""
    points = (placement @ _CELLS)[:2].T.astype(np.float32)
    views = [_sampled(sketches[start : start + _CHUNK], points) for start in range(0, len(sketches), _CHUNK)]
    return np.vstack(views) @ _high_pass()


def look(details: np.ndarray) -> np.ndarray:
    """Unit vectors whose products say how alike two pictures are, whatever their tone."""
    size = np.abs(details)
    soft = details / (size + np.minimum(_FAINT, size.mean(axis=-1, keepdims=True)) + 0.5)
    return soft / (np.linalg.norm(soft, axis=-1, keepdims=True) + 1e-6)


def likeness(query: np.ndarray, reference: np.ndarray, placements: Placements) -> float:
    """The mean likeness of paired sketches, from -1 to 1."""
    return float((look(detail(query, placements[0])) * look(detail(reference, placements[1]))).sum() / len(query))


def balance(query: np.ndarray, reference: np.ndarray, placements: Placements) -> np.ndarray:
    """Per cell, from 0 where only one side changes, as under a ticker or a logo, to 1 where both change as much."""
    sides = zip((query, reference), placements, strict=True)
    less, more = np.sort([detail(*side).std(axis=0) + 0.3 for side in sides], axis=0)
    return np.minimum(1, 1.5 * less / more) ** 2


def guesses(query: np.ndarray, reference: np.ndarray, orientation: int) -> list[Placements]:
    """The usual relations, plainest first: with or without each side's bars, and with either side cropped."""
    turn = _orientation(orientation)
    zooms = [(zoom, 1.0) for zoom in _ZOOMS] + [(1.0, zoom) for zoom in _ZOOMS[1:]]
    return [
        _shared(query, reference, (query_part @ _zoom(query_zoom) @ turn, reference_part @ _zoom(reference_zoom)))
        for query_part, reference_part, (query_zoom, reference_zoom) in product(_parts(query), _parts(reference), zooms)
    ]


def best_of(query: np.ndarray, reference: np.ndarray, options: list[Placements]) -> Placements:
    return refined(query, reference, max(options, key=lambda placements: likeness(query, reference, placements)))


def refined(query: np.ndarray, reference: np.ndarray, placements: Placements) -> Placements:
    """Gauss-Newton steps on an affine map, over all the paired sketches at once."""
    target = look(detail(query, placements[0]))
    placement, best, best_likeness = placements[1], placements[1], -1.0
    for _ in range(_ROUNDS):
        seen = look(detail(reference, placement))
        if (now := float((seen * target).sum()) / len(query)) < best_likeness + 0.002:
            break
        best, best_likeness = placement, now
        placement = placement @ _step(seen, target)
    return _shared(query, reference, (placements[0], best))


def _step(seen: np.ndarray, target: np.ndarray) -> np.ndarray:
    down, across = np.gradient(((seen + target) / 2).reshape(-1, VIEW, VIEW), 1 / VIEW, axis=(1, 2))
    centred = _CELLS - [[0.5], [0.5], [0]]
    slopes = np.stack([across, down]).reshape(2, 1, len(seen), -1) * centred[None, :, None]
    jacobian = slopes.reshape(6, -1)
    normal = jacobian @ jacobian.T
    damping = (1e-3 * np.trace(normal) + 1e-9) * np.eye(6)
    change = 0.7 * np.linalg.solve(normal + damping, jacobian @ (target - seen).ravel()).reshape(2, 3)
    change[:, 2] -= change[:, :2].sum(axis=1) / 2
    return np.eye(3) + np.vstack([change, np.zeros(3)])


def _shared(query: np.ndarray, reference: np.ndarray, placements: Placements) -> Placements:
    """Narrow the view to what both sides' sketches show."""
    low, high = np.zeros(2), np.ones(2)
    for sketches, placement in zip((query, reference), placements, strict=True):
        left, top, right, bottom = sketches["box"][len(sketches) // 2] / 255
        corners = cv2.invertAffineTransform(placement[:2]) @ np.array([[left, right], [top, bottom], [1, 1]])
        low, high = np.maximum(low, corners.min(axis=1)), np.minimum(high, corners.max(axis=1))
    view = onto(*low, *high) if (high - low).min() > 0.2 else np.eye(3)
    return placements[0] @ view, placements[1] @ view


def _sampled(sketches: np.ndarray, points: np.ndarray) -> np.ndarray:
    boxes = sketches["box"].astype(np.float32)[:, None] / 255
    sizes = np.maximum(boxes[..., 2:] - boxes[..., :2], 1 / 255)
    where = np.clip((points - boxes[..., :2]) / sizes * SIDE - 0.5, 0, SIDE - 1)
    where[..., 1] += SIDE * np.arange(len(sketches))[:, None]
    strip = sketches["pixels"].reshape(-1, SIDE).astype(np.float32)
    return cv2.remap(strip, where, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]


@cache
def _high_pass() -> np.ndarray:
    blur = np.exp(-0.5 * (np.subtract.outer(np.arange(VIEW), np.arange(VIEW)) / 1.5) ** 2)
    blur /= blur.sum(axis=0)
    return (np.eye(VIEW * VIEW) - np.kron(blur, blur)).astype(np.float32)


def _parts(sketches: np.ndarray) -> list[np.ndarray]:
    box = sketches["box"][len(sketches) // 2] / 255
    return [np.eye(3)] if (box[2:] - box[:2]).min() > 0.95 else [onto(*box), np.eye(3)]


def onto(left: float, top: float, right: float, bottom: float) -> np.ndarray:
    return np.array([[right - left, 0, left], [0, bottom - top, top], [0, 0, 1]])


def _zoom(kept: float) -> np.ndarray:
    margin = (1 - kept) / 2
    return onto(margin, margin, 1 - margin, 1 - margin)


def _orientation(orientation: int) -> np.ndarray:
    """Takes a point of `orient(picture, orientation)` back to the picture."""
    mirror, flip = float(bool(orientation & MIRROR)), float(bool(orientation & FLIP))
    unflipped = onto(mirror, flip, 1 - mirror, 1 - flip)
    return unflipped[[1, 0, 2]] if orientation & TRANSPOSE else unflipped
