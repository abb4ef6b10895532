"""The pictures of a video that get local codes: its stored keyframes as a reference, and more frames as a query."""

from collections.abc import Iterator

import cv2
import numpy as np

from mediaprint.features.gradient_video import RATE, SLACK_S
from mediaprint.features.local import Density
from mediaprint.media.keyframes import Keyframes
from mediaprint.media.video import Video

QUERY_SIDE = 384  # pixels along a query's frame, of which an inset has a third
QUERY_FRAME = Density(288, 600, 8, 0.85)  # closer than a still is looked at: frames are soft, and never quite the same
# Samples from one query picture to the next. With keyframes 2 s apart, one in any three is then met within 1/8 s.
_STRIDE = 3
_UNCHANGED = 2  # grey levels, on average over a sixteenth of the picture
_LONGEST_GAP_S = 10.0


def reference_pictures(thumbnail: bytes | None) -> list[tuple[float, np.ndarray]]:
    keyframes = Keyframes(thumbnail)
    return list(_changing((keyframe.time_s, keyframe.grey) for keyframe in map(keyframes.at, range(len(keyframes)))))


def query_pictures(video: Video) -> Iterator[tuple[float, np.ndarray]]:
    return _changing(video.frames(RATE / _STRIDE, side=QUERY_SIDE, slack_s=SLACK_S))


def _changing(pictures: Iterator[tuple[float, np.ndarray]]) -> Iterator[tuple[float, np.ndarray]]:
    """A picture that stays the same is given only now and then."""
    last_s, last = -_LONGEST_GAP_S, np.empty(0)
    for time_s, grey in pictures:
        if time_s - last_s >= _LONGEST_GAP_S or grey.shape != last.shape or _differs(grey, last):
            last_s, last = time_s, grey
            yield time_s, grey


def _differs(grey: np.ndarray, other: np.ndarray) -> bool:
    """In any part, since an inset may be all that moves."""
    return bool(cv2.resize(cv2.absdiff(grey, other), (4, 4), interpolation=cv2.INTER_AREA).max() > _UNCHANGED)
