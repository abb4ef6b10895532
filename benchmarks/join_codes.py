"""Millions of 256-bit codes for benchmarks: uniform ones, and ones drawn to be spread as those of real pictures are.

python benchmarks/join_codes.py PHOTOS    # compares the drawn codes with the `gradient` codes of these photos
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mediaprint.hamming.distances import distances

BITS, LATENT, SUBJECTS = 256, 128, 400
COPY_SHARE = 0.1
# The share of everyday edits that move a `gradient` code by up to so many bits, measured on BSDS500.
EDIT_DISTANCES = {0: 0.0, 1: 0.018, 9: 0.622, 17: 0.731, 25: 0.796, 33: 0.864, 41: 0.931, 49: 0.973, 65: 1.0}
CHUNK = 50_000


class Codes(NamedTuple):
    codes: np.ndarray  # uint8, a row of 32 bytes each
    copies: np.ndarray  # rows of (original, edited copy)


def realistic_codes(count, seed=0, copy_share=COPY_SHARE):
    """Signs of a 128-dimensional vector, as the model makes them. Pictures lean towards subjects, a few of them common,
    which gives look-alikes and hot cells."""
    world = np.random.default_rng(0)
    frame = np.linalg.qr(world.normal(size=(BITS, LATENT)))[0].T.astype(np.float32)
    subjects = world.standard_normal((SUBJECTS, LATENT), np.float32)
    popularity = 1 / np.arange(4, SUBJECTS + 4)

    def draw(random, size, angles):
        chosen = subjects[random.choice(SUBJECTS, size, p=popularity / popularity.sum())]
        vectors = _turned(random, chosen, np.arccos(0.9 * random.beta(1.3, 1.7, size)))
        return np.packbits(np.vstack([vectors, _turned(random, vectors[: len(angles)], angles)]) @ frame > 0, axis=1)

    return _in_chunks(draw, count, seed, copy_share)


def uniform_codes(count, seed=0, copy_share=COPY_SHARE):
    def draw(random, size, angles):
        codes = random.integers(0, 256, (size, BITS // 8), np.uint8)
        flips = random.random((len(angles), BITS), np.float32) < angles[:, None] / np.pi
        return np.vstack([codes, codes[: len(angles)] ^ np.packbits(flips, axis=1)])

    return _in_chunks(draw, count, seed, copy_share)


def _in_chunks(draw, count, seed, copy_share):
    random, codes, copies = np.random.default_rng([1, seed]), [], []
    for start in range(0, count, CHUNK):
        size = min(CHUNK, count - start)
        edited = int(size * copy_share)
        moved = np.interp(random.random(edited), list(EDIT_DISTANCES.values()), list(EDIT_DISTANCES))
        codes.append(draw(random, size - edited, moved * np.pi / BITS))  # an angle of pi flips every bit
        copies.append(start + np.arange(edited)[:, None] + [0, size - edited])
    order = random.permutation(count)
    return Codes(np.vstack(codes)[order], np.argsort(order)[np.vstack(copies)])


def _turned(random, vectors, angles):
    noise = random.integers(-127, 128, vectors.shape, np.int8) * np.float32(3**0.5 / 127)
    angles = angles[:, None].astype(np.float32)
    return np.cos(angles) * vectors + np.sin(angles) * noise


def photo_codes(folder, patches=7):
    """The codes of each photo and of random patches of it, and the photo that each came from."""
    from mediaprint.features.gradient import describe
    from mediaprint.media.stills import Still
    from mediaprint.models.catalog import load_model

    random, vectors, photos = np.random.default_rng(0), [], []
    for number, path in enumerate(sorted(Path(folder).rglob("*.[jp][pn]g"))):
        grey = Still(path.read_bytes()).grey(256)
        for scale in [1, *random.uniform(0.25, 0.6, patches)]:
            top, left = (random.uniform(0, 1 - scale, 2) * grey.shape).astype(int)
            patch = grey[top:, left:][: int(scale * grey.shape[0]), : int(scale * grey.shape[1])]
            if (vector := describe(np.ascontiguousarray(patch))) is not None:
                vectors.append(vector)
                photos.append(number)
    return load_model("gradient").encode(np.array(vectors)), np.array(photos)


def spread(codes, sources):
    """The distances between codes of different sources."""
    blocks = (slice(start, start + 1000) for start in range(0, len(codes), 1000))
    unrelated = (distances(codes[block], codes)[sources[block, None] != sources] for block in blocks)
    shares = sum(np.bincount(block, minlength=BITS + 1) for block in unrelated)
    shares = shares / shares.sum()
    mean = shares @ np.arange(BITS + 1)
    tails = ", ".join(f"{shares[: radius + 1].sum():.1e} within {radius}" for radius in (48, 64, 80, 96))
    return f"mean {mean:.1f}, deviation {(shares @ (np.arange(BITS + 1) - mean) ** 2) ** 0.5:.1f}, {tails}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("photos", help="a folder of JPEG or PNG photos")
    real, photos = photo_codes(parser.parse_args().photos)
    print(f"{len(real):,} real codes: {spread(real, photos)}")
    for make in (realistic_codes, uniform_codes):
        print(f"{make.__name__}: {spread(make(len(real), copy_share=0).codes, np.arange(len(real)))}")
