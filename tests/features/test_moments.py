import io
import math
from itertools import pairwise

import cv2
import numpy as np
import pytest

from corpus import drift, texture
from mediaprint.errors import MediaprintError, UnreadableMedia
from mediaprint.features import hu
from mediaprint.features.moments import MomentsFeatures
from mediaprint.hamming.distances import paired_distances
from mediaprint.media.video import Video
from mediaprint.media.video_clips import Clip, as_video, encode_clip
from mediaprint.models.catalog import builtin_model
from mediaprint.verify.video.alignment import align
from mediaprint.verify.video.lookup import seeds_between

FRAMES = drift(1, 16, rate=12)


def vectors(video, window, start_s=0.0, end_s=math.inf):
    chunks = list(MomentsFeatures(window).of_video(video, start_s, end_s))
    return np.vstack([chunk.values for chunk in chunks]), np.concatenate([chunk.time_s for chunk in chunks])


def fingerprint(frames, crf=20):
    return builtin_model("moments").fingerprint(as_video(Clip(frames, 12, crf)))


def error_rate(one, other):
    return paired_distances(one.codes, other.codes).mean() / builtin_model("moments").bits


def opencv_invariants(grey):
    rows, columns = np.indices(grey.shape)
    circles = (np.hypot(rows - 59.5, columns - 79.5) <= radius for radius in (12, 24, 36, 48, 60))
    return np.array([cv2.HuMoments(cv2.moments(grey * inside / grey[inside].mean())).ravel() for inside in circles])


def test_the_invariants_are_opencvs():
    greys = np.stack([frame[..., 0] for frame in FRAMES[::40]])
    np.testing.assert_allclose(hu.hu_invariants(hu.circle_moments(greys)), list(map(opencv_invariants, greys)), 1e-6)


def test_the_papers_matrix_has_a_column_per_frame_and_a_row_per_invariant():
    video = as_video(Clip(FRAMES[:48], 12))
    values, time_s = vectors(video, "paper")
    expected = np.array(
        [hu.rooted(opencv_invariants(frame.grey)).ravel() for frame in video.frames(12, deblocked=True)]
    )
    np.testing.assert_allclose(time_s, 1.5 + np.arange(13) / 12)
    np.testing.assert_allclose(values[5].reshape(35, 36), expected[5:41].T, atol=1e-6)


@pytest.mark.parametrize("window", ["paper", "normalised"])
def test_splitting_a_file_changes_no_value(window):
    barred = [np.pad(frame[20:-20], ((20, 20), (0, 0), (0, 0))) for frame in FRAMES[:70]]
    video = as_video(Clip(barred + FRAMES[70:], 12))
    whole = vectors(video, window)
    parts = [vectors(video, window, *span) for span in pairwise((0, 1, 1.5, 4.3, 6, 7.51, 15, 30, math.inf))]
    for expected, pieces in zip(whole, zip(*parts, strict=True), strict=True):
        assert np.array_equal(np.concatenate(pieces), expected)


@pytest.mark.parametrize(
    "edit",
    [
        lambda frame: np.pad(frame, ((30, 30), (0, 0), (0, 0))),
        lambda frame: np.pad(frame, ((0, 0), (40, 40), (0, 0))),
        lambda frame: frame[:, ::-1],
        lambda frame: frame // 2,
        lambda frame: cv2.resize(frame, (480, 270)),
    ],
    ids=["letterbox", "pillarbox", "mirror", "darker", "stretched"],
)
def test_codes_survive(edit):
    assert error_rate(fingerprint(FRAMES[:60]), fingerprint([edit(frame) for frame in FRAMES[:60]])) < 0.08


def test_still_scenes_keep_their_own_codes_under_noise():
    rng = np.random.default_rng(0)
    one, other = (np.asarray(texture(seed)) for seed in (1, 2))
    noisy = [np.clip(one + rng.normal(0, 3, one.shape), 0, 255).astype(np.uint8) for _ in range(48)]
    assert error_rate(fingerprint([one] * 48), fingerprint(noisy)) < 0.15
    assert error_rate(fingerprint([one] * 48), fingerprint([other] * 48)) > 0.3


def test_an_excerpt_is_placed():
    model, excerpt, whole = builtin_model("moments"), fingerprint(FRAMES[60:144], crf=32), fingerprint(FRAMES)
    (match,) = align(model, excerpt, whole, seeds_between(model, excerpt, whole))
    times = match.query_start_s, match.query_end_s, match.reference_start_s, match.reference_end_s
    assert times == pytest.approx((0, 7, 5, 12), abs=0.3)


def test_only_windows_that_show_nothing_lack_a_code():
    found = fingerprint([np.zeros_like(FRAMES[0])] * 60 + FRAMES[:24])
    np.testing.assert_allclose(found.time_s, np.arange(43, 67) / 12)


def test_a_video_shorter_than_the_window_says_so():
    with pytest.raises(UnreadableMedia, match="shorter than the 3 s"):
        fingerprint(FRAMES[:35])
    assert len(fingerprint(FRAMES[:36]).codes) == 1


def test_damage_is_passed_on():
    data = bytearray(encode_clip(Clip(FRAMES, 12)))
    data[len(data) // 2 : len(data) * 3 // 4] = bytes(len(data) * 3 // 4 - len(data) // 2)
    found = builtin_model("moments").fingerprint(Video(io.BytesIO(data)))
    assert found.damage and len(found.codes)


def test_an_unknown_window_is_refused():
    with pytest.raises(MediaprintError, match="normalised or paper"):
        MomentsFeatures("raw")
