"""A small corpus with known copies, and what a right plan says of it."""

import re
import shutil
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps
from skimage import data

from mediaprint.media.video_clips import Clip, encode_clip

# Each dropped file with its keeper and their relation.
DROPPED = {
    "astronaut-again.png": ("astronaut.png", "identical"),
    "astronaut-small.jpg": ("astronaut.png", "same"),
    "coffee-web.webp": ("coffee.png", "same"),
    "film-again.mp4": ("film.mp4", "identical"),
}
GROUPS = [
    ["astronaut-again.png", "astronaut-mirrored.jpg", "astronaut-small.jpg", "astronaut.png"],
    ["coffee-web.webp", "coffee.png"],
    ["film-again.mp4", "film.mp4"],
]


def photo(name):
    return Image.fromarray(getattr(data, name)()).convert("RGB")


def texture(seed, size=160):
    """A picture unlike that of any other seed."""
    coarse = np.random.default_rng(seed).integers(0, 256, (12, 12, 3), np.uint8)
    return Image.fromarray(coarse).resize((size, size), Image.Resampling.BICUBIC)


def drift(seed, seconds, rate=8):
    """Frames that travel over a scene which never repeats."""
    count = round(seconds * rate)
    coarse = np.random.default_rng(seed).integers(0, 256, (10, 14 + count // 4, 3), np.uint8)
    scene = cv2.resize(coarse, None, fx=12, fy=12, interpolation=cv2.INTER_CUBIC)
    return [np.ascontiguousarray(scene[:, 3 * index : 3 * index + 160]) for index in range(count)]


def write_video(frames, path, rate=8):
    path.write_bytes(encode_clip(Clip(frames, rate)))


def build_corpus(folder: Path) -> Path:
    (folder / "more").mkdir()
    for name in ("astronaut", "coffee", "chelsea"):
        photo(name).save(folder / f"{name}.png", compress_level=1)
    shutil.copy(folder / "astronaut.png", folder / "more/astronaut-again.png")
    photo("astronaut").resize((384, 384), Image.Resampling.LANCZOS).save(folder / "astronaut-small.jpg", quality=90)
    ImageOps.mirror(photo("astronaut")).save(folder / "more/astronaut-mirrored.jpg", quality=90)
    photo("coffee").save(folder / "more/coffee-web.webp", quality=90)
    write_video(drift(1, 10), folder / "film.mp4")
    shutil.copy(folder / "film.mp4", folder / "more/film-again.mp4")
    (folder / "broken.jpg").write_bytes((folder / "astronaut-small.jpg").read_bytes()[:100])
    return folder


def name_of(path):
    return re.split(r"/|(?<=\.tar)#|(?<=\.gz)#", path)[-1]


def assert_right_plan(rows):
    dropped = {name_of(row["path"]): (name_of(row["keeper_path"]), row["relation"]) for row in rows if not row["keep"]}
    assert dropped == DROPPED
    groups = defaultdict(list)
    for row in rows:
        groups[row["group_id"]].append(name_of(row["path"]))
    assert sorted(groups.pop(None)) == ["broken.jpg", "chelsea.png"]
    assert sorted(map(sorted, groups.values())) == GROUPS


def codes_in(lake, **storage_options):
    """Read with delta-rs, which shares no code with the writer."""
    from deltalake import DeltaTable

    table = DeltaTable(f"{lake}/fingerprints", storage_options=storage_options or None).to_pyarrow_table()
    return sorted(table.select(["media_id", "codes", "time_s"]).to_pylist(), key=lambda row: row["media_id"])
