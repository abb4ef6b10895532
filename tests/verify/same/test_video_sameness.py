from functools import cache

import cv2
import numpy as np
import pytest

from mediaprint.fingerprint import Match
from mediaprint.verify.same.videos import covers, keeps_sound
from video_files import SOUND_RATE, footage, melody, opened, written

WHOLE = [Match(1, 0, True, 0, 2, 0, 2)]


@cache
def frames():
    return footage("astronaut", 2, size=(256, 160)).frames


@cache
def original():
    return written(frames(), options={"crf": "16"})


def labelled(rgb, text="Go"):
    return cv2.putText(rgb.copy(), text, (110, 140), cv2.FONT_HERSHEY_SIMPLEX, 0.45, (255, 255, 255), 1, cv2.LINE_AA)


def screen(total):
    page = np.full((240, 320, 3), 250, np.uint8)
    for row, line in enumerate(["Invoice 2041", "Paper, 5 reams", "Toner, black", f"Total {total}"]):
        cv2.putText(page, line, (20, 40 + 30 * row), cv2.FONT_HERSHEY_SIMPLEX, 0.4, (20, 20, 20), 1, cv2.LINE_AA)
    return [cv2.circle(page.copy(), (200 + 2 * index, 200), 4, (0, 0, 0), -1) for index in range(24)]


SAME = {
    "recompressed": lambda: written(frames(), options={"crf": "25"}),
    "downscaled": lambda: written([cv2.resize(rgb, (160, 100), interpolation=cv2.INTER_AREA) for rgb in frames()]),
    "vp9": lambda: written(frames(), "webm", "libvpx-vp9", options={"crf": "28", "cpu-used": "5"}),
    "half the frames": lambda: written(frames()[::2], rate=12),
    "stored sideways": lambda: written([np.rot90(rgb, -1) for rgb in frames()], rotation=(90,)),
}
CHANGED = {
    "logo": lambda: map(labelled, frames()),
    "brief subtitle": lambda: [labelled(rgb) if 30 <= index < 34 else rgb for index, rgb in enumerate(frames())],
    "crop": lambda: (cv2.resize(rgb[2:-2, 3:-3], (256, 160)) for rgb in frames()),
    "mirror": lambda: (rgb[:, ::-1] for rgb in frames()),
    "brighter": lambda: (cv2.convertScaleAbs(rgb, beta=8) for rgb in frames()),
    "warmer": lambda: (cv2.add(rgb, (12, 0, -12, 0)) for rgb in frames()),
    "inserted frame": lambda: [*frames()[:20], footage("coffee", 0.1, size=(256, 160)).frames[0], *frames()[20:]],
    "longer": lambda: footage("astronaut", 2.5, size=(256, 160)).frames,
}


@pytest.mark.parametrize("name", SAME)
def test_a_plain_copy_is_covered(name):
    assert covers(opened(original()), opened(SAME[name]()), WHOLE)


@pytest.mark.parametrize("name", CHANGED)
def test_a_changed_copy_is_not_covered(name):
    assert not covers(opened(original()), opened(written(list(CHANGED[name]()))), WHOLE)


def test_an_excerpt_is_covered_though_its_place_is_inexact():
    assert covers(opened(original()), opened(written(frames()[24:])), [Match(1, 0, True, 0, 1, 0.875, 1.875)])


def test_a_damaged_keeper_covers_nothing():
    data = written(frames(), "matroska")
    assert not covers(opened(data[: len(data) // 2]), opened(data), WHOLE)


def test_a_changed_digit_in_a_screen_recording():
    keeper = opened(written(screen("136.00"), options={"crf": "18"}))
    assert covers(keeper, opened(written(screen("136.00"))), WHOLE)
    assert not covers(keeper, opened(written(screen("138.00"))), WHOLE)
    assert not covers(keeper, opened(written([rgb[::4, ::4] for rgb in screen("138.00")])), WHOLE)


TUNE, STEREO = melody(6, 0), melody(6, 1, channels=2)
ASIDE = melody(6, 2) * (np.abs(np.arange(6 * SOUND_RATE) / SOUND_RATE - 5) < 0.3)
SOUNDS = {
    "the same": ([TUNE], [TUNE], True),
    "quieter": ([TUNE], [0.5 * TUNE], True),
    "no sound": ([TUNE], [], True),
    "a silent track": ([], [0 * TUNE], True),
    "mixed down": ([STEREO], [STEREO.mean(axis=0, keepdims=True)], True),
    "the keeper's second track": ([STEREO, TUNE], [TUNE], True),
    "a mute keeper": ([], [TUNE], False),
    "a dub": ([TUNE], [melody(6, 3)], False),
    "a brief quiet voice": ([TUNE], [(TUNE + 0.3 * ASIDE).astype(np.float32)], False),
    "an extra track": ([TUNE], [TUNE, STEREO], False),
    "stereo against mono": ([STEREO.mean(axis=0, keepdims=True)], [STEREO], False),
    "sound that goes on": ([TUNE[:, : 5 * SOUND_RATE]], [TUNE], False),
}


@pytest.mark.parametrize("name", SOUNDS)
def test_no_sound_may_be_lost(name):
    kept, copied, expected = SOUNDS[name]
    picture = [rgb[:32, :32] for rgb in frames()[:3]]
    keeper = opened(written(picture, sounds=kept))
    copy = opened(written(picture, "matroska", sounds=copied, sound_codec="libopus"))
    assert keeps_sound(keeper, copy, WHOLE) == covers(keeper, copy, WHOLE) == expected
