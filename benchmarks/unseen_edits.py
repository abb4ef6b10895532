"""The everyday edits a second time, made in other ways and often harsher. No model is trained on these."""

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps


def colour(rng):
    return tuple(rng.integers(0, 256, 3).tolist())


def jpeg(image, rng):
    file = cv2.imencode(".jpg", np.asarray(image)[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(8, 16))])[1]
    return Image.fromarray(cv2.imdecode(file, cv2.IMREAD_COLOR_RGB))


def shrink(image, rng):
    """Without smoothing, so that fine detail aliases."""
    method = (cv2.INTER_LINEAR, cv2.INTER_CUBIC, cv2.INTER_NEAREST)[rng.integers(3)]
    return Image.fromarray(cv2.resize(np.asarray(image), None, fx=0.25, fy=0.25, interpolation=method))


def stretch(image, rng):
    return image.resize([(300, 300), (640, 360), (270, 480)][rng.integers(3)])


def blur(image, rng):
    filters = (ImageFilter.GaussianBlur(rng.uniform(2, 4)), ImageFilter.BoxBlur(4), ImageFilter.MedianFilter(5))
    return image.filter(filters[rng.integers(3)])


def noise(image, rng):
    pixels = np.asarray(image) + rng.normal(0, rng.uniform(10, 25), (image.height, image.width, 1))
    if rng.random() < 0.3:
        specks = rng.random(pixels.shape[:2])
        pixels[specks < 0.01], pixels[specks > 0.99] = 0, 255
    return Image.fromarray(pixels.clip(0, 255).astype(np.uint8))


def tone(image, rng):
    gamma = rng.choice([0.5, 0.7, 1.5, 2.0])
    image = image.point(lambda level: round(255 * (level / 255) ** gamma))
    image = ImageEnhance.Contrast(image).enhance(rng.uniform(0.5, 1.6))
    return ImageEnhance.Brightness(image).enhance(rng.uniform(0.8, 1.25))


def grey(image, rng):
    return Image.fromarray(np.asarray(image).mean(axis=2).astype(np.uint8)).convert("RGB")


def text(image, rng):
    """A meme's two lines, or one large line across the middle."""
    pixels = np.array(image)
    lines = [(0.17, "WHEN THE BUILD"), (0.93, "FINALLY PASSES")] if rng.random() < 0.5 else [(0.55, "Copyright 2019")]
    for height, words in lines:
        corner, scale = (image.width // 14, int(height * image.height)), image.width / 330
        cv2.putText(pixels, words, corner, cv2.FONT_HERSHEY_DUPLEX, scale, (0, 0, 0), 6, cv2.LINE_AA)
        cv2.putText(pixels, words, corner, cv2.FONT_HERSHEY_DUPLEX, scale, (255, 255, 255), 2, cv2.LINE_AA)
    return Image.fromarray(pixels)


def logo(image, rng):
    side = int(min(image.size) * rng.uniform(0.25, 0.4))
    badge = Image.fromarray(rng.integers(0, 256, (4, 4, 3), np.uint8)).resize((side, side), Image.Resampling.NEAREST)
    image = image.copy()
    image.paste(badge, tuple(rng.integers(0, np.subtract(image.size, side)).tolist()))
    return image


def border(image, rng):
    if rng.random() < 0.3:
        return ImageOps.pad(image, (500, 500), color=colour(rng))
    return ImageOps.expand(image, tuple((rng.uniform(0.02, 0.25, 4) * min(image.size)).astype(int)), colour(rng))


def caption(image, rng):
    """A bar below the picture or over its foot, with text that may run off the edge."""
    bar = int(image.height * rng.uniform(0.12, 0.3))
    image = ImageOps.expand(image, (0, 0, 0, bar if rng.random() < 0.6 else 0))
    draw = ImageDraw.Draw(image)
    draw.rectangle((0, image.height - bar, image.width, image.height), ("white", "black", "navy")[rng.integers(3)])
    words, font = "Nobody expected this\nto happen on a Tuesday", ImageFont.load_default(bar * 0.36)
    draw.text((6, image.height - bar + 2), words, (200, 60, 40), font)
    return image


def cropped(image, rng, least, most, split):
    across, down = rng.uniform(least, most, 2) * image.size
    left, top = across * split[0], down * split[1]
    return image.crop((left, top, image.width - across + left, image.height - down + top))


def crop(image, rng):
    return cropped(image, rng, 0.07, 0.1, rng.integers(0, 2, 2))


def deep_crop(image, rng):
    """Mostly from one side."""
    return cropped(image, rng, 0.1, 0.25, rng.beta(0.5, 0.5, 2))


def rotate(image, rng):
    angle = rng.uniform(4, 6) * rng.choice([-1, 1])
    if rng.random() < 0.5:
        return image.rotate(angle, Image.Resampling.BICUBIC, expand=True)
    turn = cv2.getRotationMatrix2D((image.width / 2, image.height / 2), angle, 1)
    return Image.fromarray(cv2.warpAffine(np.asarray(image), turn, image.size, borderMode=cv2.BORDER_REFLECT))


def mirror(image, rng):
    return ImageOps.mirror(image)


def quarter_turn(image, rng):
    return image.rotate(90 * int(rng.integers(1, 4)), expand=True)


def several(image, rng):
    """Any three, in any order."""
    for edit in rng.choice([crop, rotate, border, mirror, text, logo, tone, noise, stretch, jpeg], 3, replace=False):
        image = edit(image, rng)
    return image


def on_arrays(edit):
    return lambda rgb, rng: np.asarray(edit(Image.fromarray(rgb), rng))


UNSEEN_EDITS = {
    edit.__name__: on_arrays(edit)
    for edit in (jpeg, shrink, stretch, blur, noise, tone, grey, text, logo, border, caption)
    + (crop, deep_crop, rotate, mirror, quarter_turn, several)
}
