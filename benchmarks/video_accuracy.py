"""Edited 5 s excerpts against a folder of videos: through `mediaprint match` with its defaults, and by vPDQ.

DATA/manifest.csv gives each clip in DATA/videos/clips a `group`. Alignment was tuned on the groups whose CRC-32 is
even, so excerpts are cut from the others. Every clip is a reference, but for 12 that are set around excerpts.
"""

import argparse
import csv
import tempfile
import zlib
from collections import defaultdict
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from harness import mediaprint
from mediaprint.hamming.distances import distances
from mediaprint.media.edits import compressed
from mediaprint.media.video import Video
from mediaprint.media.video_clips import cut_clip, encode_clip
from mediaprint.media.video_edits import EVERYDAY_VIDEO_EDITS, at_rate, joined

EXCERPT_S = 5
PLACED_S = 0.25
VPDQ_RADII = (31, *range(40, 100, 4))


@dataclass(frozen=True)
class Truth:
    edit: str
    source: str
    start_s: float  # in the source
    lead_s: float = 0.0  # other footage before the excerpt
    speed: float = 1.0


def clip_of(path, start_s, duration_s):
    with path.open("rb") as file:
        return cut_clip(Video(file), start_s, duration_s)


def duration_s(path):
    with path.open("rb") as file:
        return Video(file).info.duration_s


def write_queries(sources, fillers, folder, per_clip):
    """Each source gives `per_clip` edits of one excerpt, in rotation, and one screenshot."""
    rng, names, truths = np.random.default_rng(0), cycle([*EVERYDAY_VIDEO_EDITS, "between"]), {}
    for source in sources:
        start_s = rng.uniform(0, duration_s(source) - EXCERPT_S - 0.1)
        clip = clip_of(source, start_s, EXCERPT_S)
        for name in (next(names) for _ in range(per_clip)):
            if name == "between":
                around = [
                    at_rate(clip_of(filler, 0, rng.uniform(2, 4)), clip.rate) for filler in rng.choice(fillers, 2)
                ]
                edited, lead_s = joined([around[0], clip, around[1]], clip), around[0].duration_s
            else:
                edited, lead_s = EVERYDAY_VIDEO_EDITS[name](clip, rng), 0.0
            (folder / f"{source.stem}-{name}.mp4").write_bytes(encode_clip(edited))
            truths[f"{source.stem}-{name}.mp4"] = Truth(name, source.name, start_s, lead_s, edited.speed)
        cv2.imwrite(str(folder / f"{source.stem}.png"), compressed(clip.frames[0], 75)[..., ::-1])
        truths[f"{source.stem}.png"] = Truth("screenshot", source.name, start_s)
    return truths


def error_s(row, truth):
    """How far the reported reference times lie from where the reported query times really are."""
    ends = [(float(row[f"query_{end}_s"] or 0), float(row[f"reference_{end}_s"])) for end in ("start", "end")]
    return max(abs(truth.start_s + (query_s - truth.lead_s) * truth.speed - found_s) for query_s, found_s in ends)


def mediaprint_results(references, queries, work):
    """Per query, its best row for each reference."""
    mediaprint("index", *references, "--lake", work / "lake")
    mediaprint("match", queries, "--lake", work / "lake", "--output", work / "matches.csv")
    found = defaultdict(dict)
    with (work / "matches.csv").open() as file:
        for row in sorted(csv.DictReader(file), key=lambda row: float(row["score"])):
            found[Path(row["query_path"]).name][Path(row["reference_path"]).name] = row
    return found


def vpdq_results(references, queries):
    """Per radius and query, the references that hold 40% of its hashes: an excerpt amid other footage can do that."""
    import vpdq

    def hashes(path):
        good = [frame.hex for frame in vpdq.computeHash(str(path), thread_count=1) if frame.quality >= 50]
        return np.frombuffer(bytes.fromhex("".join(good)), np.uint8).reshape(-1, 32)

    known = {path.name: codes for path in references if len(codes := hashes(path))}
    starts = np.cumsum([0, *map(len, known.values())])[:-1]
    names, every = np.array(list(known)), np.vstack(list(known.values()))
    found = {radius: defaultdict(list) for radius in VPDQ_RADII}
    for path in queries:
        if len(codes := hashes(path)):
            nearest = np.minimum.reduceat(distances(codes, every), starts, axis=1)
            for radius in VPDQ_RADII:
                found[radius][path.name] = names[(nearest <= radius).mean(axis=0) >= 0.4].tolist()
    return found


def wrong_pairs(found, truths, groups):
    """Clips of one group share footage, except the drills, which are different takes."""
    return [
        (query, name)
        for query, truth in truths.items()
        for name in found[query]
        if name != truth.source and (groups[name] != groups[truth.source] or name.startswith("drills"))
    ]


def report(ours, theirs, truths, groups):
    videos = {query: truth for query, truth in truths.items() if truth.edit != "screenshot"}
    stills = {query: truth for query, truth in truths.items() if query not in videos}
    best = max(radius for radius in VPDQ_RADII if len(wrong_pairs(theirs[radius], videos, groups)) <= len(videos) / 100)
    print(
        f"| edit | queries | found | placed | both ends | vPDQ at 31 | vPDQ at {best} |\n|---|---|---|---|---|---|---|"
    )
    edits = dict.fromkeys(truth.edit for truth in videos.values())
    parts = {edit: {query: truth for query, truth in videos.items() if truth.edit == edit} for edit in edits}
    for name, part in (parts | {"all videos": videos, "screenshot": stills}).items():
        shares = np.mean([outcome(ours[query].get(truth.source), truth) for query, truth in part.items()], axis=0)
        peer = [
            np.mean([truth.source in theirs[radius][query] for query, truth in part.items()]) for radius in (31, best)
        ]
        print(f"| {name} | {len(part)} |", " | ".join(f"{share:.3f}" for share in (*shares, *peer)), "|")
    print(
        "Missed:", [(query, round(truth.start_s)) for query, truth in truths.items() if truth.source not in ours[query]]
    )
    print("Wrong pairs of videos:", wrong_pairs(ours, videos, groups))
    print("Wrong pairs of screenshots:", wrong_pairs(ours, stills, groups))


def outcome(row, truth):
    if row is None:
        return False, False, False
    start_s, end_s = float(row["reference_start_s"]) - truth.start_s, float(row["reference_end_s"]) - truth.start_s
    return True, error_s(row, truth) <= PLACED_S, max(abs(start_s), abs(end_s - EXCERPT_S)) <= PLACED_S


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--clips", type=int, help="cut excerpts from at most this many clips")
    parser.add_argument("--edits-per-clip", type=int, default=4)
    options = parser.parse_args()
    with (options.data / "manifest.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["path"].startswith("videos/clips/")]
    paths = [options.data / row["path"] for row in rows]
    groups = {path.name: row["group"] for path, row in zip(paths, rows, strict=True)}
    drills = [path for path in paths if path.name.startswith("drills")]  # one group, of which every other was tuned on
    unseen = [path for path in paths if zlib.crc32(groups[path.name].encode()) % 2 and path not in drills] + drills[
        1::2
    ]
    fillers = [
        path for path in paths if path not in unseen + drills and list(groups.values()).count(groups[path.name]) == 1
    ][:12]
    references = [path for path in paths if path not in fillers]
    sources = [path for path in unseen if duration_s(path) > EXCERPT_S + 0.5][: options.clips]
    with tempfile.TemporaryDirectory() as folder:
        (queries := Path(folder, "queries")).mkdir()
        truths = write_queries(sources, fillers, queries, options.edits_per_clip)
        ours = mediaprint_results(references, queries, Path(folder))
        print(f"{len(sources)} sources, {len(references)} references")
        report(ours, vpdq_results(references, sorted(queries.glob("*.mp4"))), truths, groups)


if __name__ == "__main__":
    main()
