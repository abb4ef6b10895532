"""The everyday edits of a picture, for training and for measuring. Each takes and returns uint8 RGB."""

import io
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

Edit = Callable[[np.ndarray, np.random.Generator], np.ndarray]

_WORDS = ("breaking", "Summer", "SALE", "photo", "2024", "when you", "archive", "Sample", "LIVE", "look at", "this")


def jpeg(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return compressed(rgb, int(rng.integers(8, 31)))


def shrink(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _scaled(rgb, 0.25, 0.25, rng)


def stretch(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    across, down = rng.permutation([rng.uniform(0.6, 0.9), rng.uniform(1.0, 1.3)])
    return _scaled(rgb, across, down, rng)


def blur(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return cv2.GaussianBlur(rgb, (0, 0), rng.uniform(0.002, 0.007) * max(rgb.shape[:2]))


def noise(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return with_noise(rgb, rng.uniform(5, 25), rng)


def tone(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Gamma and contrast."""
    curve = np.linspace(0, 1, 256) ** np.exp(rng.uniform(-0.6, 0.6))
    return cv2.LUT(rgb, clipped(255 * (0.5 + (curve - 0.5) * rng.uniform(0.6, 1.4))))


def grey(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return cv2.cvtColor(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB)


def text(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    image = Image.fromarray(rgb)
    for _ in range(rng.integers(1, 3)):
        centre = (rng.uniform(0.3, 0.7) * image.width, rng.uniform(0.08, 0.92) * image.height)
        write_words(
            image, centre, rng.uniform(0.06, 0.14) * image.height, random_colour(rng), rng, int(rng.integers(0, 3))
        )
    return np.asarray(image)


def logo(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    image = Image.fromarray(rgb)
    width, height = rng.uniform(0.15, 0.3, 2) * image.size
    left, top = rng.uniform(0, image.width - width), rng.uniform(0, image.height - height)
    draw = ImageDraw.Draw(image, "RGBA")
    shape = draw.ellipse if rng.random() < 0.5 else draw.rectangle
    shape((left, top, left + width, top + height), (*random_colour(rng), int(rng.integers(160, 256))))
    font = ImageFont.load_default(max(4, min(width, height) / 2))
    draw.text((left + width / 2, top + height / 2), "TV", random_colour(rng), font, "mm")
    return np.asarray(image)


def border(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    sides = ((1, 1), (1, 1), (1, 0), (0, 1))[rng.integers(4)]
    down, across = (rng.uniform(0.03, 0.2, 2) * rgb.shape[:2] * sides).astype(int)
    return cv2.copyMakeBorder(rgb, down, down, across, across, cv2.BORDER_CONSTANT, value=random_colour(rng))


def caption(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A bar of text, added above or below."""
    bar = Image.new("RGB", (rgb.shape[1], max(1, int(rng.uniform(0.1, 0.25) * len(rgb)))), ground := random_colour(rng))
    ink = (0, 0, 0) if sum(ground) > 380 else (255, 255, 255)
    write_words(bar, (bar.width / 2, bar.height / 2), rng.uniform(0.3, 0.6) * bar.height, ink, rng)
    return np.vstack([np.asarray(bar), rgb][:: rng.choice([-1, 1])])


def crop(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _cropped(rgb, rng.uniform(0.02, 0.1, 2), rng)


def deep_crop(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return _cropped(rgb, rng.uniform(0.1, 0.25, 2), rng)


def rotate(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    angle, expand = rng.uniform(1, 6) * rng.choice([-1, 1]), rng.random() < 0.3
    return np.asarray(
        Image.fromarray(rgb).rotate(angle, Image.Resampling.BILINEAR, expand, fillcolor=random_colour(rng))
    )


def mirror(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return cv2.flip(rgb, 1)


def quarter_turn(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return np.ascontiguousarray(np.rot90(rgb, int(rng.integers(1, 4))))


def several(rgb: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A change of frame, an overlay or a change of tone, and a loss of quality."""
    for choices in ((crop, border, caption, rotate, stretch), (text, logo, tone, grey), (jpeg, shrink, blur, noise)):
        rgb = choices[rng.integers(len(choices))](rgb, rng)
    return rgb


# Mirrors and turns need no training: they only reorder a code's bits.
TRAINING_EDITS: dict[str, Edit] = {
    edit.__name__: edit
    for edit in (jpeg, shrink, stretch, blur, noise, tone, grey, text, logo, border, caption, crop, deep_crop, rotate)
} | {"several": several}
EVERYDAY_EDITS: dict[str, Edit] = TRAINING_EDITS | {"mirror": mirror, "quarter_turn": quarter_turn}


def compressed(rgb: np.ndarray, quality: int) -> np.ndarray:
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, "JPEG", quality=quality)
    return np.asarray(Image.open(file))


def with_noise(rgb: np.ndarray, sigma: float | np.ndarray, rng: np.random.Generator) -> np.ndarray:
    return clipped(rgb + rng.standard_normal(rgb.shape, np.float32) * np.asarray(sigma, np.float32))


def _scaled(rgb: np.ndarray, across: float, down: float, rng: np.random.Generator) -> np.ndarray:
    size = max(1, round(rgb.shape[1] * across)), max(1, round(rgb.shape[0] * down))
    filters = (Image.Resampling.BOX, Image.Resampling.BILINEAR, Image.Resampling.BICUBIC, Image.Resampling.LANCZOS)
    return np.asarray(Image.fromarray(rgb).resize(size, filters[rng.integers(len(filters))]))


def _cropped(rgb: np.ndarray, shares: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Remove those shares of the height and width, split at random between the two sides."""
    removed = shares * rgb.shape[:2]
    top, left = (removed * rng.random(2)).astype(int)
    height, width = rgb.shape[:2] - removed.astype(int)
    return np.ascontiguousarray(rgb[top : top + height, left : left + width])


def write_words(
    image: Image.Image,
    centre: tuple[float, float],
    size: float,
    ink: tuple[int, ...],
    rng: np.random.Generator,
    outline: int = 0,
) -> None:
    words, font = " ".join(rng.choice(_WORDS, rng.integers(2, 5))), ImageFont.load_default(max(4, size))
    ImageDraw.Draw(image).text(centre, words, ink, font, "mm", stroke_width=outline, stroke_fill="black")


def random_colour(rng: np.random.Generator) -> tuple[int, ...]:
    """Black, white or any colour, equally often."""
    return ((0, 0, 0), (255, 255, 255), tuple(rng.integers(0, 256, 3).tolist()))[rng.integers(3)]


def clipped(values: np.ndarray) -> np.ndarray:
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)
