"""What the photo benchmarks share: choosing the photos and running the command."""

import argparse
import csv
from pathlib import Path

from harness import mediaprint

PHOTO_SUFFIXES = {".jpg", ".jpeg", ".png"}


def photo_parser(description):
    parser = argparse.ArgumentParser(description=description, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("photos", nargs="+", type=Path, help="folders of photos")
    parser.add_argument("--skip", type=int, default=0, help="leave out the first N photos, such as those tuned on")
    parser.add_argument("--count", type=int, help="use this many photos, evenly spaced")
    return parser


def photos_in(folders):
    return [path for folder in folders for path in sorted(folder.rglob("*")) if path.suffix.lower() in PHOTO_SUFFIXES]


def chosen_photos(arguments):
    photos = photos_in(arguments.photos)[arguments.skip :]
    count = min(arguments.count or len(photos), len(photos))
    return [photos[index * len(photos) // count].resolve() for index in range(count)]


def result_rows(work, *arguments):
    mediaprint(*arguments, "--lake", work / "lake", "--output", work / "result.csv")
    with (work / "result.csv").open(newline="") as file:
        return list(csv.DictReader(file))
