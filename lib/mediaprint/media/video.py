"""A video file as a stream of timed, upright frames."""

import math
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import av
import numpy as np

from mediaprint.errors import UnreadableMedia
from mediaprint.media.video_decoding import Decoding, Shown
from mediaprint.media.video_frames import Converter
from mediaprint.media.video_header import read_header
from mediaprint.media.video_packets import TICK_S
from mediaprint.vocabulary import Status

LONGEST_HOLD_S = 600.0  # a frame that stays longer is sampled no further, so a wild timestamp costs little


class Frame(NamedTuple):
    time_s: float
    grey: np.ndarray


class Video:
    """Any seekable binary file that holds video. Times count from the start of the picture."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        self.header = read_header(file)
        self.info = self.header.info
        self._faults: list[str] = []

    @property
    def damage(self) -> str | None:
        """The first fault that reading has met so far."""
        return self._faults[0] if self._faults else None

    def frames(
        self,
        rate: float,
        start_s: float = 0.0,
        end_s: float = math.inf,
        side: int = 256,
        slack_s: float = 0.0,
        deblocked: bool = False,
    ) -> Iterator[Frame]:
        """The grey picture at each multiple of 1 / `rate` in [start_s, end_s), at most `side` pixels long.

        With `slack_s`, a sample may take a frame up to that much later, and its time, which saves decoding.
        Unless `deblocked`, which takes longer, a poor stream drifts by a few grey levels between keyframes.
        No sample depends on the bounds.
        """
        converter, size = Converter(self.header.display), self.header.display.within(side)
        decoded = Decoding(self.file, self.header, self._faults).for_samples(start_s, rate, slack_s, deblocked)
        held, grey = None, np.empty(0)
        for due_s, shown in _sample(decoded, max(0, math.ceil(start_s * rate - 1e-9)), rate, slack_s):
            if due_s >= end_s:
                return
            if shown is not held:
                held, grey = shown, converter.grey(shown.frame, size)
            yield Frame(shown.time_s if shown.time_s > due_s + TICK_S else due_s, grey)

    def every_frame(self, start_s: float = 0.0) -> Iterator[Shown]:
        """Each frame, decoded exactly, from the one on screen at `start_s`."""
        on_screen = None
        for shown in Decoding(self.file, self.header, self._faults).in_full(start_s):
            if on_screen and shown.time_s > start_s + TICK_S:
                yield on_screen
            on_screen = shown
        if on_screen:
            yield on_screen

    def frame_at(self, time_s: float) -> np.ndarray:
        """The RGB picture on screen at that time, or the nearest that there is."""
        shown = next(self.every_frame(time_s), None)
        if shown is None:
            raise UnreadableMedia(Status.CORRUPT, f"no frame decodes at {time_s:.1f} s")
        return self.rgb(shown.frame)

    def rgb(self, frame: av.VideoFrame, side: float = math.inf) -> np.ndarray:
        """One of this video's frames as a player shows it, at most `side` pixels long."""
        return Converter(self.header.display).converted(frame, self.header.display.within(side))


def _sample(frames: Iterator[Shown], sample: int, rate: float, slack_s: float) -> Iterator[tuple[float, Shown]]:
    """From `sample` on, give each the first frame within its slack, or else the one already on screen."""
    held = None
    for shown in frames:
        first_served = math.floor((shown.time_s - max(slack_s, TICK_S)) * rate) + 1
        if held:
            yield from _hold(held, range(sample, first_served), rate)
        sample = max(sample, first_served)
        while sample / rate <= shown.time_s + TICK_S:
            yield sample / rate, shown
            sample += 1
        held = shown
    if held:
        yield from _hold(held, range(sample, math.ceil((held.end_s - TICK_S) * rate)), rate)


def _hold(shown: Shown, samples: range, rate: float) -> Iterator[tuple[float, Shown]]:
    for sample in range(samples.start, min(samples.stop, math.ceil((shown.time_s + LONGEST_HOLD_S) * rate))):
        yield sample / rate, shown
