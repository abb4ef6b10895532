"""The pairs that `dedup --drop edited` finds among 1,000 distinct pictures that share frames and other templates.

python benchmarks/partial_strangers.py BSDS

Each of 500 photos gives its two halves. Every 50 of those share one look of a template; 400 are dimmed in plain frames.
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

import mediaprint
from partial_templates import TEMPLATES, in_template

LOOKS = [*["dimmed_frame"] * 8, *(set(TEMPLATES) - {"dimmed_frame"}), "ornate_frame", "feed"]


def halves(photos):
    for photo in photos:
        image = Image.open(photo)
        middle = image.width // 2
        yield from (image.crop((left, 0, left + middle, image.height)) for left in (0, middle))


def main(folder):
    photos, looks = sorted(Path(folder).glob("*.jpg"))[:500], sorted(LOOKS)
    with tempfile.TemporaryDirectory() as scratch:
        (files := Path(scratch, "files")).mkdir()
        for number, half in enumerate(halves(photos)):
            look = number // 50
            backdrop = Image.open(photos[number // 50 * 25 - 1]).rotate(180).transpose(Image.Transpose.FLIP_TOP_BOTTOM)
            in_template(looks[look], 700 + look, half, backdrop).save(files / f"{looks[look]}-{number}.jpg", quality=88)
        spark, lake = mediaprint.start_session(), f"{scratch}/lake"
        plan = mediaprint.dedup(spark, files, lake, drop="edited")
        print(f"{plan.count():,} files, {plan.where('NOT keep').count()} dropped")
        for pair in mediaprint.sql(spark, "SELECT * FROM pairs", lake).collect():
            print(pair.relation, Path(pair.left_path).name, Path(pair.right_path).name)


if __name__ == "__main__":
    main(*sys.argv[1:])
