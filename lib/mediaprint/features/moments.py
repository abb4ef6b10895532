"""The video features of Radhakrishnan, Jiang and Bauer: 35 moment invariants of each frame, over 36 frames."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from mediaprint.errors import MediaprintError, UnreadableMedia
from mediaprint.features.contract import Features, Vectors
from mediaprint.features.moments_frames import RATE, Described, described_frames
from mediaprint.features.moments_window import COLUMNS, ROWS, normalised_windows

if TYPE_CHECKING:
    from mediaprint.media.video import Video

WINDOWS = ("normalised", "paper")


@dataclass(frozen=True)
class MomentsFeatures(Features):
    """A code is timed at the middle of its window, so a video's first and last 1.5 s have none of their own."""

    name: ClassVar[str] = "moments"
    kinds: ClassVar[tuple[str, ...]] = ("video",)
    matrix_shape: ClassVar[tuple[int, int]] = (ROWS, COLUMNS)
    rate: ClassVar[int] = RATE
    span_s: ClassVar[float] = COLUMNS / RATE

    window: str = "normalised"  # "paper" leaves the matrix as the paper has it

    def __post_init__(self) -> None:
        if self.window not in WINDOWS:
            raise MediaprintError(f"window must be {' or '.join(WINDOWS)}, not {self.window!r}.")

    def of_video(self, video: Video, start_s: float, end_s: float) -> Iterator[Vectors]:
        held, seen = Described.nothing(), 0
        for block in described_frames(video, start_s - self.span_s / 2, end_s + self.span_s / 2):
            held, seen = held.last(COLUMNS - 1).followed_by(block), seen + len(block.ticks)
            if len(held.ticks) >= COLUMNS:
                yield self._vectors(held, start_s, end_s)
        if start_s <= 0 and seen < COLUMNS and end_s >= self.span_s:
            if video.damage:
                raise UnreadableMedia("corrupt", video.damage)
            raise UnreadableMedia("unsupported", f"shorter than the {self.span_s:g} s that a moments code covers")
        yield Vectors(np.empty((0, ROWS * COLUMNS)), np.empty(0), np.empty(0, np.int16), damage=video.damage)

    def _vectors(self, frames: Described, start_s: float, end_s: float) -> Vectors:
        firsts, lasts = frames.ticks[: 1 - COLUMNS], frames.ticks[COLUMNS - 1 :]
        time_s = (firsts + COLUMNS // 2) / RATE
        shows_something = sliding_window_view(~frames.blank, COLUMNS).any(axis=1)
        wanted = (lasts - firsts == COLUMNS - 1) & shows_something & (time_s >= start_s) & (time_s < end_s)
        if self.window == "paper":
            windows = sliding_window_view(frames.invariants, COLUMNS, axis=0)
        else:
            windows = normalised_windows(frames.invariants)
        return Vectors(windows[wanted].reshape(-1, ROWS * COLUMNS), time_s[wanted], np.zeros(wanted.sum(), np.int16))
