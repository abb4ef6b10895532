"""What vPDQ and FFmpeg's `signature` filter find."""

import subprocess
from collections import defaultdict

import numpy as np

from mediaprint.hamming.distances import distances

VPDQ_RADII = (31, *range(40, 100, 4))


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


def signature_matches(query, reference, start_s, duration_s):
    """With its defaults. It has no index and decodes both files for each pair, so it gets only a part of one."""
    inputs = ["-threads", 1, "-i", query, "-threads", 1, "-ss", start_s, "-t", duration_s, "-i", reference]
    graph = ["-filter_complex", "[0:v][1:v]signature=nb_inputs=2:detectmode=full", "-an", "-f", "null", "-"]
    done = subprocess.run(list(map(str, ["ffmpeg", "-nostats", *inputs, *graph])), capture_output=True, check=False)
    if done.returncode:
        print(f"signature ended with {done.returncode} on {query.name}, which counts as no match")
    return b"frames matching" in done.stderr
