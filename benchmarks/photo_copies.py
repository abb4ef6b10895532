"""Copies that `dedup` should drop, and distinct pictures that it must keep, as the bytes of files."""

import io

import cv2
import numpy as np
import pillow_heif
from PIL import Image, ImageDraw, ImageEnhance, ImageFont

pillow_heif.register_heif_opener()


def saved(image, format="PNG", **settings):
    file = io.BytesIO()
    image.save(file, format, **settings)
    return file.getvalue()


def scaled(image, scale, method=Image.Resampling.LANCZOS):
    return image.resize((round(image.width * scale), round(image.height * scale)), method)


def opencv_scaled(image, scale, method):
    return Image.fromarray(cv2.resize(np.asarray(image), None, fx=scale, fy=scale, interpolation=method))


def jpeg(image, quality):
    return saved(image, "JPEG", quality=quality)


def reopened(data):
    return Image.open(io.BytesIO(data)).convert("RGB")


COPIES = {
    "jpeg 90": lambda image: jpeg(image, 90),
    "jpeg 70": lambda image: saved(image, "JPEG", quality=70, progressive=True),
    "jpeg 50": lambda image: jpeg(image, 50),
    "jpeg 30": lambda image: jpeg(image, 30),
    "png": saved,
    "webp": lambda image: saved(image, "WEBP", quality=75, method=2),
    "avif": lambda image: saved(image, "AVIF", quality=60, speed=10, max_threads=1),
    "heic": lambda image: saved(image, "HEIF", quality=50, enc_params={"preset": "ultrafast"}),
    "gif": lambda image: saved(image, "GIF"),
    "0.8 bicubic, jpeg 85": lambda image: jpeg(scaled(image, 0.8, Image.Resampling.BICUBIC), 85),
    "0.5 lanczos, jpeg 75": lambda image: jpeg(scaled(image, 0.5), 75),
    "0.5 bilinear, png": lambda image: saved(scaled(image, 0.5, Image.Resampling.BILINEAR)),
    "0.6 lanczos, webp": lambda image: saved(scaled(image, 0.6), "WEBP", method=2),
    "0.25 area, jpeg 80": lambda image: jpeg(opencv_scaled(image, 0.25, cv2.INTER_AREA), 80),
    "0.4 unsmoothed, jpeg 95": lambda image: jpeg(opencv_scaled(image, 0.4, cv2.INTER_LINEAR), 95),
    "0.5 nearest, png": lambda image: saved(scaled(image, 0.5, Image.Resampling.NEAREST)),
    "1.5 bicubic, jpeg 85": lambda image: jpeg(scaled(image, 1.5, Image.Resampling.BICUBIC), 85),
    "jpeg 75, 0.7, jpeg 85": lambda image: jpeg(scaled(reopened(jpeg(image, 75)), 0.7), 85),
}


def stamped(image, words, size=14, ink="white"):
    image = image.copy()
    corner, font = (image.width // 3, image.height * 2 // 3), ImageFont.load_default(size)
    ImageDraw.Draw(image).text(corner, words, ink, font, stroke_width=1, stroke_fill="black")
    return image


def patched(image, rng, side=12):
    """A small object appears."""
    pixels = np.array(image)
    top, left = rng.integers(0, np.subtract(pixels.shape[:2], side))
    patch = pixels[top : top + side, left : left + side]
    patch[:] = np.clip(patch.astype(int) + (40 if patch.mean() < 128 else -40), 0, 255)
    return Image.fromarray(pixels)


def recoloured(image, rng):
    """A tenth of the width changes colour and keeps its brightness."""
    pixels = cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2YCrCb).astype(int)
    side = image.width // 10
    top, left = rng.integers(0, np.subtract(pixels.shape[:2], side))
    pixels[top : top + side, left : left + side, 1:] += rng.choice([-20, 20], 2)
    return Image.fromarray(cv2.cvtColor(pixels.clip(0, 255).astype(np.uint8), cv2.COLOR_YCrCb2RGB))


PHOTO_CHANGES = {
    "timestamp": lambda image, rng: (stamped(image, "12:45:08"), stamped(image, "12:45:09")),
    "small object": lambda image, rng: (image, patched(image, rng)),
    "recoloured part": lambda image, rng: (image, recoloured(image, rng)),
    "grey": lambda image, rng: (image, image.convert("L").convert("RGB")),
    "brighter": lambda image, rng: (image, ImageEnhance.Brightness(image).enhance(1.1)),
    "panned": lambda image, rng: tuple(image.crop((x, 0, image.width - 2 + x, image.height)) for x in (0, 2)),
    "mirrored": lambda image, rng: (image, image.transpose(Image.Transpose.FLIP_LEFT_RIGHT)),
}


def page(total, size=(850, 1100), print_size=14, ink=(0, 0, 0), ground=(255, 255, 255), rows=20):
    image = Image.new("RGB", size, ground)
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(print_size)
    draw.rectangle((0, 0, size[0], size[1] // 12), (30, 60, 120))
    draw.text((40, 10), "INVOICE", "white", ImageFont.load_default(size[1] // 20))
    for row in range(rows + 1):
        words = f"Item {row + 1}   bracket, steel   {row * 37 % 90 + 5}.50" if row < rows else f"Total   {total}"
        top = size[1] // 8 + row * print_size * 2
        draw.text((40, top), words, ink, font)
        draw.line((40, top + print_size * 1.5, size[0] - 40, top + print_size * 1.5), (190, 190, 190))
    return image


def photographed(image):
    """Under uneven light, a little turned, out of focus and grainy."""
    pixels = np.asarray(image.rotate(1.5, Image.Resampling.BICUBIC, fillcolor=(90, 70, 50)), np.float32)
    light = np.linspace(0.5, 0.95, image.width, dtype=np.float32)[:, None]
    grain = np.random.default_rng(0).standard_normal((image.height, image.width, 1), np.float32) * 3
    return Image.fromarray((cv2.GaussianBlur(pixels, (0, 0), 0.7) * light + grain).clip(0, 255).astype(np.uint8))


def beside(image, photo):
    """A web page that is mostly a photo."""
    image = image.copy()
    image.paste(photo.resize((image.width * 2 // 3, image.height)), (image.width // 3, 0))
    return image


def drawing(bend):
    image = Image.new("RGB", (600, 400), "white")
    ImageDraw.Draw(image).line([(50, 350), (150, 80), (300, 300), (320, 290 + bend), (340, 300), (550, 50)], "black")
    return image


DIGITS = [("1,238.00", "1,288.00"), ("455.10", "456.10"), ("90.00", "98.00"), ("1.250", "1,250")]
PAGES = {
    "invoice": lambda total, photo: page(total),
    "small print": lambda total, photo: page(total, print_size=10),
    "grey print": lambda total, photo: page(total, ink=(150, 150, 150)),
    "dark screenshot": lambda total, photo: page(total, (1280, 720), 13, (200, 200, 200), (30, 30, 34)),
    "large scan": lambda total, photo: page(total, (2480, 3508), 28),
    "photographed": lambda total, photo: photographed(page(total, print_size=16)),
    "beside a photo": lambda total, photo: beside(page(total, (1280, 720), rows=4), photo),
}
# How the two files of a distinct pair are saved.
SAVINGS = {
    "png": (saved, saved),
    "jpeg 90": (COPIES["jpeg 90"], COPIES["jpeg 90"]),
    "jpeg 50": (COPIES["jpeg 50"], COPIES["jpeg 50"]),
    "png, jpeg 70": (saved, COPIES["jpeg 70"]),
    "jpeg 90, webp": (COPIES["jpeg 90"], COPIES["webp"]),
    "one halved": (COPIES["jpeg 90"], COPIES["0.5 lanczos, jpeg 75"]),
    "one quartered": (saved, COPIES["0.25 area, jpeg 80"]),
}
