"""Pixel by pixel, what speaks for and against two aligned pictures being one."""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property

import cv2
import numpy as np

from mediaprint.media.borders import Box

_WINDOW = 5
_AGREEING = 0.85  # correlation within a window
# Energies of detail, in squared grey levels
_NOTHING, _FAINT, _CLEAR, _NOISE, _BOLD = 0.4, 1.5, 3.0, 12.0, 25.0
_DIFFERING = 0.35  # of the two pictures' energy is left when one is taken from the other
_ONE_SIDED = 6.0  # times the other's energy
_FLAT = 3  # grey levels among neighbours
_GROUND, _EVEN_GROUND = 0.35, 0.22  # of the area
_PAPER = 220  # a grey level
_PATCH = 11  # pixels each way: more than a line of text


@dataclass(frozen=True)
class Evidence:
    """Every array has the pictures' shape. Detail is what lies between about 2 and 8 pixels in size."""

    pictures: np.ndarray  # both, stacked
    inside: np.ndarray  # where both show something
    energies: np.ndarray  # of each one's detail, at equal overall contrast
    shared: np.ndarray  # the energy that they have in common
    agrees: np.ndarray
    differs: np.ndarray
    shape: np.ndarray  # from 0 on a straight line, which any frame or bar has, to 1 at corners and in texture

    @staticmethod
    def of(one: np.ndarray, other: np.ndarray, inside: np.ndarray) -> Evidence:
        inside = cv2.erode(inside.view(np.uint8), _square(3)).view(bool)
        first, second = _detail(one), _detail(other)
        energies, shared = np.stack([_near(first * first), _near(second * second)]), _near(first * second)
        np.maximum(energies, 1e-6, out=energies)
        agrees = inside & (shared > _AGREEING * np.sqrt(energies.prod(axis=0))) & (energies.min(axis=0) > _NOTHING)
        gain = np.sqrt(np.median(energies[0][agrees] / energies[1][agrees])) if agrees.any() else np.float32(1)
        energies *= np.array([1 / gain, gain], np.float32)[:, None, None]
        differs = inside & ~agrees & ((1 - _DIFFERING) * energies.sum(axis=0) - 2 * shared > _FAINT)
        shape = _two_dimensional(first + second * gain)
        return Evidence(np.stack([one, other]), inside, energies, shared, agrees, differs, shape)

    def within(self, box: Box) -> Evidence:
        left, top, right, bottom = box
        return Evidence(*(getattr(self, part.name)[..., top:bottom, left:right].copy() for part in fields(self)))

    @cached_property
    def area(self) -> int:
        return max(1, int(np.count_nonzero(self.inside)))

    @cached_property
    def weaker(self) -> np.ndarray:
        return self.energies.min(axis=0)

    @cached_property
    def support(self) -> np.ndarray:
        """How much each pixel speaks for a copy, from 0 to 1."""
        return self.agrees * self.shape * self.weaker / (self.weaker + _CLEAR)

    @cached_property
    def patches(self) -> np.ndarray:
        """Where the difference is solid, and not lines or specks."""
        return solid(cv2.morphologyEx(self.differs.view(np.uint8), cv2.MORPH_CLOSE, _square(5)), _PATCH)

    @cached_property
    def largest_patch(self) -> float:
        sizes = cv2.connectedComponentsWithStats(self.patches.view(np.uint8))[2][1:, cv2.CC_STAT_AREA]
        return float(sizes.max(initial=0) / self.area)

    @cached_property
    def flat(self) -> np.ndarray:
        """For each picture, what is on or beside an even colour, as drawn things are."""
        return np.stack([grown(even(picture, _FLAT), 5) for picture in self.pictures])

    @cached_property
    def is_drawn(self) -> bool:
        """Whether both lie on a flat ground, as pages, apps and products do."""
        for picture in self.pictures:
            plain = ground(picture)
            # A sky shades, and a drawn ground does not. But around small print, compression leaves no paper even.
            if plain.mean() < _GROUND or (picture[plain].mean() < _PAPER and ground(picture, 1).mean() < _EVEN_GROUND):
                return False
        return True

    @cached_property
    def figures(self) -> np.ndarray:
        """Where both have something solid on their ground."""
        marks = (cv2.morphologyEx((~ground(one)).view(np.uint8), cv2.MORPH_CLOSE, _square(2)) for one in self.pictures)
        return grown(solid(np.minimum(*marks), _PATCH), 3)

    @cached_property
    def pictorial_support(self) -> float:
        """Without the support of text, icons and lines on a flat ground."""
        return float((self.support[self.figures] if self.is_drawn else self.support).sum())

    @cached_property
    def own_detail(self) -> float:
        """The share of the area in which each shows something that the other neither shows nor has painted over.

        It is the lesser of the two, so that adding things to one picture does not raise it.
        """
        own = self.differs & (self.energies > self.energies[::-1]) & ~self.flat[::-1]
        return float(own.sum(axis=(1, 2)).min() / self.area)

    @cached_property
    def central_difference(self) -> float:
        """The share of the evidence that is against, counting the middle most: templates lie around a picture."""
        down, across = (cv2.getGaussianKernel(length, 0.22 * length)[:, 0] for length in self.inside.shape)
        against, backing = down @ self.differs @ across, down @ (self.agrees * self.shape) @ across
        return float(against / (against + backing + 1e-9))

    @cached_property
    def uncovered(self) -> np.ndarray:
        """The weight of each pixel as evidence, or 0 beside what only one picture has, such as text or a logo."""
        stronger = self.energies.max(axis=0)
        bold = self.differs & (stronger > np.maximum(_ONE_SIDED * self.weaker, _BOLD))
        covered = grown(bold, 7)
        if 10 * np.count_nonzero(bold & self.patches) > np.count_nonzero(self.patches):
            covered |= grown(self.patches, 5)
        return (self.inside & ~covered & (stronger > 1)) * self.shape * self.weaker / (self.weaker + 20)

    @property
    def stray(self) -> float:
        """The share of the uncovered evidence that is against."""
        return float(self.uncovered[self.differs].sum() / (self.uncovered.sum() + 1e-3))

    def likeness(self, weights: np.ndarray) -> float:
        """The typical correlation, with an allowance for noise in faint detail. 1 if nothing has weight."""
        used = weights[::2, ::2] > 0
        shared, energies = self.shared[::2, ::2][used], self.energies[:, ::2, ::2][:, used]
        values = (shared + _NOISE) / (np.sqrt(energies.prod(axis=0)) + _NOISE)
        return weighted_median(values, weights[::2, ::2][used]) if len(values) else 1.0


def ground(picture: np.ndarray, levels: int = 10) -> np.ndarray:
    """The pixels that lie near the commonest grey level."""
    picture = np.clip(picture, 0, 255).astype(np.int16)
    counts = np.bincount(picture.ravel(), minlength=256)
    return np.abs(picture - np.convolve(counts, np.ones(2 * levels + 1), "same").argmax()) <= levels


def ground_share(picture: np.ndarray) -> float:
    return float(ground(picture, 5).mean())


def weighted_median(values: np.ndarray, weights: np.ndarray) -> float:
    order = np.argsort(values)
    running = np.cumsum(weights[order])
    return float(values[order[np.searchsorted(running, running[-1] / 2)]])


def even(picture: np.ndarray, levels: float) -> np.ndarray:
    """Where neighbouring pixels lie within so many grey levels."""
    ranges = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, _square(3))
    return cv2.dilate(ranges, _square(2)) <= levels


def solid(mask: np.ndarray, side: int) -> np.ndarray:
    """The part of a mask that squares of this side can cover."""
    cores = cv2.erode(mask.view(np.uint8), _square(side), borderType=cv2.BORDER_CONSTANT, borderValue=(0,))
    return grown(cores, side)


def grown(mask: np.ndarray, side: int) -> np.ndarray:
    return cv2.dilate(mask.view(np.uint8), _square(side)).view(bool)


def _square(side: int) -> np.ndarray:
    return np.ones((side, side), np.uint8)


def _near(values: np.ndarray, side: int = _WINDOW) -> np.ndarray:
    return cv2.blur(values, (side, side))


def _detail(picture: np.ndarray) -> np.ndarray:
    return cv2.GaussianBlur(picture, (5, 5), 0.85) - cv2.GaussianBlur(picture, (9, 9), 1.9)


def _two_dimensional(detail: np.ndarray) -> np.ndarray:
    """From the ratio of the structure tensor's eigenvalues."""
    across, down = cv2.Sobel(detail, -1, 1, 0, ksize=1), cv2.Sobel(detail, -1, 0, 1, ksize=1)
    xx, yy, xy = _near(across * across, 7), _near(down * down, 7), _near(across * down, 7)
    evenness = 1 - cv2.magnitude(xx - yy, 2 * xy) / (xx + yy + 1e-3)
    return np.clip((evenness - 0.1) / 0.3, 0, 1)
