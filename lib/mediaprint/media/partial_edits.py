"""Edits that leave only a part of a picture, or make it a part of another. Each takes and returns uint8 RGB."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageOps

from mediaprint.media.edits import Edit, random_colour, write_words


def close_crop(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Keeps 30% of the area."""
    across = rng.uniform(0.35, 0.85)
    height, width = np.maximum(1, np.array([0.3 / across, across]) * rgb.shape[:2]).astype(int)
    top, left = rng.integers(0, np.subtract(rgb.shape[:2], (height, width)) + 1)
    return np.ascontiguousarray(rgb[top : top + height, left : left + width])


def inset(rgb: np.ndarray, rng: np.random.Generator, ground: np.ndarray | None = None) -> np.ndarray:
    """Fills 15% of another picture."""
    canvas = ImageOps.fit(Image.fromarray(_scenery(rng) if ground is None else ground), (720, 600))
    scale = np.sqrt(0.15 * canvas.width * canvas.height / rgb[..., 0].size)
    size = np.clip(scale * np.array(rgb.shape[1::-1]), 1, canvas.size).astype(int)
    corner = rng.integers(0, canvas.size - size + 1)
    canvas.paste(Image.fromarray(rgb).resize(tuple(size)), tuple(corner))
    return np.asarray(canvas)


def screenshot(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A post in a phone's feed."""
    ground, ink = (((255, 255, 255), (0, 0, 0)), ((16, 16, 20), (230, 230, 230)))[rng.integers(2)]
    canvas = Image.new("RGB", (440, 900), ground)
    ImageDraw.Draw(canvas).rectangle((0, 0, 440, 70), random_colour(rng))
    for line in range(35, 900, 34):
        write_words(canvas, (rng.uniform(150, 290), line), 22, ink, rng)
    post = ImageOps.contain(Image.fromarray(rgb), (int(rng.integers(340, 441)), 520))
    canvas.paste(post, ((440 - post.width) // 2, int(rng.integers(110, 340))))
    return np.asarray(canvas)


def collage(rgb: np.ndarray, rng: np.random.Generator, others: list[np.ndarray] | None = None) -> np.ndarray:
    """One of four tiles, each cut to one shape."""
    tiles = [rgb, *(others or [_scenery(rng) for _ in range(3)])]
    shapes, gap = ((330, 330), (380, 285), (400, 266)), int(rng.choice([0, 8]))
    width, height = shapes[rng.integers(3)][:: 1 if rgb.shape[1] >= rgb.shape[0] else -1]
    canvas = Image.new("RGB", (2 * width + gap, 2 * height + gap), "white")
    for tile, place in zip(tiles, rng.permutation(4), strict=True):
        corner = int(place % 2 * (width + gap)), int(place // 2 * (height + gap))
        canvas.paste(ImageOps.fit(Image.fromarray(tile), (width, height)), corner)
    return np.asarray(canvas)


def tilt(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    angle, expand = rng.uniform(10, 45) * rng.choice([-1, 1]), rng.random() < 0.5
    turned = Image.fromarray(rgb).rotate(angle, Image.Resampling.BILINEAR, expand, fillcolor=random_colour(rng))
    return np.asarray(turned)


def perspective(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Each corner moves inward by up to a fifth of the picture."""
    size, corners = rgb.shape[1::-1], np.array([[0, 0], [1, 0], [1, 1], [0, 1]])
    moved = np.abs(corners - rng.uniform(0, 0.2, (4, 2)))
    warp = cv2.getPerspectiveTransform((corners * size).astype(np.float32), (moved * size).astype(np.float32))
    return cv2.warpPerspective(rgb, warp, size, borderValue=random_colour(rng))


def stickers(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Shapes and words over a third of the picture."""
    layer, size = Image.new("RGBA", rgb.shape[1::-1]), np.array(rgb.shape[1::-1])
    while np.mean(np.asarray(layer)[::4, ::4, 3] > 0) < 0.31:
        centre, reach = rng.uniform(0.1, 0.9, 2) * size, rng.uniform(0.08, 0.2, 2) * size
        draw = ImageDraw.Draw(layer)
        (draw.ellipse, draw.rectangle)[rng.integers(2)]((*centre - reach, *centre + reach), random_colour(rng))
        if rng.random() < 0.4:
            write_words(layer, tuple(centre), 0.07 * size[1], random_colour(rng), rng, 1)
    return np.asarray(Image.alpha_composite(Image.fromarray(rgb).convert("RGBA"), layer).convert("RGB"))


PARTIAL_EDITS: dict[str, Edit] = {
    "close_crop": close_crop,
    "inset": inset,
    "screenshot": screenshot,
    "collage": collage,
    "tilt": tilt,
    "perspective": perspective,
    "stickers": stickers,
}


def _scenery(rng: np.random.Generator) -> np.ndarray:
    """Clouds with detail at every scale, which compete for keypoints as a photo does."""
    layers = (cv2.resize(rng.normal(0, 22, (side, side, 3)), (256, 256)) for side in (4, 8, 16, 32, 64))
    return np.clip(128 + np.sum(list(layers), axis=0), 0, 255).astype(np.uint8)
