import shutil

import numpy as np
import pytest
from PIL import ImageDraw

from corpus import drift, photo, texture
from mediaprint import dedup, match
from mediaprint.review.server import start_review
from video_files import written

ODD_NAME = '<img src=x onerror="document.title=1"> & {{ 7 * 7 }}.png'


@pytest.fixture(scope="session")
def reviewed(spark, tmp_path_factory):
    """A library with a backup folder, edits and videos that no browser plays, and its lake."""
    folder = tmp_path_factory.mktemp("review")
    for name in ("photos/2020", "backup/2020", "edits", "uploads"):
        (folder / name).mkdir(parents=True)
    for seed, name in enumerate(("one.png", "two.png", ODD_NAME)):
        texture(seed, 64).save(folder / "photos/2020" / name)
        shutil.copy(folder / "photos/2020" / name, folder / "backup/2020" / f"copy of {name}")
    (coffee := photo("coffee")).save(folder / "photos/coffee.png", compress_level=1)
    coffee.resize((450, 300)).save(folder / "edits/small.jpg", quality=90)
    coffee.crop((60, 40, 570, 380)).save(folder / "uploads/cropped.jpg", quality=90)
    ImageDraw.Draw(coffee).rectangle((480, 40, 540, 80), fill="blue")
    coffee.save(folder / "edits/stamped.jpg", quality=90)
    frames = drift(1, 14)
    (folder / "photos/film.avi").write_bytes(written(frames, "avi", "mpeg4", 8, bit_rate=400_000))
    (folder / "uploads/excerpt.mkv").write_bytes(written(list(np.array(frames[40:96])), "matroska", "ffv1", 8))
    dedup(spark, [folder / name for name in ("photos", "backup", "edits")], folder / "lake")
    match(spark, folder / "uploads", folder / "lake")
    return folder


@pytest.fixture
def lake(reviewed, tmp_path):
    return shutil.copytree(reviewed / "lake", tmp_path / "lake [1]")


@pytest.fixture
def server(lake):
    with start_review(lake) as running:
        yield running
