"""The `same` test for videos: dropping the copy would lose no picture and no sound. Doubt says no."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

import av
import cv2
import numpy as np

from mediaprint.fingerprint import Match
from mediaprint.media.video import Video
from mediaprint.media.video_container import open_container, picture_streams
from mediaprint.media.video_frames import Converter
from mediaprint.verify.same.small_print import is_page
from mediaprint.verify.same.sound import sound_is_kept
from mediaprint.verify.same.stills import is_one_shape
from mediaprint.verify.same.video_differences import RUN, Planes, planes_agree

_LEEWAY_S = 0.3  # alignment is not exact to the frame, so each frame finds its own partner this near
_HELD_BYTES = 1 << 30
_TRIES = 3


class _Picture(NamedTuple):
    time_s: float
    planes: Planes
    small: np.ndarray
    frame: av.VideoFrame


def covers(keeper: Video, copy: Video, matches: list[Match]) -> bool:
    """Whether `keeper` shows every frame of `copy`, in one stretch, and has its sound and subtitles.

    In `matches` the copy is the query. Both files are read again, in colour and at the smaller one's size.
    """
    large, small = sorted((keeper.info, copy.info), key=lambda info: (info.width, info.height), reverse=True)
    return (
        bool(matches)
        and is_one_shape(large, small)
        and _has_no_other_content(keeper, copy)
        and keeps_sound(keeper, copy, matches)
        and _shows_every_frame(keeper, copy, _offset_s(matches), (small.width, small.height))
        and not (keeper.damage or copy.damage)
    )


def keeps_sound(keeper: Video, copy: Video, matches: list[Match]) -> bool:
    """Whether each sound track of `copy` is silent or is also in `keeper`. In `matches` the copy is the query."""
    return not copy.info.has_audio or (bool(matches) and sound_is_kept(keeper, copy, _offset_s(matches)))


def _offset_s(matches: list[Match]) -> float:
    longest = max(matches, key=lambda match: (match.query_end_s or 0) - (match.query_start_s or 0))
    return (longest.reference_start_s or 0) - (longest.query_start_s or 0)


def _has_no_other_content(keeper: Video, copy: Video) -> bool:
    """A second picture stream, and WebM's separate alpha, are not compared. Subtitles must be the keeper's own."""
    with open_container(copy.file) as container:
        streams = picture_streams(container)
        if len(streams) > 1 or "alpha_mode" in map(str.lower, streams[0].metadata):
            return False
    try:
        return not (lines := _subtitles(copy)) or lines <= _subtitles(keeper)
    except av.FFmpegError:
        return False


def _subtitles(video: Video) -> set[int]:
    with open_container(video.file) as container:
        streams = container.streams.subtitles
        return {hash(bytes(packet)) for packet in container.demux(streams) if packet.size} if streams else set()


def _shows_every_frame(keeper: Video, copy: Video, offset_s: float, size: tuple[int, int]) -> bool:
    is_resized = (keeper.info.width, keeper.info.height) != (copy.info.width, copy.info.height)
    run, is_print = _Run(), False
    for picture, nearby in _with_neighbours(
        _pictures(copy, 0, size), _pictures(keeper, offset_s - _LEEWAY_S, size), offset_s
    ):
        if not nearby:
            return False
        nearby.sort(key=lambda other: cv2.norm(picture.small, other.small, cv2.NORM_L2SQR))
        if not run.count:
            is_print = _is_print(max((copy, picture), (keeper, nearby[0]), key=lambda side: side[0].info.width))
        fits = (other for other in nearby[:_TRIES] if planes_agree(picture.planes, other.planes, 1, is_print))
        # Shrinking can hide a changed digit.
        if (is_print and is_resized) or (partner := next(fits, None)) is None:
            return False
        run.add(picture.planes[:3] + partner.planes[:3])
        if run.count == RUN and not run.settle(is_print):
            return False
    return run.settle(is_print)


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
        yield _Picture(shown.time_s, planes, cv2.pyrDown(planes[0]), shown.frame)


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
        yield picture, list(held)
