"""What a default `mediaprint dedup` reclaims from a whole library, and what it loses.

python benchmarks/libraries.py BSDS --skip 200 --count 240

Each photo becomes one of twelve stories. Every file is labelled with the things that it holds. A thing is lost if no
file in a safe place holds it once the plan is carried out.
"""

import itertools
import tempfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np

from libraries_files import camera_exif, exposure, film, frames_of, keywords_xmp, panned
from photo_copies import jpeg, reopened, saved, scaled
from photo_runs import chosen_photos, photo_parser, result_rows

SHOT = {"full picture", "time and place"}


class File(NamedTuple):
    path: str
    data: bytes
    holds: set[str] = set()  # nothing, for a file that can go or that lies in an unsafe place
    is_spare: bool = False


def spare(path, data):
    return File(path, data, is_spare=True)


def shot(image, second=0, format="JPEG", quality=92, **settings):
    return saved(image, format, quality=quality, exif=camera_exif(second), **settings)


def backed_up(image, rng):
    data = shot(image)
    yield File("camera/DSC_#.JPG", data, SHOT)
    yield File("backup/camera/DSC_#.JPG", data, SHOT, is_spare=True)
    yield File("desk/DSC_# (1).JPG", data, SHOT, is_spare=True)


def shared(image, rng):
    yield File("camera/DSC_#.JPG", data := shot(image), SHOT)
    yield spare("messenger/IMG-#.jpg", jpeg(scaled(reopened(data), 0.7), 72))
    yield spare("web/#.webp", saved(scaled(reopened(data), 0.6), "WEBP"))


def exported(image, rng):
    yield File("phone/IMG_#.HEIC", data := shot(image, 0, "HEIF", 55, enc_params={"preset": "ultrafast"}), SHOT)
    yield spare("export/IMG_#.jpg", shot(reopened(data), quality=95))


def converted(image, rng):
    yield File("scans/#.jpg", data := jpeg(image, 80), {"full picture"})
    yield spare("print/#.jpg", jpeg(scaled(reopened(data), 1.5), 92))
    yield spare("edit/#.png", saved(reopened(data)))
    yield spare("mail/#.jpg", jpeg(reopened(data), 96))


def tagged(image, rng):
    yield File("camera/DSC_#.JPG", shot(image), SHOT, is_spare=True)
    yield File("album/DSC_#.JPG", shot(image, xmp=keywords_xmp("family")), SHOT | {"family"})
    yield File("contest/DSC_#.JPG", shot(image, xmp=keywords_xmp("entry")), SHOT | {"entry"})


def with_sidecar(image, rng):
    yield File("takeout/Photos from 2019/P#.jpg", data := jpeg(image, 85), {"full picture", "sidecar"})
    yield File("takeout/Photos from 2019/P#.jpg.supplemental-metadata.json", b'{"description": "at the lake"}')
    yield File("P#.jpg", data, {"full picture"}, is_spare=True)


def live(image, rng):
    still, moving = shot(image), film(panned(image), "mov")
    for folder in ("phone", "backup/phone"):
        yield File(f"{folder}/IMG_#.JPG", still, SHOT | {f"still in {folder}"}, is_spare=folder != "phone")
        yield File(f"{folder}/IMG_#.MOV", moving, {"film", f"film in {folder}"}, is_spare=folder != "phone")
    yield File("L#.jpg", still, SHOT, is_spare=True)


def motion(image, rng):
    yield File("phone/PXL_#.MP.jpg", (still := shot(image)) + film(panned(image)), SHOT | {"film"})
    yield spare("export/PXL_#.jpg", shot(reopened(still), quality=97))


def burst(image, rng):
    for frame in range(3):
        yield File(f"camera/B#_{frame}.JPG", shot(exposure(image, rng), frame // 2), {f"frame {frame}"})


def time_lapse(image, rng):
    for frame in range(3):
        yield File(f"lapse/#_{frame}.jpg", jpeg(exposure(image, rng, 1.0), 85 + frame), {f"frame {frame}"})


def binned(image, rng):
    yield File("pictures/2019/summer/DSC_#.JPG", data := shot(image), SHOT)
    yield File(".Trash-1000/files/#.JPG", data)
    yield File("Photos Library.photoslibrary/originals/#.jpeg", data, {"the library's file"})


def filmed(image, rng):
    data = film(panned(image), "mov", creation_time="2019-06-01T10:00:00Z", location="+48.8583+002.2944/")
    yield File("phone/VID_#.MOV", data, {"film", "time and place"})
    yield spare("messenger/VID-#.mp4", film(frames_of(data), crf=25))
    yield spare("edit/#.mkv", film(frames_of(data), "matroska", crf=10))


STORIES = (
    backed_up,
    shared,
    exported,
    converted,
    tagged,
    with_sidecar,
    live,
    motion,
    burst,
    time_lapse,
    binned,
    filmed,
)


def build(images, folder):
    """Write the library, and give each story's name and its files by their paths."""
    rng, stories = np.random.default_rng(7), []
    for number, (image, story) in enumerate(zip(images, itertools.cycle(STORIES))):
        files = {folder / file.path.replace("#", f"{number:04}"): file for file in story(image, rng)}
        for path, file in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(file.data)
        stories.append((story.__name__, files))
    return stories


def lost_things(files, dropped):
    """A Live Photo needs its two halves in one folder, in whichever."""

    def things(paths):
        held = set().union(*(files[path].holds for path in paths))
        pairs = {"pair" for folder in ("phone", "backup/phone") if {f"still in {folder}", f"film in {folder}"} <= held}
        return {thing for thing in held if " in " not in thing} | pairs

    return things(files) - things(files.keys() - dropped)


def main():
    photos = chosen_photos(photo_parser(__doc__).parse_args())
    with tempfile.TemporaryDirectory() as scratch:
        work = Path(scratch).resolve()
        stories = build((reopened(photo.read_bytes()) for photo in photos), work / "library")
        plan = result_rows(work, "dedup", work / "library")
    dropped = {Path(row["path"]) for row in plan if row["keep"].lower() == "false"}
    totals = {name: Counter() for name in [*(story.__name__ for story in STORIES), "all"]}
    for name, files in stories:
        counts = Counter(files=len(files), lost=len(lost_things(files, dropped)))
        counts["spare bytes"] = sum(len(file.data) for file in files.values() if file.is_spare)
        counts["reclaimed"] = sum(len(file.data) for path, file in files.items() if path in dropped)
        totals[name].update(counts)
        totals["all"].update(counts)
    for name, counts in totals.items():
        print(f"{name:14}", ", ".join(f"{what} {count:,}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
