"""Forecasting the whole of a clumped corpus from a tenth and a hundredth of it."""

import numpy as np
import pytest

from mediaprint.pipelines.collisions.intervals import NearPairs
from mediaprint.pipelines.collisions.kernels import distance_counts, nearest_distances

BITS, FILES = 32, 6000


def apart(left, right):
    return np.bitwise_count(left[:, None] ^ right).sum(axis=2)


def test_the_kernels_agree_with_numpy():
    left, right = np.random.default_rng(0).integers(0, 256, (2, 30, 11), np.uint8)
    runs = np.array([0, 1, 7]), np.array([0, 20])
    least = np.minimum.reduceat(np.minimum.reduceat(apart(left, right), runs[0]), runs[1], axis=1)
    np.testing.assert_array_equal(nearest_distances(left, runs[0], right, runs[1]), least)
    files = np.arange(30) // 4
    counts, own, nearest = distance_counts(left, files, 88)
    np.testing.assert_array_equal(
        own, np.bincount(apart(left, left)[files[:, None] == files].astype(int), minlength=89)
    )
    others = np.where(files[:, None] == files, 99, apart(left, left)).astype(int)
    np.testing.assert_array_equal(counts[2], np.bincount(others[files == 2].ravel(), minlength=100)[:89])
    np.testing.assert_array_equal(nearest, np.c_[others.argmin(axis=1), others.min(axis=1)])


@pytest.fixture(scope="module")
def codes():
    """Three codes a file. A third of the files are look-alikes, in families of very different sizes."""
    rng = np.random.default_rng(1)
    bits = rng.random((FILES, BITS)) < 0.5
    family = rng.zipf(1.6, FILES // 3) % 200
    bits[: FILES // 3] = (rng.random((200, BITS)) < 0.5)[family] ^ (rng.random((FILES // 3, BITS)) < 0.15)
    return np.packbits(bits[:, None] ^ (rng.random((FILES, 3, BITS)) < 0.02), axis=2)[rng.permutation(FILES)]


def near_pairs(codes):
    return NearPairs.among(codes.reshape(-1, BITS // 8), np.arange(len(codes)).repeat(3), BITS)


@pytest.mark.parametrize("parts, widest", [(10, 2.5), (100, 60)])
def test_the_interval_holds_the_whole_and_is_not_vacuous(codes, parts, widest):
    whole, samples = near_pairs(codes), [near_pairs(codes[part::parts]) for part in range(parts)]
    for radius in (0, 2, 4, 6, 8):
        truth, forecasts = whole.within[radius] / whole.within[-1], [each.share_within(radius) for each in samples]
        assert np.mean([low <= truth <= high for _, low, high in forecasts]) >= 0.9
        assert all(low <= value <= high for value, low, high in forecasts)
    assert np.median([high / low for _, low, high in forecasts]) < widest
