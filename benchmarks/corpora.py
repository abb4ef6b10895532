"""Large corpora made from a folder of photos. Each is built once, and reused while it is there."""

from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import cv2
import numpy as np

PER_FOLDER = 1000
SIDE = 96
COPY_EVERY = 20


def jpegs_in(*folders):
    return sorted(path for folder in folders for path in Path(folder).rglob("*.jpg"))


def repeated(photos, count, folder):
    """The photos over and over, with different bytes after each one's end, so that every file must be decoded."""
    if not folder.exists():
        contents = [path.read_bytes() for path in photos]
        for number in range(count):
            file = folder / f"{number // PER_FOLDER:04}/{number}.jpg"
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(contents[number % len(contents)] + str(number).encode())
    return folder


def web_photos(photos, folder):
    """500 photos as they are, a smaller copy of every tenth, and 450 pictures that are each cut from two others."""
    folder.mkdir()
    pictures = [cv2.imread(str(path)) for path in photos[:500]]
    for number, picture in enumerate(pictures):
        (folder / f"{number}.jpg").write_bytes(photos[number].read_bytes())
        if number < 50:
            name, other = "copy", cv2.resize(picture, None, fx=0.9, fy=0.9, interpolation=cv2.INTER_AREA)
        else:
            first, second = (cv2.resize(pictures[(step * number + 3) % 500], (960, 640)) for step in (7, 11))
            name, other = "blend", cv2.addWeighted(first[:320, :480], 0.5, second[320:, 480:], 0.5, 0)
        cv2.imwrite(str(folder / f"{number}-{name}.jpg"), other, [cv2.IMWRITE_JPEG_QUALITY, 90])
    return folder


def collages(photos, first, count, folder):
    """Small distinct pictures, each a blend of patches of three photos. Every twentieth is a copy of the one before."""
    missing = [
        n for n in range(first // PER_FOLDER, (first + count) // PER_FOLDER) if not (folder / f"{n:04}").exists()
    ]
    # OpenCV's threads do not survive a fork.
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        list(pool.map(partial(_write_collages, photos, folder), [missing[0::2], missing[1::2]]))
    return folder


def _write_collages(photos, root, numbers):
    cv2.setNumThreads(1)
    pictures = [cv2.imread(str(path)) for path in photos] if numbers else []
    pictures = [picture for picture in pictures if min(picture.shape[:2]) >= SIDE]
    for number in numbers:
        random, folder = np.random.default_rng(number), root / f"{number:04}"
        folder.mkdir(parents=True)
        for index, draws in enumerate(random.random((PER_FOLDER, 3, 3))):
            is_copy = index % COPY_EVERY == COPY_EVERY - 1
            if not is_copy:
                a, b, c = (_patch(pictures, *draw) for draw in draws)
                picture = cv2.addWeighted(cv2.addWeighted(a, 0.5, b, 0.5, 0), 0.9, c, 0.45, -40)
            (folder / f"{index}.jpg").write_bytes(
                cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, 75 if is_copy else 92])[1]
            )


def _patch(pictures, which, down, across):
    picture = pictures[int(which * len(pictures))]
    top, left = int(down * (picture.shape[0] - SIDE)), int(across * (picture.shape[1] - SIDE))
    return picture[top : top + SIDE, left : left + SIDE]
