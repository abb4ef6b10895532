"""Open a file as what its content says it is."""

from __future__ import annotations

from typing import TYPE_CHECKING, BinaryIO

from mediaprint.errors import UnreadableMedia
from mediaprint.media.headers import MAX_BYTES
from mediaprint.media.sniff import HEAD_BYTES, sniff, undecoded_format
from mediaprint.media.stills import Still
from mediaprint.vocabulary import Status

if TYPE_CHECKING:
    from mediaprint.media.video import Video


def open_media(file: BinaryIO) -> Still | Video:
    """`file` is seekable and at its start. An animated GIF is a video."""
    head = file.read(HEAD_BYTES)
    if not head:
        raise UnreadableMedia(Status.EMPTY, "the file is empty")
    kind = sniff(head)
    if kind is None and (format := undecoded_format(head)):
        raise UnreadableMedia(Status.UNSUPPORTED, f"mediaprint does not decode {format} files")
    if kind is None:
        raise UnreadableMedia(Status.NOT_MEDIA, "not a known image or video format")
    if kind == "image":
        still = Still(_read_whole(file))
        if not still.is_animated_gif:
            return still
    from mediaprint.media.video import Video

    file.seek(0)
    return Video(file)


def _read_whole(file: BinaryIO) -> bytes:
    file.seek(0, 2)
    if (size := file.tell()) > MAX_BYTES:
        raise UnreadableMedia(
            Status.TOO_LARGE, f"{size >> 20} MiB is over the limit of {MAX_BYTES >> 20} MiB for a picture"
        )
    file.seek(0)
    return file.read()
