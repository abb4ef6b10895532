"""A video's sound tracks, read piece by piece on the picture's clock."""

from collections.abc import Iterator
from itertools import chain

import av
import numpy as np

from mediaprint.media.video import Video
from mediaprint.media.video_container import open_container

SAMPLE_RATE = 16_000


def channel_counts(video: Video) -> list[int]:
    """One per sound track; 0 where there is no decoder for it."""
    with open_container(video.file) as container:
        return [
            stream.codec_context.layout.nb_channels if stream.codec_context else 0 for stream in container.streams.audio
        ]


class Sound:
    """One track, mixed to `channels` channels. Positions count samples from the picture's time zero."""

    def __init__(self, video: Video, track: int, channels: int) -> None:
        self._pieces = _pieces(video, track, channels)
        self._held: np.ndarray
        self.start, self._held = next(self._pieces, (0, np.empty((channels, 0), np.float32)))
        self._held_from = self.start
        self.end: int | None = None  # known once reading has reached it

    def between(self, start: int, stop: int) -> np.ndarray:
        """Samples as (channel, position), silent outside the track. `start` must never go back."""
        parts, reached = [self._held], self._held_from + self._held.shape[1]
        while reached < stop and self.end is None:
            if reached <= start:
                parts, self._held_from = [self._held[:, :0]], reached
            if (piece := next(self._pieces, None)) is None:
                self.end = reached
            else:
                parts.append(piece[1])
                reached += piece[1].shape[1]
        passed = min(max(start, self._held_from), reached)
        self._held, self._held_from = np.hstack(parts)[:, passed - self._held_from :], passed
        samples = np.zeros((len(self._held), stop - start), np.float32)
        if start <= passed < stop:
            wanted = self._held[:, : stop - passed]
            samples[:, passed - start : passed - start + wanted.shape[1]] = wanted
        return samples


def _pieces(video: Video, track: int, channels: int) -> Iterator[tuple[int, np.ndarray]]:
    origin_s = video.header.origin * video.header.unit_s
    resampler = av.AudioResampler("fltp", f"{channels}c", SAMPLE_RATE, frame_size=SAMPLE_RATE // 2)
    with open_container(video.file) as container:
        for frame in chain(container.decode(audio=track), [None]):
            for piece in resampler.resample(frame):
                yield round(((piece.time or 0.0) - origin_s) * SAMPLE_RATE), piece.to_ndarray()
