"""Gradient features of a video, four times a second."""

from collections.abc import Iterator

import numpy as np

from mediaprint.features.contract import Vectors
from mediaprint.features.gradient import describe
from mediaprint.media.video import Video


def video_vectors(video: Video, start_s: float, end_s: float) -> Iterator[Vectors]:
    for frame in video.frames(4, start_s, end_s, 192, 0.14):
        if (values := describe(frame.grey)) is not None:
            yield Vectors(values[None], np.array([frame.time_s]), np.zeros(1, np.int16), None, video.damage)
