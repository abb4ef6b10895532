"""Whether one video shows every frame of another, in one segment."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import av
import cv2
import numpy as np

from mediaprint.media.video import Video
from mediaprint.media.video_frames import Converter
from mediaprint.verify.same import verdict as words
from mediaprint.verify.same.small_print import is_page
from mediaprint.verify.same.video_detail import Detail, Seen
from mediaprint.verify.same.video_differences import RUN, Planes, planes_agree

_LEEWAY_S = 0.3  # alignment is not exact to the frame, so each frame finds its own partner this near
_HELD_BYTES = 1 << 30
_TRIES = 3


class _Picture(NamedTuple):
    time_s: float
    end_s: float
    planes: Planes
    small: np.ndarray
    frame: av.VideoFrame


def lay_over(keeper: Video, copy: Video, offset_s: float, size: tuple[int, int]) -> Detail | str:
    """The detail of the paired frames, or why some frame of the copy has no partner."""
    is_resized = (keeper.info.width, keeper.info.height) != (copy.info.width, copy.info.height)
    run, detail, is_print, time_s = _Run(), Detail(keeper, copy), False, 0.0
    for picture, nearby in _with_neighbours(
        _pictures(copy, 0, size), _pictures(keeper, offset_s - _LEEWAY_S, size), offset_s
    ):
        if not nearby:
            return words.MORE_FOOTAGE
        nearby.sort(key=lambda other: abs(other.time_s - picture.time_s - offset_s))  # which breaks ties
        nearby.sort(key=lambda other: cv2.norm(picture.small, other.small, cv2.NORM_L2SQR))
        if not run.count:
            is_print = _is_print(max((copy, picture), (keeper, nearby[0]), key=lambda side: side[0].info.width))
        if is_print and is_resized:
            return words.PRINT
        fits = (other for other in nearby[:_TRIES] if planes_agree(picture.planes, other.planes, 1, is_print))
        time_s, partner = picture.time_s, next(fits, None)
        if partner is None:
            return words.differs_at(time_s)
        detail.add(Seen(partner.planes[0], partner.frame), Seen(picture.planes[0], picture.frame))
        run.add(picture.planes[:3] + partner.planes[:3])
        if run.count == RUN and not run.settle(is_print):
            return words.differs_at(time_s)
    return detail if run.settle(is_print) else words.differs_at(time_s)


def _is_print(side: tuple[Video, _Picture]) -> bool:
    video, picture = side
    return is_page(Converter(video.header.display).grey(picture.frame, (video.info.width, video.info.height)))


class _Run:
    """Sums of both sides' planes over consecutive frames."""

    def __init__(self) -> None:
        self.count = 0
        self._sums: Planes = []

    def add(self, planes: Planes) -> None:
        self._sums = self._sums or [np.zeros(plane.shape, np.uint16) for plane in planes]
        for total, plane in zip(self._sums, planes, strict=True):
            total += plane
        self.count += 1

    def settle(self, is_print: bool) -> bool:
        """Whether the two sides' means agree. The next run starts empty."""
        means = [cv2.convertScaleAbs(total, alpha=1 / self.count) for total in self._sums]
        count, self.count, self._sums = self.count, 0, []
        return not count or planes_agree(means[:3], means[3:], count, is_print)


def _pictures(video: Video, start_s: float, size: tuple[int, int]) -> Iterator[_Picture]:
    converter = Converter(video.header.display)
    for shown in video.every_frame(max(0.0, start_s)):
        planes = converter.planes(shown.frame, size)
        yield _Picture(shown.time_s, shown.end_s, planes, cv2.pyrDown(planes[0]), shown.frame)


def _with_neighbours(
    copy: Iterator[_Picture], keeper: Iterator[_Picture], offset_s: float
) -> Iterator[tuple[_Picture, list[_Picture]]]:
    """Each of the copy's pictures, with those that the keeper has on screen at about that time."""
    held: deque[_Picture] = deque()
    coming = next(keeper, None)
    for picture in copy:
        time_s = picture.time_s + offset_s
        while coming and coming.time_s <= time_s + _LEEWAY_S:
            held.append(coming)
            coming = next(keeper, None)
            if 4 * len(held) * held[0].frame.width * held[0].frame.height > _HELD_BYTES:
                held.popleft()
        while len(held) > 1 and held[1].time_s <= time_s - _LEEWAY_S:
            held.popleft()
        # A still scene looks the same after the keeper has ended.
        has_ended = not coming and bool(held) and held[-1].end_s < time_s - _LEEWAY_S
        yield picture, [] if has_ended else list(held)
