"""What each further hour of video costs to index, against the `vpdq` package; and how alignment grows with length.

DATA/videos/as-published holds untouched H.264 clips. Each tool gets a small and a large folder of copies of them,
and the difference leaves out its start-up. `--cpu` instead times one process without Spark, in CPU seconds.
"""

import argparse
import io
import os
import sys
import tempfile
import time
import tracemalloc
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle
from pathlib import Path
from unittest.mock import patch

import av
import cv2
import numpy as np
import vpdq
from skimage import data

from harness import mediaprint
from mediaprint.features.local import REFERENCE
from mediaprint.features.local_video import reference_pictures
from mediaprint.media.keyframes import keyframe_of
from mediaprint.media.sketches import read_sketches
from mediaprint.media.video import Video
from mediaprint.media.video_clips import Clip, as_video
from mediaprint.models.catalog import LOCAL_MODEL, builtin_model
from mediaprint.models.local_codes import LocalCodes
from mediaprint.verify.video.alignment import align
from mediaprint.verify.video.lookup import seeds_between

# The least and the most height of each kind, and the minutes of it in the large folder.
KINDS = {"web clips": (0, 480, 80), "720p": (720, 720, 20), "1080p": (1080, 1080, 10)}
LONG_FILE_S = 30  # short HD clips are looped to this length, since HD files are seldom a few seconds long


def info_of(content):
    return Video(io.BytesIO(content)).info


def looped(content, times):
    """The same packets several times over, without encoding again."""
    file = io.BytesIO()
    with av.open(file, "w", format="mp4") as output, av.open(io.BytesIO(content)) as source:
        stream, length = output.add_stream_from_template(source.streams.video[0]), source.streams.video[0].duration
        for turn in range(times):
            source.seek(0)
            for packet in filter(lambda packet: packet.size, source.demux(video=0)):
                packet.pts, packet.dts, packet.stream = packet.pts + turn * length, packet.dts + turn * length, stream
                output.mux(packet)
    return file.getvalue()


def clips_of(folder, kind):
    least, most, _ = KINDS[kind]
    clips = [
        content for path in sorted(folder.iterdir()) if least <= info_of(content := path.read_bytes()).height <= most
    ]
    return [looped(clip, round(LONG_FILE_S / info_of(clip).duration_s)) for clip in clips] if least else clips


def fill(folder, clips, seconds):
    """Copies that differ by a trailing free box, so that each is decoded. Gives their hours."""
    folder.mkdir()
    total_s = 0.0
    for number, (clip, length_s) in enumerate(cycle([(clip, info_of(clip).duration_s) for clip in clips])):
        if total_s >= seconds and number % (2 * len(clips)) == 0:
            return total_s / 3600
        (folder / f"{number}.mp4").write_bytes(clip + (12).to_bytes(4) + b"free" + number.to_bytes(4))
        total_s += length_s
    raise ValueError("no clips of this kind")


def count_hashes(path, threads=1):
    return len(vpdq.computeHash(str(path), thread_count=threads))


def vpdq_in_a_pool(folder):
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        list(pool.map(count_hashes, sorted(folder.iterdir())))


def vpdq_as_it_comes(folder):
    for path in sorted(folder.iterdir()):
        count_hashes(path, threads=0)


def index(folder):
    mediaprint("index", folder, "--lake", f"{folder}-lake")


def seconds_of(work, clock=time.perf_counter):
    began = clock()
    work()
    return clock() - began


def marginal_rates(clips, minutes):
    """Hours of video per hour, for mediaprint and the two ways to run vPDQ."""
    with tempfile.TemporaryDirectory() as work:
        small, large = Path(work, "small"), Path(work, "large")
        hours = fill(large, clips, 60 * minutes) - fill(small, clips, 1)
        index(Path(work, "small").rename(Path(work, "warm-up")))
        fill(small, clips, 1)
        tools = index, vpdq_as_it_comes, vpdq_in_a_pool
        return [3600 * hours / (seconds_of(partial(tool, large)) - seconds_of(partial(tool, small))) for tool in tools]


def cpu_rates(clips, repeats=3):
    """The same for CPU time in one process, and for decoding and sampling alone."""
    model = builtin_model("gradient")
    with tempfile.TemporaryDirectory() as work:
        paths = [Path(work, f"{number}.mp4") for number in range(len(clips))]
        for path, clip in zip(paths, clips, strict=True):
            path.write_bytes(clip)
        tools = (
            lambda: [model.fingerprint(Video(io.BytesIO(clip))) for clip in clips],
            lambda: [list(Video(io.BytesIO(clip)).frames(4, side=192, slack_s=0.14)) for clip in clips],
            lambda: list(map(count_hashes, paths)),
        )
        total_s = sum(info_of(clip).duration_s for clip in clips)
        return [total_s / min(seconds_of(tool, time.process_time) for _ in range(repeats)) for tool in tools]


def keyframe_cost(paths):
    """What keyframes add to the CPU time of fingerprinting, and with their local codes to the bytes of an hour."""
    model, local, seconds, size = builtin_model("gradient"), builtin_model(LOCAL_MODEL), 0.0, 0
    spent = []

    def timed(*arguments):
        began = time.process_time()
        records = keyframe_of(*arguments)
        spent.append(time.process_time() - began)
        return records

    with patch("mediaprint.features.gradient_video.keyframe_of", timed):
        began = time.process_time()
        prints = [model.fingerprint(Video(io.BytesIO(path.read_bytes()))) for path in paths]
        share = sum(spent) / (time.process_time() - began - sum(spent))
    for video in prints:
        codes = (LocalCodes.of(local, grey, REFERENCE).to_bytes() for _, grey in reference_pictures(video.thumbnail))
        size += len(video.thumbnail) - read_sketches(video.thumbnail).nbytes + sum(map(len, codes))
        seconds += video.info.duration_s
    print(f"Keyframes add {share:.1%} to the time, and with their codes {size / seconds * 3600 / 1e6:.2f} MB an hour")


def static_shot(minutes):
    """A fixed picture with sensor noise, against itself: the CPU seconds and peak megabytes of aligning."""
    rng, model = np.random.default_rng(0), builtin_model("gradient")
    picture = cv2.resize(data.coffee(), (192, 128), interpolation=cv2.INTER_AREA)
    noisy = [np.clip(rng.normal(picture, 4), 0, 255).astype(np.uint8) for _ in range(50)]
    video = as_video(Clip([noisy[index] for index in rng.integers(50, size=minutes * 60 * 4)], 4))
    shot = model.fingerprint(video)
    seeds = seeds_between(model, shot, shot, nearest=128)
    seconds = seconds_of(lambda: align(model, shot, shot, seeds), time.process_time)
    tracemalloc.start()
    stretches = [(match.query_start_s, match.query_end_s) for match in align(model, shot, shot, seeds)]
    megabytes = tracemalloc.get_traced_memory()[1] / 1e6
    tracemalloc.stop()
    print(
        f"{minutes} minutes: {len(seeds)} seeds, aligned in {seconds:.2f} CPU s and {megabytes:.0f} MB as {stretches}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--kinds", nargs="*", choices=KINDS, default=["web clips", "1080p"])
    parser.add_argument("--scale", type=float, default=1.0, help="of the large folders")
    parser.add_argument("--cpu", action="store_true")
    parser.add_argument("--static-minutes", nargs="*", type=int, default=[2, 20])
    options = parser.parse_args()
    cv2.setNumThreads(1)
    for kind in options.kinds:
        clips = clips_of(options.data / "videos/as-published", kind)
        if options.cpu:
            ours, reading, peer = cpu_rates(clips)
            print(f"{kind}: {ours:.0f}x real time, {ours / peer:.2f}x vPDQ; reading alone {reading / peer:.2f}x vPDQ")
        else:
            ours, plain, pooled = marginal_rates(clips, options.scale * KINDS[kind][2])
            print(
                f"{kind}: {ours:.0f}x real time, {ours / plain:.2f}x vPDQ's defaults, {ours / pooled:.2f}x a pool of it"
            )
        sys.stdout.flush()
    keyframe_cost(sorted((options.data / "videos/clips").iterdir())[::5])
    for minutes in options.static_minutes:
        static_shot(minutes)


if __name__ == "__main__":
    main()
