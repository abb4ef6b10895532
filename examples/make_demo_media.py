"""Write a small library with planted copies, and some uploads to identify. The photos ship with scikit-image."""

import shutil
import sys
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw
from skimage import data

from mediaprint.media import edits, video_edits
from mediaprint.media.video_clips import Clip, encode_clip

PHOTOS = ("astronaut", "chelsea", "coffee", "rocket", "immunohistochemistry", "hubble_deep_field", "camera", "coins")


def main(folder: Path) -> None:
    rng = np.random.default_rng(0)
    photos = {name: Image.fromarray(getattr(data, name)()).convert("RGB") for name in PHOTOS}
    left, right, _ = data.stereo_motorcycle()
    photos |= {"motorcycle-left": Image.fromarray(left), "motorcycle-right": Image.fromarray(right)}
    originals, copies, uploads = (folder / name for name in ("library/originals", "library/copies", "uploads"))
    for place in (originals, copies, uploads):
        place.mkdir(parents=True)
    for name, photo in photos.items():
        photo.save(originals / f"{name}.png")
    for total in ("1,250.00", "1,260.00"):
        invoice(total).save(originals / f"invoice-{total[2:5]}.png")

    shutil.copy(originals / "rocket.png", copies / "rocket (1).png")
    photos["astronaut"].save(copies / "astronaut.jpg", quality=80)
    photos["chelsea"].save(copies / "chelsea.webp", quality=85)
    photos["coffee"].resize((360, 240), Image.Resampling.LANCZOS).save(copies / "coffee-small.jpg", quality=90)
    for place, name, edit in (
        (copies, "astronaut", edits.mirror),
        (copies, "chelsea", edits.crop),
        (uploads, "coffee", edits.caption),
        (uploads, "rocket", edits.border),
        (uploads, "camera", edits.quarter_turn),
    ):
        Image.fromarray(edit(np.array(photos[name]), rng)).save(place / f"{name}-{edit.__name__}.jpg", quality=85)
    (copies / "broken.jpg").write_bytes((copies / "astronaut.jpg").read_bytes()[:200])

    frames = [frame for rgb in (data.retina(), left, data.immunohistochemistry()) for frame in pan(rgb)]
    (originals / "film.mp4").write_bytes(encode_clip(Clip(frames, 12)))
    excerpt = video_edits.letterbox(Clip(frames[60:132], 12), rng)
    (uploads / "film-from-5s-letterboxed.mp4").write_bytes(encode_clip(excerpt))
    Image.fromarray(frames[120]).save(uploads / "film-at-10s.jpg", quality=85)


def invoice(total: str) -> Image.Image:
    page = Image.new("RGB", (600, 400), "white")
    lines = ["INVOICE", "", "Scanning of negatives", "Colour correction", "Archive storage", "", f"Total {total}"]
    ImageDraw.Draw(page).multiline_text((50, 40), "\n".join(lines), "black", font_size=32, spacing=12)
    return page


def pan(rgb: np.ndarray, count: int = 48) -> list[np.ndarray]:
    """A camera's drift across a photo."""
    scale = 800 / rgb.shape[1]
    large = cv2.resize(rgb, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    steps = np.linspace(0, 1, count)
    return [cv2.getRectSubPix(large, (384, 216), (250 + 300 * step, 200 + 120 * step**2)) for step in steps]


if __name__ == "__main__":
    main(Path(sys.argv[1]))
