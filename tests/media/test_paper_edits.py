import numpy as np
import pytest
from scipy import signal

from mediaprint.media.paper_edits import PAPER_OPERATIONS
from sample_photos import photo

GREY = np.full((300, 400, 3), 128, np.uint8)


def edited(name, rgb, step):
    return PAPER_OPERATIONS[name].apply(rgb, step, np.random.default_rng(0))


@pytest.mark.parametrize("name", PAPER_OPERATIONS)
def test_ten_steps_change_the_picture_more_and_more(name):
    rgb, steps = photo("chelsea", 200), PAPER_OPERATIONS[name].steps
    changes = [np.abs(edited(name, rgb, step).astype(int) - rgb).mean() for step in steps[::3]]
    assert len(steps) == 10
    assert 0 < changes[0] < changes[1] < changes[2] < changes[3]


def test_the_wiener_filter_is_scipys():
    rgb = np.pad(photo("coffee", 200), ((8, 8), (8, 8), (0, 0)))  # SciPy pads with zeros
    expected = signal.wiener(rgb[..., 1] + 1e-3 * np.random.default_rng(0).random(rgb.shape[:2]), 5)
    assert np.abs(edited("wiener_filter", rgb, 5)[..., 1] - expected).max() < 0.6


def test_noise_has_the_stated_strength():
    assert np.var(edited("gaussian_noise", GREY, 0.01) / 255) == pytest.approx(0.01, rel=0.03)
    assert np.var(edited("speckle_noise", GREY, 0.01) / 128) == pytest.approx(0.01, rel=0.03)
    assert np.mean(edited("salt_and_pepper", GREY, 0.01) != 128) == pytest.approx(0.01, rel=0.05)


def test_the_watermark_spans_three_tenths_of_the_width():
    columns = np.flatnonzero((edited("watermark", GREY, 1.0) != 128).any(axis=(0, 2)))
    assert np.ptp(columns) == pytest.approx(120, abs=6)
