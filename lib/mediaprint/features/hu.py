"""Hu's seven moment invariants in five concentric circles, for many frames at once."""

from functools import cache

import numpy as np

HEIGHT, WIDTH = 120, 160
RADII = (12, 24, 36, 48, 60)
INVARIANTS = 7
POWERS = ((0, 0), (1, 0), (0, 1), (2, 0), (1, 1), (0, 2), (3, 0), (2, 1), (1, 2), (0, 3))  # of x and y
_FLAT_RANGE = 4  # grey levels


def circle_moments(frames: np.ndarray) -> np.ndarray:
    """Raw moments as (frame, circle, power) of uint8 frames, in half pixels from the centre.

    Each pixel is read once, in its ring. Every sum is a whole number under 2**53, so the result is exact.
    """
    pixels = frames.reshape(len(frames), -1)
    rings = [pixels.take(places, axis=1).astype(np.float64) @ monomials for places, monomials in _rings()]
    return np.stack(rings, axis=1).cumsum(axis=1)


def hu_invariants(moments: np.ndarray) -> np.ndarray:
    """The invariants as (frame, circle, invariant), with each circle scaled to a mean intensity of 1."""
    n20, n11, n02, n30, n21, n12, n03 = _normalised_central(moments)
    a, b, c, d = n30 + n12, n21 + n03, n30 - 3 * n12, 3 * n21 - n03
    e, f = a * (a * a - 3 * b * b), b * (3 * a * a - b * b)
    stretch = n20 - n02
    invariants = [
        n20 + n02,
        stretch * stretch + 4 * n11 * n11,
        c * c + d * d,
        a * a + b * b,
        c * e + d * f,
        stretch * (a * a - b * b) + 4 * n11 * a * b,
        d * e - c * f,
    ]
    return np.stack(invariants, axis=-1)


def rooted(invariants: np.ndarray) -> np.ndarray:
    """The signed root of each invariant by its degree, so that all vary on one scale; near 0 for a flat circle."""
    roots = np.abs(invariants) ** (1 / np.array([1, 2, 2, 2, 4, 3, 4]))
    roots[..., :6] *= np.sign(invariants[..., :6])  # a mirror flips the seventh's sign, so that one is dropped
    roots[..., 0] -= 1 / (2 * np.pi)
    return roots.astype(np.float32)


def flat_frames(frames: np.ndarray) -> np.ndarray:
    """Which frames show nothing inside the largest circle."""
    return np.ptp(frames.reshape(len(frames), -1).take(_scattered_places(), axis=1), axis=1) <= _FLAT_RANGE


def _normalised_central(moments: np.ndarray) -> list[np.ndarray]:
    flat = _flat_moments()
    moments = np.where(moments[..., :1] > 0, moments, flat)  # a black circle is as flat as a grey one
    _, x, y, xx, xy, yy, xxx, xxy, xyy, yyy = np.moveaxis(moments / moments[..., :1], -1, 0)
    second = [xx - x * x, xy - x * y, yy - y * y]
    third = [
        xxx - x * (3 * xx - 2 * x * x),
        xxy - 2 * x * xy - y * (xx - 2 * x * x),
        xyy - 2 * y * xy - x * (yy - 2 * y * y),
        yyy - y * (3 * yy - 2 * y * y),
    ]
    area = 4 * flat[:, 0]  # in half pixels
    return [value / area for value in second] + [value / (area * np.sqrt(area)) for value in third]


@cache
def _flat_moments() -> np.ndarray:
    return circle_moments(np.ones((1, HEIGHT, WIDTH), np.uint8))[0]


@cache
def _scattered_places() -> np.ndarray:
    return np.concatenate([places[::7] for places, _ in _rings()])


@cache
def _rings() -> list[tuple[np.ndarray, np.ndarray]]:
    """For each ring, its places in a flattened frame and the monomials there."""
    row, column = np.divmod(np.arange(HEIGHT * WIDTH), WIDTH)
    x, y = 2 * column + 1 - WIDTH, 2 * row + 1 - HEIGHT
    monomials = np.stack([x**p * y**q for p, q in POWERS], axis=1).astype(np.float64)
    ring = np.searchsorted(np.square(2 * np.array(RADII)), x * x + y * y)
    return [(np.flatnonzero(ring == index), monomials[ring == index]) for index in range(len(RADII))]
