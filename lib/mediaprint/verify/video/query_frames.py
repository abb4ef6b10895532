"""A query's frames, read again from its file a piece at a time, so that a long one takes no more memory."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from mediaprint.features.gradient_video import RATE, SLACK_S
from mediaprint.features.local_video import QUERY_SIDE
from mediaprint.media.video import Frame, Video
from mediaprint.verify.video.overlay import Overlay, best_cells

PIECE_S = 20
_KEPT_PIECES = 4


class QueryFrames:
    def __init__(self, video: Video, length_s: float) -> None:
        self._video, self._length_s = video, length_s
        self._piece = lru_cache(_KEPT_PIECES)(self._read)

    def between(self, start_s: float, end_s: float) -> Iterator[Frame]:
        start_s, end_s = max(0.0, start_s), min(end_s, self._length_s)
        for number in range(int(start_s // PIECE_S), math.ceil(end_s / PIECE_S)):
            yield from (frame for frame in self._piece(number) if start_s <= frame.time_s < end_s)

    def at(self, time_s: float) -> Frame | None:
        """The sample that is due in this quarter of a second."""
        due_s = math.floor(time_s * RATE) / RATE
        return next(self.between(due_s, due_s + 1 / RATE), None)

    def closest(
        self, picture: np.ndarray, warp: np.ndarray, near_s: float, within_s: float
    ) -> tuple[float, Overlay] | None:
        """Step from the frame at `near_s` toward the one that shows the picture best. The warp follows the camera."""
        frames = list(self.between(near_s - within_s, near_s + within_s))
        if not frames:
            return None
        start = int(np.argmin([abs(frame.time_s - near_s) for frame in frames]))
        first = Overlay(picture, frames[start].grey, warp)
        cells = best_cells(first.votes, first.inside)
        steps = [(frames[start].time_s, first.refined(cells))]
        for onward in (frames[start + 1 :], frames[:start][::-1]):
            last = steps[0][1]
            for frame in onward:
                overlay = Overlay(picture, frame.grey, last.warp).refined(cells)
                if overlay.support <= last.support:
                    break
                steps.append((frame.time_s, last := overlay))
        return max(steps, key=lambda step: step[1].support)

    def _read(self, number: int) -> list[Frame]:
        return list(self._video.frames(RATE, number * PIECE_S, (number + 1) * PIECE_S, QUERY_SIDE, SLACK_S))
