"""Opening a video container, and nothing that it refers to."""

import io
from contextlib import suppress
from typing import BinaryIO

import av
from av.container import InputContainer
from av.stream import Disposition

from mediaprint.errors import SetupError, UnreadableMedia
from mediaprint.media.matroska import unsized
from mediaprint.vocabulary import Status

# Only containers that hold their own data. Playlists (HLS, DASH, concat) would open other files and URLs, and
# FFmpeg's text and raw-pixel demuxers take almost anything for video. Sound formats are here to be named as such.
_DEMUXERS = (
    "mov,matroska,avi,mpegts,mpeg,gif,flv,asf,ogg,mxf,rm,ivf,yuv4mpegpipe,mpegvideo,h264,hevc,mp3,wav,flac,aac,aiff"
)
_OPTIONS = {"format_whitelist": _DEMUXERS, "protocol_whitelist": "none"}
_COMMON_DECODERS = {"h264", "hevc", "vp8", "vp9", "mpeg4", "mpeg2video"}
MAX_PIXELS = 8192 * 8192


class _Cursor:
    """A reading position of its own in a shared file. It has no name, so FFmpeg judges the content alone."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._position = 0
        self._changed = unsized(file)

    def read(self, size: int) -> bytes:
        self._file.seek(self._position)
        data = self._file.read(size)
        for position, byte in self._changed.items():
            if 0 <= (at := position - self._position) < len(data):
                data = data[:at] + bytes([byte]) + data[at + 1 :]
        self._position += len(data)
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        size = self._file.seek(0, io.SEEK_END)
        target = offset + {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: size}[whence]
        if not 0 <= target <= size:
            return -1  # a damaged index points anywhere, and that is no fault of the store
        self._position = target
        return target

    def tell(self) -> int:
        return self._position


def open_container(file: BinaryIO) -> InputContainer:
    try:
        return av.open(_Cursor(file), "r", container_options=_OPTIONS, options={"threads": "1"})
    except av.FFmpegError as error:
        raise UnreadableMedia(Status.CORRUPT, f"not a readable video: {error.strerror}") from None


def codec_settings(file: BinaryIO, start: int) -> bytes:
    """The extradata of the video that starts at this byte of a file."""
    file.seek(start)
    with suppress(UnreadableMedia), open_container(io.BytesIO(file.read(1 << 20))) as container:
        return main_stream(container).codec_context.extradata or b""
    return b""


def picture_streams(container: InputContainer) -> list[av.VideoStream]:
    """The video streams other than cover art, the largest first."""
    covers = Disposition.attached_pic | Disposition.timed_thumbnails
    streams = [stream for stream in container.streams.video if not stream.disposition & covers]
    return sorted(streams, key=_pixels, reverse=True)


def main_stream(container: InputContainer) -> av.VideoStream:
    """The stream that a player would show, set to decode on one thread: tasks supply the parallelism."""
    streams = picture_streams(container)
    if not streams:
        content = "only sound" if container.streams.audio else "no video stream"
        raise UnreadableMedia(Status.NO_VIDEO, f"the file has {content}")
    stream = streams[0]
    if stream.codec_context is None:
        if missing := _COMMON_DECODERS - av.codecs_available:
            raise SetupError(f"the installed PyAV has no decoder for {', '.join(sorted(missing))}")
        raise UnreadableMedia(Status.CORRUPT, "no decoder for the video's codec")
    if _pixels(stream) > MAX_PIXELS:
        raise UnreadableMedia(Status.TOO_LARGE, f"frames of {_pixels(stream):,} pixels exceed {MAX_PIXELS:,}")
    stream.codec_context.thread_count = 1
    stream.codec_context.options = {"max_pixels": str(2 * MAX_PIXELS)}  # FFmpeg counts its padding too
    return stream


def _pixels(stream: av.VideoStream) -> int:
    return stream.codec_context.width * stream.codec_context.height if stream.codec_context else 0
