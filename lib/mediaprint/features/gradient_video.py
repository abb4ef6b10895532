"""Gradient features of a video: its active picture four times a second, and other framings less often."""

import math
from collections.abc import Iterator
from itertools import groupby

import numpy as np

from mediaprint.features.contract import Vectors
from mediaprint.features.gradient import PLAIN, TRIMMED, describe
from mediaprint.media.active_picture import Box, active_box
from mediaprint.media.sketches import sketch_of, square_of
from mediaprint.media.video import Frame, Video

RATE = 4
WINDOW_S = 2  # the active picture is found once in each window of absolute time
_SLACK_S = 0.14  # at 25 frames a second and more, this spans the usual run of three B-frames
_SIDE = 192  # leaves 64 pixels across a tall picture in a wide frame
# Centre crops of the active picture, by a sample's place in its second: the variant, and the share that is kept.
_CROPS = {0: (16, 0.85), 2: (17, 0.72)}


def video_vectors(video: Video, start_s: float, end_s: float) -> Iterator[Vectors]:
    first_s = start_s // WINDOW_S * WINDOW_S
    last_s = end_s if math.isinf(end_s) else math.ceil(end_s / WINDOW_S) * WINDOW_S
    frames = video.frames(RATE, first_s, last_s, _SIDE, _SLACK_S)
    for _, group in groupby(frames, lambda frame: frame.time_s // WINDOW_S):
        window = list(group)
        box = active_box(np.stack([frame.grey for frame in window[::3]]))
        yield _window_vectors([frame for frame in window if start_s <= frame.time_s < end_s], box)
    yield Vectors(np.empty((0, 0), np.float32), np.empty(0), np.empty(0, np.int16), damage=video.damage)


def _window_vectors(frames: list[Frame], box: Box) -> Vectors:
    values, times, variants, sketches = [], [], [], []
    for frame in frames:
        for position, (variant, part) in enumerate(_framings(frame, box)):
            square = square_of(frame.grey, part)
            if (vector := describe(square)) is None:
                break
            values.append(vector)
            times.append(frame.time_s)
            variants.append(variant)
            if position == 0:
                sketches.append(sketch_of(square, part, frame.grey.shape, frame.time_s))
    return Vectors(np.array(values, np.float32), np.array(times), np.array(variants, np.int16), b"".join(sketches))


def _framings(frame: Frame, box: Box) -> Iterator[tuple[int, Box]]:
    """The active picture comes first. The whole frame is kept too, for copies whose bars are not found."""
    whole = (0, 0, frame.grey.shape[1], frame.grey.shape[0])
    yield PLAIN if box == whole else TRIMMED, box
    place = int(frame.time_s * RATE) % RATE
    if place in _CROPS:
        variant, kept = _CROPS[place]
        yield variant, _centre(box, kept)
    elif box != whole:
        yield PLAIN, whole


def _centre(box: Box, kept: float) -> Box:
    left, top, right, bottom = box
    across, down = (round(length * (1 - kept) / 2) for length in (right - left, bottom - top))
    return left + across, top + down, right - across, bottom - down
