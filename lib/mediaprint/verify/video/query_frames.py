"""A query's frames, read again from its file a piece at a time, so that a long one takes no more memory."""

import math
from collections.abc import Iterator
from functools import lru_cache

from mediaprint.features.gradient_video import RATE, SLACK_S
from mediaprint.features.local_video import QUERY_SIDE
from mediaprint.media.video import Frame, Video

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

    def near(self, time_s: float, within_s: float) -> list[Frame]:
        """The nearest first."""
        return sorted(self.between(time_s - within_s, time_s + within_s), key=lambda frame: abs(frame.time_s - time_s))

    def _read(self, number: int) -> list[Frame]:
        return list(self._video.frames(RATE, number * PIECE_S, (number + 1) * PIECE_S, QUERY_SIDE, SLACK_S))
