"""Edited 6 s excerpts against a folder of videos: through `mediaprint match` with its defaults, and by two peers.

Excerpts are cut from the clips that alignment was not tuned on. Every clip is a reference, but for 12 that are set
around excerpts. What WORK already holds is used again, so delete a file there to have it made anew.
"""

import argparse
import csv
import pickle
from collections import defaultdict
from dataclasses import dataclass
from functools import partial
from itertools import cycle
from pathlib import Path

import cv2
import numpy as np

from harness import mediaprint
from video_corpus import Corpus, clip_of, duration_s
from video_peers import VPDQ_RADII, signature_matches, vpdq_results
from video_remakes import EVERYDAY, EXCERPT_S, REMAKES, write_remake

PLACED_S = 0.5
STILLS = ("screenshot", "cropped screenshot")


@dataclass(frozen=True)
class Truth:
    edit: str
    source: Path
    start_s: float  # in the source
    lead_s: float = 0.0  # other footage before the excerpt
    speed: float = 1.0

    def source_s(self, query_s):
        return self.start_s + EXCERPT_S * (self.speed < 0) + (query_s - self.lead_s) * self.speed


def write_queries(sources, fillers, folder, seed):
    """Each source gives two remakes and one everyday edit of one excerpt, in rotation, and one still."""
    rng, truths = np.random.default_rng(seed), {}
    remakes, everyday, stills = cycle(REMAKES.items()), cycle(EVERYDAY.items()), cycle(STILLS)
    folder.mkdir(exist_ok=True)
    for source in sources:
        start_s = round(rng.uniform(0, duration_s(source) - EXCERPT_S - 0.1), 3)
        for name, edit in (next(remakes), next(remakes), next(everyday)):
            remake, path = edit(rng), folder / f"{source.stem}-{name}.mp4"
            write_remake(remake, source, start_s, rng.choice(fillers), path)
            truths[path.name] = Truth(name, source, start_s, remake.lead_s, remake.speed)
        name, rgb = next(stills), clip_of(source, start_s, 0.2, 480).frames[0]
        if name != "screenshot":
            top, left = (rng.uniform(0, 0.35, 2) * rgb.shape[:2]).astype(int)
            rgb = rgb[top : top + int(0.65 * rgb.shape[0]), left : left + int(0.65 * rgb.shape[1])]
        cv2.imwrite(str(folder / f"{source.stem}.jpg"), rgb[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 75])
        truths[f"{source.stem}.jpg"] = Truth(name, source, start_s)
    return truths


def mediaprint_results(references, queries, work):
    """Per query, its longest row for each reference."""
    mediaprint("index", *references, "--lake", work / "lake")
    mediaprint("match", queries, "--lake", work / "lake", "--output", work / "matches.csv")
    found = defaultdict(dict)
    with (work / "matches.csv").open() as file:
        for row in sorted(
            csv.DictReader(file), key=lambda row: float(row["query_end_s"] or 0) - float(row["query_start_s"] or 0)
        ):
            found[Path(row["query_path"]).name][Path(row["reference_path"]).name] = row
    return found


def signature_results(truths, folder):
    """Each video against the 12 s of its source around the excerpt, and against as much of the next query's source."""
    videos = [(name, truth) for name, truth in truths.items() if truth.edit not in STILLS]
    found = defaultdict(list)
    for number, (name, truth) in enumerate(videos):
        for other in (truth, videos[(number + 3) % len(videos)][1])[: 1 + (number % 4 == 0)]:
            if signature_matches(folder / name, other.source, max(0, other.start_s - 3), 2 * EXCERPT_S):
                found[name].append(other.source.name)
    return found


def kept(path, make):
    """The result of `make`, from this file if it was made before."""
    if not path.exists():
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def wrong_pairs(found, truths, corpus):
    pairs = [(query, name, truth.source.name) for query, truth in truths.items() for name in found[query]]
    return [(query, name) for query, name, source in pairs if not corpus.share_footage(name, source)]


def outcome(row, truth):
    """Whether it is found, whether both ends lie where their query times really are, and whether the speed is right."""
    if row is None:
        return False, False, False
    speed = float(row["speed"] or 1)
    query_s = [float(row[f"query_{end}_s"] or 0) for end in ("start", "end")]
    reference_s = [float(row[f"reference_{end}_s"]) for end in ("start", "end")[:: 1 if speed > 0 else -1]]
    error_s = max(abs(truth.source_s(at_s) - found_s) for at_s, found_s in zip(query_s, reference_s, strict=True))
    return True, error_s <= PLACED_S, abs(speed / truth.speed - 1) <= 0.1


def report(ours, vpdq, signature, truths, corpus):
    def among(edits):
        return {query: truth for query, truth in truths.items() if truth.edit in edits}

    videos = among([*REMAKES, *EVERYDAY])
    best = max(radius for radius in VPDQ_RADII if len(wrong_pairs(vpdq[radius], videos, corpus)) <= len(videos) / 100)
    peers = {"vPDQ at 31": vpdq[31], f"vPDQ at {best}": vpdq[best], "signature": signature}
    print("| edit | queries | found | placed | speed |", " | ".join(peers), "|\n" + "|---" * 8 + "|")
    parts = {name: [name] for name in REMAKES} | {"all remakes": REMAKES} | {name: [name] for name in EVERYDAY}
    for name, edits in (parts | {"all everyday edits": EVERYDAY} | {name: [name] for name in STILLS}).items():
        part = among(edits).items()
        found, *right = np.sum([outcome(ours[query].get(truth.source.name), truth) for query, truth in part], axis=0)
        theirs = [np.mean([truth.source.name in peer[query] for query, truth in part]) for peer in peers.values()]
        shares = found / len(part), *(count / max(found, 1) for count in right), *theirs
        print(f"| {name} | {len(part)} |", " | ".join(f"{share:.2f}" for share in shares), "|")
    print("Missed:", [query for query, truth in truths.items() if truth.source.name not in ours[query]])
    print("Wrong pairs of videos:", wrong_pairs(ours, videos, corpus))
    print("Wrong pairs of stills:", wrong_pairs(ours, among(STILLS), corpus))
    print("Wrong pairs of the peers:", {name: len(wrong_pairs(peer, videos, corpus)) for name, peer in peers.items()})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--clips", type=int, help="cut excerpts from at most this many clips")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    corpus, work, queries = Corpus(options.data), options.work, options.work / "queries"
    sources = [path for path in corpus.unseen if duration_s(path) > EXCERPT_S + 0.5][: options.clips]
    fillers = [path for path in corpus.fillers if duration_s(path) > 7]
    work.mkdir(exist_ok=True)
    truths = kept(work / "queries.pickle", partial(write_queries, sources, fillers, queries, options.seed))
    vpdq = kept(work / "vpdq.pickle", partial(vpdq_results, corpus.references, sorted(queries.glob("*.mp4"))))
    signature = kept(work / "signature.pickle", partial(signature_results, truths, queries))
    ours = kept(work / "mediaprint.pickle", partial(mediaprint_results, corpus.references, queries, work))
    print(f"{len(sources)} sources, {len(corpus.references)} references")
    report(ours, vpdq, signature, truths, corpus)


if __name__ == "__main__":
    main()
