"""Things that distinct pictures share: frames, backdrops, bars, logos and app chrome.

Each takes a picture, a seed for the template's own look, and a photo that it may use as a backdrop.
"""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

WORDS = [
    "the",
    "of",
    "market",
    "storm",
    "election",
    "today",
    "new",
    "city",
    "report",
    "people",
    "live",
    "world",
    "sport",
    "after",
    "million",
    "says",
    "first",
]


def colour(rng):
    return tuple(rng.integers(0, 256, 3).tolist())


def words(rng, count):
    return " ".join(rng.choice(WORDS, count))


def write(draw, place, text, size, ink, **options):
    draw.text(place, text, ink, ImageFont.load_default(max(5, size)), **options)


def placed(canvas, picture, box):
    box = [round(edge) for edge in box]
    canvas.paste(ImageOps.fit(picture, (box[2] - box[0], box[3] - box[1])), box[:2])
    return canvas


def window(rng, size, least, most):
    width, height = np.sqrt(rng.uniform(least, most)) * np.array(size)
    left, top = rng.uniform(0.3, 0.7, 2) * (size[0] - width, size[1] - height)
    return left, top, left + width, top + height


def dimmed_frame(picture, rng, backdrop):
    canvas = Image.new("RGB", (480, 360), ("white", "black", "grey")[rng.integers(3)])
    draw = ImageDraw.Draw(canvas)
    for inset in rng.integers(4, 45, rng.integers(1, 4)).tolist():
        draw.rectangle((inset, inset, 480 - inset, 360 - inset), outline=colour(rng), width=int(rng.integers(3, 14)))
    return placed(canvas, ImageEnhance.Brightness(picture).enhance(0.5), window(rng, canvas.size, 0.25, 0.6))


def ornate_frame(picture, rng, backdrop):
    canvas = Image.new("RGB", (480, 400), colour(rng))
    draw = ImageDraw.Draw(canvas)
    for x, y, radius in rng.uniform((0, 0, 5), (480, 400, 22), (500, 3)):
        draw.ellipse((x - radius, y - radius, x + radius, y + radius), colour(rng), "black")
    return placed(canvas, picture, window(rng, canvas.size, 0.25, 0.65))


def photo_backdrop(picture, rng, backdrop):
    return placed(backdrop.copy(), picture, window(rng, backdrop.size, 0.18, 0.55))


def tilted_print(picture, rng, backdrop):
    card = placed(Image.new("RGBA", (290, 300), "white"), picture, (15, 15, 275, 240))
    write(ImageDraw.Draw(card), (30, 252), words(rng, 3), 26, "navy")
    card = card.rotate(rng.uniform(-15, 15), Image.Resampling.BICUBIC, expand=True)
    canvas = backdrop.resize((480, 420)) if rng.random() < 0.5 else Image.new("RGB", (480, 420), colour(rng))
    canvas.paste(card, (60, 25), card)
    return canvas


def caption_bars(picture, rng, backdrop):
    ground, ink = (("white", "black"), ("black", "white"))[rng.integers(2)]
    canvas = Image.new("RGB", (480, 520), ground)
    top, size = rng.uniform(100, 200), rng.uniform(24, 44)
    for line in np.arange(8, 500, 1.2 * size):
        write(ImageDraw.Draw(canvas), (12, line), words(rng, 7).upper(), size, ink)
    return placed(canvas, picture, (0, top, 480, top + rng.uniform(210, 320)))


def feed(picture, rng, backdrop):
    ground, ink = (("white", "black"), ((20, 22, 28), "white"))[rng.integers(2)]
    canvas = Image.new("RGB", (420, 820), ground)
    draw = ImageDraw.Draw(canvas)
    draw.rectangle((0, 0, 420, 64), colour(rng))
    write(draw, (16, 16), words(rng, 2).title(), 30, "white")
    placed(canvas, backdrop, (14, 80, 70, 136))
    for line in range(84, 740, 26):
        write(draw, (84 if line < 140 else 14, line), words(rng, rng.integers(3, 9)), 18, ink)
    for left in range(25, 400, 82):
        draw.regular_polygon((left + 20, 785, 20), int(rng.integers(3, 8)), fill=colour(rng))
    top = rng.uniform(170, 260)
    return placed(canvas, picture, (10, top, 410, top + rng.uniform(230, 400)))


def ticker(picture, rng, backdrop):
    canvas = ImageOps.fit(picture, (560, 315))
    draw = ImageDraw.Draw(canvas)
    draw.rectangle((0, 215, 560, 275), colour(rng))
    draw.rectangle((0, 275, 560, 315), "white")
    write(draw, (14, 222), words(rng, 5).upper(), 40, "white", stroke_width=1)
    write(draw, (6, 282), words(rng, 12), 22, "black")
    return placed(canvas, backdrop, (450, 12, 545, 85))


def logo(picture, rng, backdrop):
    canvas, side = ImageOps.fit(picture, (480, 340)), int(rng.uniform(90, 170))
    badge = placed(Image.new("RGB", (side, side)), backdrop if rng.random() < 0.5 else _shapes(rng), (0, 0, side, side))
    write(ImageDraw.Draw(badge), (6, side / 3), words(rng, 1).upper(), side / 3, "white", stroke_width=1)
    canvas.paste(badge, tuple(rng.integers(0, np.subtract(canvas.size, side)).tolist()))
    return canvas


def watermark(picture, rng, backdrop):
    """Tiled over a washed-out picture, as stock agencies do."""
    canvas = ImageEnhance.Contrast(ImageOps.fit(picture, (480, 340))).enhance(rng.uniform(0.4, 1))
    marks, text, size = Image.new("L", (700, 700)), words(rng, 2), rng.uniform(28, 50)
    for row, top in enumerate(np.arange(0, 700, 2.2 * size)):
        write(ImageDraw.Draw(marks), (-60 * (row % 3), top), f"{text}    " * 6, size, 190, stroke_width=1)
    canvas.paste("white", mask=marks.rotate(rng.choice([0, 30])).crop((110, 180, 590, 520)))
    return canvas


def cut_out(picture, rng, backdrop):
    """A product or a sitter before a studio's backdrop."""
    mask = np.zeros((360, 480), np.uint8)
    for x, y, radius in rng.uniform((170, 130, 50), (310, 270, 100), (5, 3)).astype(int).tolist():
        cv2.circle(mask, (x, y), radius, 255, -1)
    mask = Image.fromarray(mask).filter(ImageFilter.GaussianBlur(2))
    return Image.composite(ImageOps.fit(picture, (480, 360)), backdrop.resize((480, 360)), mask)


def page(picture, rng, backdrop):
    """One letterhead and table, with other words in it."""
    canvas, own = Image.new("RGB", (600, 800), "white"), np.random.default_rng(np.asarray(picture).sum())
    draw = ImageDraw.Draw(placed(canvas, _shapes(rng), (40, 30, 150, 140)))
    write(draw, (175, 50), words(rng, 3).title(), 42, colour(rng))
    for top in range(190, 700, 42):
        draw.rectangle((40, top, 560, top + 42), outline="black")
        write(draw, (50, top + 10), words(rng, 2), 19, "black")
        write(draw, (240, top + 10), words(own, own.integers(1, 6)), 19, "black")
    write(draw, (40, 745), words(rng, 10), 16, "grey")
    return canvas


def _shapes(rng):
    image = Image.new("RGB", (120, 120), colour(rng))
    for x, y, radius in rng.uniform((15, 15, 10), (105, 105, 35), (7, 3)):
        ImageDraw.Draw(image).regular_polygon((x, y, radius), int(rng.integers(3, 9)), x, colour(rng))
    return image


TEMPLATES = {
    template.__name__: template
    for template in (dimmed_frame, ornate_frame, photo_backdrop, tilted_print, caption_bars, feed, ticker, logo)
    + (watermark, cut_out, page)
}


def in_template(name, seed, picture, backdrop):
    return TEMPLATES[name](picture, np.random.default_rng(seed), backdrop)
