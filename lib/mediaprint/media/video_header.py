"""What a video's headers and first frame say about it."""

from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import BinaryIO

import av

from mediaprint.errors import UnreadableMedia
from mediaprint.fingerprint import MediaInfo
from mediaprint.media.matroska import segments
from mediaprint.media.video_container import codec_settings, main_stream, open_container
from mediaprint.media.video_frames import Display
from mediaprint.media.video_packets import clock_may_jump, timed_packets
from mediaprint.vocabulary import Status

_LONGEST_S = 1000 * 3600.0  # a header that claims more is wrong
_TIME_EACH_TRACK = ("mov", "avi", "matroska")  # elsewhere the sound may account for the duration
_PACKETS_TO_FIRST_FRAME = 2000  # a recording may start in the middle of a group of pictures


@dataclass(frozen=True)
class Header:
    info: MediaInfo
    display: Display
    origin: int  # the timestamp of time zero
    unit_s: float  # the length of one step of a timestamp
    promised_s: float | None  # how long the picture should last, where the container records that
    seeks: bool  # if not, a later stretch is reached by reading, though not decoding, all that precedes it
    stamps_order: bool  # AVI and bare streams stamp only the order of decoding: a frame is timed as it comes out
    joins: tuple[tuple[int, bytes], ...] = ()  # the first byte and the codec settings of each further joined file


def read_header(file: BinaryIO) -> Header:
    with open_container(file) as container:
        stream = main_stream(container)
        stamps_order = container.format.name in ("avi", "h264", "hevc")
        first = _first_frame(stream, stamps_order)
        unit_s = float(stream.time_base or 0)
        first_stamp = (first.dts if stamps_order else first.pts) or 0
        origin = _origin(stream, first_stamp, unit_s)
        display = Display.of(first, _pixel_aspect(stream))
        duration_s, promised_s = _durations(stream, unit_s)
        if duration_s and stream.start_time is not None and origin < first_stamp:
            duration_s += max(0, stream.start_time - origin) * unit_s
        parts = list(segments(file))
        may_be_joined = len(parts) > 1 or not all(part.is_sized for part in parts)
        if may_be_joined and duration_s:
            duration_s = max(duration_s, _measured_s(file, origin, unit_s))
        codec = stream.codec_context.codec.canonical_name
        info = MediaInfo("video", codec, display.width, display.height, duration_s, bool(container.streams.audio))
        seeks = not clock_may_jump(stream) and container.format.name not in ("gif", "mpegvideo", "h264", "hevc")
        joins = tuple((part.start, codec_settings(file, part.start)) for part in parts[1:])
        return Header(info, display, origin, unit_s, promised_s, seeks and not may_be_joined, stamps_order, joins)


def _first_frame(stream: av.VideoStream, patient: bool) -> av.VideoFrame:
    """Draining the decoder after a keyframe spares the frames that it would otherwise wait for."""
    decoder = stream.codec_context
    decoder.options["skip_loop_filter"] = "all"
    with suppress(av.FFmpegError):
        packets = islice(stream.container.demux(stream), _PACKETS_TO_FIRST_FRAME)  # type: ignore[attr-defined]
        for count, packet in enumerate(packets):
            with suppress(av.FFmpegError):
                frames = decoder.decode(packet)
                if not (frames or count or patient or packet.is_discard):
                    frames = decoder.decode(None)
                    decoder.flush_buffers()
                if frames:
                    return frames[0]
    raise UnreadableMedia(Status.CORRUPT, "no frame of the video decodes")


def _origin(stream: av.VideoStream, first_stamp: int, unit_s: float) -> int:
    """The first frame, so that a remuxed copy gets the same times; but a player's zero if sound starts well before."""
    start = stream.container.start_time  # type: ignore[attr-defined]
    lead_s = 0.0 if start is None else first_stamp * unit_s - start / av.time_base
    return first_stamp - round(lead_s / unit_s) if 0.5 < lead_s < 600 else first_stamp


def _pixel_aspect(stream: av.VideoStream) -> float:
    aspect = float(stream.sample_aspect_ratio or 1)
    return aspect if 1 / 8 <= aspect <= 8 else 1.0


def _durations(stream: av.VideoStream, unit_s: float) -> tuple[float | None, float | None]:
    """The best figure for the picture's length, and the same again if a shortfall from it means damage."""
    container = stream.container
    whole_s = (container.duration or 0) / av.time_base  # type: ignore[attr-defined]
    own_s = (stream.duration or 0) * unit_s
    if container.format.name == "avi":  # FFmpeg scales a cut file's duration to what is left
        own_s = stream.frames * unit_s or own_s
    if container.format.name.startswith("matroska"):  # which records where a track ends
        own_s = _clock_s(stream.metadata.get("DURATION", "")) or (whole_s if len(container.streams) == 1 else 0)
        own_s, whole_s = (end_s - (stream.start_time or 0) * unit_s for end_s in (own_s, whole_s))
    duration_s = next((length_s for length_s in (own_s, whole_s) if 0 < length_s < _LONGEST_S), None)
    return duration_s, duration_s if duration_s == own_s and container.format.name.startswith(
        _TIME_EACH_TRACK
    ) else None


def _measured_s(file: BinaryIO, origin: int, unit_s: float) -> float:
    end_s = 0.0
    with open_container(file) as container, suppress(av.FFmpegError):
        for timed in timed_packets(main_stream(container), origin):
            end_s = max(end_s, timed.time_s + (timed.packet.duration or 0) * unit_s)
    return end_s


def _clock_s(text: str) -> float:
    try:
        hours, minutes, seconds = map(float, text.split(":"))
    except ValueError:
        return 0.0
    return 3600 * hours + 60 * minutes + seconds
