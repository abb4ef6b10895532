"""The tensor paper's ten content-preserving operations, each in ten steps of rising strength."""

from collections.abc import Callable
from typing import Any, NamedTuple

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from mediaprint.media.edits import clipped, compressed, with_noise

WATERMARK_TEXT = "WATERMARK"
WATERMARK_WIDTH = 0.3  # of the picture's


class Operation(NamedTuple):
    apply: Callable[[np.ndarray, Any, np.random.Generator], np.ndarray]
    parameter: str
    steps: list[float]


def average_filter(rgb: np.ndarray, window: int, rng: np.random.Generator) -> np.ndarray:
    return cv2.blur(rgb, (window, window))


def circular_blur(rgb: np.ndarray, radius: float, rng: np.random.Generator) -> np.ndarray:
    offsets = np.arange(-np.ceil(radius), np.ceil(radius) + 1)
    disc = np.clip(radius + 0.5 - np.hypot(offsets, offsets[:, None]), 0, 1)
    return cv2.filter2D(rgb, -1, disc / disc.sum())


def gaussian_blur(rgb: np.ndarray, sigma: float, rng: np.random.Generator) -> np.ndarray:
    return cv2.GaussianBlur(rgb, (0, 0), sigma)


def gaussian_noise(rgb: np.ndarray, variance: float, rng: np.random.Generator) -> np.ndarray:
    return with_noise(rgb, 255 * variance**0.5, rng)


def jpeg_compression(rgb: np.ndarray, quality: int, rng: np.random.Generator) -> np.ndarray:
    return compressed(rgb, quality)


def median_filter(rgb: np.ndarray, window: int, rng: np.random.Generator) -> np.ndarray:
    return cv2.medianBlur(rgb, window)


def salt_and_pepper(rgb: np.ndarray, density: float, rng: np.random.Generator) -> np.ndarray:
    noisy, count = rgb.copy(), rng.binomial(rgb.size, density)
    noisy.flat[rng.choice(rgb.size, count, replace=False)] = 255 * rng.integers(0, 2, count)
    return noisy


def speckle_noise(rgb: np.ndarray, variance: float, rng: np.random.Generator) -> np.ndarray:
    return with_noise(rgb, rgb * np.float32(variance**0.5), rng)


def wiener_filter(rgb: np.ndarray, window: int, rng: np.random.Generator) -> np.ndarray:
    """The adaptive filter of `scipy.signal.wiener`, on each channel, with box filters for speed."""
    values = rgb.astype(np.float32)
    mean = cv2.blur(values, (window, window))
    variance = cv2.blur(values * values, (window, window)) - mean * mean
    noise = np.maximum(cv2.mean(variance)[:3], 1e-3, dtype=np.float32)
    return clipped(values - noise / np.maximum(variance, noise) * (values - mean))


def watermark(rgb: np.ndarray, opacity: float, rng: np.random.Generator) -> np.ndarray:
    """White text across the centre."""
    image = Image.fromarray(rgb)
    size = 100 * WATERMARK_WIDTH * image.width / ImageFont.load_default(100).getlength(WATERMARK_TEXT)
    font = ImageFont.load_default(max(4, size))
    ImageDraw.Draw(image).text((image.width / 2, image.height / 2), WATERMARK_TEXT, "white", font, "mm")
    return cv2.addWeighted(np.asarray(image), opacity, rgb, 1 - opacity, 0)


def _operation(apply: Callable[..., np.ndarray], parameter: str, first: float, step: float) -> tuple[str, Operation]:
    return apply.__name__, Operation(apply, parameter, [round(first + index * step, 6) for index in range(10)])


PAPER_OPERATIONS = dict(
    [
        _operation(average_filter, "window", 2, 1),
        _operation(circular_blur, "radius", 1, 0.5),
        _operation(gaussian_blur, "sigma", 0.3, 0.3),
        _operation(gaussian_noise, "variance", 0.001, 0.001),
        _operation(jpeg_compression, "quality", 100, -10),
        _operation(median_filter, "window", 3, 2),
        _operation(salt_and_pepper, "density", 0.001, 0.001),
        _operation(speckle_noise, "variance", 0.001, 0.001),
        _operation(wiener_filter, "window", 2, 1),
        _operation(watermark, "opacity", 0.1, 0.1),
    ]
)
