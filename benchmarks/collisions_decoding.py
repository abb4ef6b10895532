"""The CPU time of making moments codes, over that of decoding the same files on one thread.

Set OPENBLAS_NUM_THREADS=1, as the decoding processes of `index` do.
"""

import argparse
import time
from contextlib import suppress
from pathlib import Path

import av
import cv2

from mediaprint.errors import UnreadableMedia
from mediaprint.media.video import Video
from mediaprint.models.catalog import load_model


def decode(path, model):
    """PyAV alone: every frame, with no scaling."""
    with av.open(path) as container:
        container.streams.video[0].codec_context.thread_count = 1
        return sum(1 for _ in container.decode(video=0))


def sample(path, model):
    """The 12 small grey frames a second that the features start from."""
    with path.open("rb") as file:
        return sum(1 for _ in Video(file).frames(12, deblocked=True))


def fingerprint(path, model):
    with path.open("rb") as file:
        return model.fingerprint(Video(file))


def seconds_of(job, path, model, repeats):
    times = []
    for _ in range(repeats):
        began = time.process_time()
        job(path, model)
        times.append(time.process_time() - began)
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--model", default="moments", help="a built-in model or a .npz file")
    parser.add_argument("--files", type=int, default=30, help="about this many of each folder")
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    model = load_model(arguments.model)
    cv2.setNumThreads(1)
    for folder in arguments.folders:
        paths, totals = sorted(folder.iterdir()), dict.fromkeys((fingerprint, decode, sample), 0.0)
        for path in paths[:: max(1, len(paths) // arguments.files)]:
            with suppress(UnreadableMedia):  # a file may be shorter than a window
                for job in totals:
                    totals[job] += seconds_of(job, path, model, arguments.repeats)
        ours, plain, sampled = totals.values()
        print(f"{folder.name}: {ours:.2f} s, {ours / plain:.2f}x plain decoding, {ours / sampled:.2f}x its own frames")


if __name__ == "__main__":
    main()
