"""What a default `mediaprint dedup` drops, and how the `same` test judges each kind of copy and look-alike.

python benchmarks/photo_sameness.py BSDS KODAK --skip 200 --clips CLIPS
"""

import itertools
import tempfile
from pathlib import Path

import av
import numpy as np
import pandas as pd

from libraries_files import exposure
from mediaprint.media.stills import Still
from mediaprint.verify.same.picture import Picture
from mediaprint.verify.same.stills import compare_pictures
from photo_copies import COPIES, DIGITS, PAGES, PHOTO_CHANGES, SAVINGS, drawing, reopened
from photo_runs import chosen_photos, photo_parser, result_rows

COPIES_PER_PHOTO = 2


def verdict(one, other):
    return compare_pictures(Picture(Still(one)), Picture(Still(other)))


def copy_pairs(photos):
    for photo in photos:
        data = photo.read_bytes()
        for name, copy in COPIES.items():
            yield name, data, copy(reopened(data))


def distinct_pictures(photos, clips):
    rng = np.random.default_rng(7)
    pictures = [reopened(photo.read_bytes()) for photo in photos]
    for picture, (name, change) in itertools.product(pictures, PHOTO_CHANGES.items()):
        if name != "grey" or np.ptp(np.asarray(picture), axis=2).any():
            yield name, *change(picture, rng)
    for picture, noise in itertools.product(pictures, (1, 3)):
        yield f"sensor noise of {noise}", exposure(picture, rng, noise), exposure(picture, rng, noise)
    for totals, (name, page) in itertools.product(DIGITS, PAGES.items()):
        yield name, *(page(total, pictures[0]) for total in totals)
    for bend in (2, 4):
        yield "drawing", drawing(0), drawing(bend)
    for name, clip in clips:
        with av.open(clip) as video:
            frames = [frame.to_image() for frame in itertools.islice(video.decode(video=0), 30, 34, 3)]
        if len(frames) == 2 and frames[0].tobytes() != frames[1].tobytes():
            yield name, *frames


def judge_pairs(photos, clips):
    rows = [(name, verdict(one, other).second_extra is None) for name, one, other in copy_pairs(photos)]
    copies = pd.DataFrame(rows, columns=["copy", "same"])
    print(f"Share that their source holds, of {len(photos)} copies of each kind ({copies.same.mean():.3f} in all)")
    print(copies.groupby("copy", sort=False).same.mean().round(2).to_string())
    rows = [
        (name, saving, files[0] != files[1] and verdict(*files).is_same, files[0] == files[1])
        for name, one, other in distinct_pictures(photos[::4], clips)
        for saving, (first, second) in SAVINGS.items()
        for files in [(first(one), second(other))]
    ]
    distinct = pd.DataFrame(rows, columns=["difference", "saved as", "same", "identical"])
    table = distinct.pivot_table("same", "difference", "saved as", "sum", sort=False)
    print(f"Distinct pairs called same: {distinct.same.sum()} of {len(distinct):,}")
    print(f"Saved to equal bytes, and so identical: {distinct.identical.sum()}")
    print(table.assign(pairs=distinct.groupby("difference").size()).to_string())


def planted_files(photos):
    """Each file with the name of the picture that it shows."""
    rng, copies = np.random.default_rng(7), itertools.cycle(COPIES.values())
    changes = itertools.cycle(PHOTO_CHANGES[name] for name in ("small object", "recoloured part", "mirrored"))
    for photo in photos:
        picture = reopened(photo.read_bytes())
        yield str(photo), photo.read_bytes()
        yield from ((str(photo), next(copies)(picture)) for _ in range(COPIES_PER_PHOTO))
        yield f"{photo}, changed", COPIES["jpeg 90"](next(changes)(picture, rng)[1])
    for total, name in itertools.product(itertools.chain(*DIGITS), ("invoice", "dark screenshot", "photographed")):
        yield f"{name} {total}", COPIES["jpeg 90"](PAGES[name](total, None))


def run_dedup(photos, work):
    (work / "files").mkdir()
    shows = {}
    for number, (picture, data) in enumerate(planted_files(photos)):
        (path := work / "files" / str(number)).write_bytes(data)
        shows[str(path)] = picture
    dropped = [row for row in result_rows(work, "dedup", work / "files") if row["keep"].lower() == "false"]
    wrong = [shows[row["path"]] for row in dropped if shows[row["path"]] != shows[row["keeper_path"]]]
    pictures = len(set(shows.values()))
    print(f"dedup dropped {len(dropped) - len(wrong)} of {len(shows) - pictures} copies")
    print(f"dedup dropped {len(wrong)} of {pictures} distinct pictures", *wrong, sep="\n")


def main():
    parser = photo_parser(__doc__)
    parser.add_argument("--clips", type=Path, nargs="*", default=[], help="folders of videos, for frames 3 apart")
    arguments = parser.parse_args()
    photos = chosen_photos(arguments)
    clips = [
        (f"frames of {folder.name}, quarter {place % 4}", clip)
        for folder in arguments.clips
        for place, clip in enumerate(sorted(folder.iterdir()))
    ]
    judge_pairs(photos[::3], clips)
    with tempfile.TemporaryDirectory() as scratch:
        run_dedup(photos, Path(scratch).resolve())


if __name__ == "__main__":
    main()
