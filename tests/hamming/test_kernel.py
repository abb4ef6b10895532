import numpy as np
import pytest

from mediaprint.hamming import kernel
from mediaprint.hamming.distances import distances
from mediaprint.hamming.sieve import Sieve
from near_codes import brute_force, clustered_codes


def found(*arguments, **options):
    return sorted(
        row
        for hits in kernel.near_pairs(*arguments, **options)
        for row in zip(*map(np.ndarray.tolist, hits), strict=True)
    )


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(kernel, "BLOCK", 300)
    monkeypatch.setattr(kernel, "BATCH", 600)


@pytest.mark.parametrize(
    ("bits", "radius"),
    [(5, 1), (22, 0), (22, 3), (64, 10), (64, 64), (256, 31), (256, 48), (256, 80), (259, 30), (512, 100), (512, 240)],
)
def test_pairs_are_those_of_brute_force(bits, radius, small_blocks):
    codes = clustered_codes(700, bits, radius)
    left, right = codes[:290], codes[290:]
    assert found(codes, None, radius) == brute_force(codes, None, radius) != []
    assert found(left, right, radius) == brute_force(left, right, radius)
    assert found(right, left[:3], radius) == brute_force(right, left[:3], radius)


@pytest.mark.parametrize(
    "sieve", [Sieve(176, 1, 1), Sieve(88, 3, 1), Sieve(56, 5, 2), Sieve(8, 6, 2), Sieve(40, 7, 3), Sieve(36, 7, 2, 2)]
)
def test_every_sieve_keeps_the_pairs_on_the_radius(sieve, monkeypatch):
    """The flips are placed to make as many groups far as the radius allows."""
    monkeypatch.setattr(kernel, "_sieve_for", lambda *_: sieve)
    starts = sieve.edges(256)[:-1]
    places = (starts[:, None] + np.arange(sieve.step * sieve.levels)).ravel()
    radius = min(48, len(places) - sieve.step)
    flips = np.zeros((2, 256), bool)
    flips[0, places[:radius]] = flips[1, places[: radius + 1]] = True
    code = clustered_codes(1, 256, 0)
    assert found(code, code ^ np.packbits(flips, axis=1), radius) == [(0, 0, radius)]


@pytest.mark.parametrize("split", [100, 800])
@pytest.mark.parametrize("nearest", [1, 7])
def test_nearest_breaks_ties_by_row_where_every_pair_is_a_hit(split, nearest, small_blocks):
    codes = clustered_codes(900, 22, 4)
    left, right = codes[:split], codes[split:]
    assert found(left, right, 22, nearest) == brute_force(left, right, 22, nearest)


def test_nearest_counts_only_kept_pairs(small_blocks):
    codes = clustered_codes(900, 64, 30)
    expected = [(left, 2 * right, distance) for left, right, distance in brute_force(codes, codes[::2], 30, 3)]
    assert found(codes, codes, 30, 3, lambda _, right: right % 2 == 0) == expected


def test_a_flood_of_hits_comes_in_bounded_batches():
    sizes = [len(hits.left) for hits in kernel.near_pairs(np.zeros((2000, 32), np.uint8), None, 1)]
    assert sum(sizes) == 2000 * 1999 // 2
    assert max(sizes) <= 2 * kernel.BATCH


def test_an_empty_side_has_no_pairs():
    codes = clustered_codes(5, 64, 3)
    assert found(codes, codes[:0], 64) == found(codes[:0], None, 64) == []


def test_distance_matrix():
    codes = clustered_codes(40, 259, 50)
    assert distances(codes[:9], codes).ravel().tolist() == [row[2] for row in brute_force(codes[:9], codes, 259)]
