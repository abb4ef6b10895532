"""Splits DATA's clips into training, probe and unrelated footage, with each group of related clips in one part.

DATA holds `videos/clips` and a `manifest.csv` with `path` and `group`. As a script, lists one part's files.
"""

import argparse
import csv
import hashlib
from pathlib import Path

PARTS = ("training", "probe", "training", "unrelated")


def clip_groups(data):
    with (Path(data) / "manifest.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["path"].startswith("videos/clips/")]
    return {Path(data).resolve() / row["path"]: row["group"] for row in rows}


def lot_of(group):
    return int(hashlib.sha256(group.encode()).hexdigest(), 16)


def clips_of(data, *parts):
    return [path for path, group in clip_groups(data).items() if PARTS[lot_of(group) % len(PARTS)] in parts]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("part", choices=sorted(set(PARTS)))
    arguments = parser.parse_args()
    print(*clips_of(arguments.data, arguments.part), sep="\n")
