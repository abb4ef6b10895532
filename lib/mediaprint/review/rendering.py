"""Pictures and short clips that any browser shows, made from a listed file. This runs in a decoding process.

All is encoded afresh, so neither a file's own bytes nor its metadata reach the page.
"""

import io
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np
from PIL import Image

from mediaprint.errors import StoreError, UnreadableMedia
from mediaprint.media.opening import open_media
from mediaprint.sources.content import Content, is_unchanged
from mediaprint.vocabulary import Status

LOSSLESS_PIXELS = 500_000  # a small picture is shown enlarged, where our own compression would show
CLIP_RATE, CLIP_SIDE = 24, 720


class PictureOrder(NamedTuple):
    location: Mapping[str, Any]
    side: int
    time_s: float | None  # by default a video's middle


class ClipOrder(NamedTuple):
    """Plays from `start_s` to `end_s`, which may be the earlier, in `length_s`."""

    location: Mapping[str, Any]
    start_s: float
    end_s: float
    length_s: float


class Picture(NamedTuple):
    data: bytes
    mime_type: str
    facts: dict[str, Any]


def render(order: PictureOrder | ClipOrder) -> Picture | bytes:
    with _opened(order.location) as media:
        return _picture(media, order) if isinstance(order, PictureOrder) else _clip(media, order)


@contextmanager
def _opened(location: Mapping[str, Any]) -> Iterator[Any]:
    if location["stamp"] is None or not is_unchanged(location):
        raise StoreError("changed or missing since it was indexed")
    with Content(location).open() as file:
        yield open_media(file)


def _picture(media: Any, order: PictureOrder) -> Picture:
    info, profile = media.info, None
    if info.kind == "image":
        # A JPEG is decoded at the scale that leaves about so many pixels along its short side.
        pixels = media.rgb(max(1, order.side * min(info.width, info.height) // max(info.width, info.height)))
        profile = media.header().info.get("icc_profile")
    else:
        pixels = media.frame_at((info.duration_s or 0) / 2 if order.time_s is None else order.time_s)
    image, file = Image.fromarray(pixels), io.BytesIO()
    image.thumbnail((order.side, order.side), Image.Resampling.BILINEAR)
    profile = profile if profile and profile[16:20] == b"RGB " else None
    if is_small := image.width * image.height <= LOSSLESS_PIXELS:
        image.save(file, "PNG", compress_level=1, icc_profile=profile)
    else:
        image.save(file, "JPEG", quality=95, subsampling=0, icc_profile=profile)
    facts = {name: getattr(info, name) for name in ("kind", "format", "width", "height", "duration_s", "has_audio")}
    return Picture(file.getvalue(), "image/png" if is_small else "image/jpeg", facts | {"size": order.location["size"]})


def _clip(video: Any, order: ClipOrder) -> bytes:
    import av

    if video.info.kind != "video":
        raise UnreadableMedia(Status.NO_VIDEO, "it is not a video")
    count = max(1, round(order.length_s * CLIP_RATE))
    times = order.start_s + (order.end_s - order.start_s) * (np.arange(count) + 0.5) / count
    frames = _frames_at(video, np.sort(times))
    file, stream = io.BytesIO(), None
    with av.open(file, "w", format="webm") as container:
        for number, rgb in enumerate(frames if order.end_s >= order.start_s else reversed(list(frames))):
            if stream is None:
                options = {"deadline": "realtime", "cpu-used": "8", "crf": "22", "b": "0", "lag-in-frames": "0"}
                stream = container.add_stream("libvpx-vp9", CLIP_RATE, options | {"g": str(CLIP_RATE)})
                stream.height, stream.width = rgb.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(rgb), "rgb24")
            frame.pts = number
            container.mux(stream.encode(frame))
        if stream is None:
            raise UnreadableMedia(Status.CORRUPT, f"no frame decodes at {order.start_s:.1f} s")
        container.mux(stream.encode(None))
    return file.getvalue()


def _frames_at(video: Any, times: np.ndarray) -> Iterator[np.ndarray]:
    """What is on screen at each of the rising times. The last frame stays."""
    done = 0
    frames: Iterator[Any] = chain(video.every_frame(float(times[0])), [None])
    for shown, following in pairwise(frames):
        due = int(np.searchsorted(times, following.time_s)) if following else len(times)
        if due > done:
            yield from [video.rgb(shown.frame, CLIP_SIDE)] * (due - done)
            done = due
        if done == len(times):
            return
