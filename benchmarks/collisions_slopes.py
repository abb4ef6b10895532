"""The video paper's table at 22 bits, for both windows, with the bit error rate under recompression beside it.

It fits with `train`'s own code but without Spark, so that each clip is decoded once for all the models.
"""

import argparse
import math
from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from collisions_split import clip_groups, clips_of
from mediaprint.features.moments import MomentsFeatures
from mediaprint.features.moments_frames import described_frames
from mediaprint.features.moments_window import normalised_windows
from mediaprint.hamming.distances import paired_distances
from mediaprint.media.video import Video
from mediaprint.media.video_clips import as_video, cut_clip
from mediaprint.models.trained import trained_model
from mediaprint.projection.recipe import Recipe
from mediaprint.projection.summary import Summary

BITS, CODEWORDS_PER_HOUR, QUALITIES = 22, 12 * 3600, (28, 35)
RECIPES = {
    "random": Recipe("random", BITS),
    "random, unsmoothed": Recipe("random", BITS, smoothing=0),
    "iter": Recipe("iter", BITS),
    "svd": Recipe("svd", BITS),
}


def invariants_of(video):
    blocks = list(described_frames(video, 0, math.inf))
    return np.vstack([block.invariants for block in blocks]), np.concatenate([block.blank for block in blocks])


def vectors(frames, window):
    invariants, blank = frames
    matrices = normalised_windows(invariants) if window == "normalised" else sliding_window_view(invariants, 36, 0)
    return matrices.reshape(-1, 35 * 36), sliding_window_view(~blank, 36).any(axis=1)


def shown_vectors(frames, window):
    values, shown = vectors(frames, window)
    return values[shown]


def slope(probe, unrelated):
    """The gain in collisions per distinct probe codeword, for a full hour of unrelated codewords."""
    return sum(unrelated[code] for code in probe) / len(probe) * CODEWORDS_PER_HOUR / unrelated.total()


def measure(model, parts, copies, groups):
    window = model.features.window
    codes = {
        path: Counter(map(bytes, model.encode(shown_vectors(frames, window))))
        for path, frames in (parts["probe"] | parts["unrelated"]).items()
    }
    probe, unrelated = (sum((codes[path] for path in parts[part]), Counter()) for part in ("probe", "unrelated"))
    by_group, everything = defaultdict(Counter), probe + unrelated
    for path, counts in codes.items():
        by_group[groups[path]] += counts
    each = [slope(own, everything - own) for own in by_group.values()]
    errors = [error_rate(model, parts["probe"], copies[crf]) for crf in QUALITIES]
    overall = np.average(each, weights=list(map(len, by_group.values())))
    return probe.total() / len(probe), slope(probe, unrelated), overall, *errors


def error_rate(model, originals, copies):
    apart = []
    for path, frames in copies.items():
        (before, shown), (after, _) = (vectors(each, model.features.window) for each in (originals[path], frames))
        rows = np.flatnonzero(shown[: len(after)])
        apart.append(paired_distances(model.encode(before[rows]), model.encode(after[rows])))
    return np.concatenate(apart).mean() / model.bits


def read(data, limit):
    parts, copies = defaultdict(dict), defaultdict(dict)
    for part in ("training", "probe", "unrelated"):
        for path in clips_of(data, part)[:limit]:
            with path.open("rb") as file:
                video = Video(file)
                if len((frames := invariants_of(video))[0]) < 36:
                    continue
                parts[part][path] = frames
                clip = cut_clip(video, 0, 8) if part == "probe" else None
                for crf in QUALITIES if clip else ():
                    copies[crf][path] = invariants_of(as_video(replace(clip, crf=crf)))
        minutes = sum(len(frames[0]) for frames in parts[part].values()) / 12 / 60
        print(f"{part}: {len(parts[part])} clips, {minutes:.0f} minutes")
    return parts, copies


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--keys", type=int, default=3, help="keyed methods are averaged over this many keys")
    parser.add_argument("--clips", type=int, help="at most this many clips in each part")
    arguments = parser.parse_args()
    parts, copies = read(arguments.data, arguments.clips)
    print("| window | method | start | slope | slope, every group as probe | bit errors, CRF 28 | CRF 35 |")
    for window in ("paper", "normalised"):
        summary = Summary()
        for frames in parts["training"].values():
            summary.add(shown_vectors(frames, window))
        for label, recipe in RECIPES.items():
            keyed = [replace(recipe, key=str(key)) for key in range(1 if label == "svd" else arguments.keys)]
            models = [trained_model(label, MomentsFeatures(window), each, summary) for each in keyed]
            means = np.mean([measure(model, parts, copies, clip_groups(arguments.data)) for model in models], axis=0)
            print("| {} | {} | {:.2f} | {:.4f} | {:.4f} | {:.1%} | {:.1%} |".format(window, label, *means), flush=True)


if __name__ == "__main__":
    main()
