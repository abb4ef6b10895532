"""Matroska files that were joined end to end. Their header speaks of the first alone, and players show them all."""

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

_EBML = b"\x1a\x45\xdf\xa3"


class Segment(NamedTuple):
    """One of the joined files."""

    start: int
    size_at: range  # where its size is written
    is_sized: bool  # a live recording is not, and so hides whatever follows it


def segments(file: BinaryIO) -> Iterator[Segment]:
    length, position = file.seek(0, 2), 0
    while position < length and file.seek(position) == position and file.read(4) == _EBML:
        size_at = (_size(file) or 0) + file.tell() + len(_EBML)
        file.seek(min(size_at, length))
        size = _size(file)
        yield Segment(position, range(size_at, file.tell()), size is not None)
        position = length if size is None else file.tell() + size


def unsized(file: BinaryIO) -> dict[int, int]:
    """The bytes, by position, that turn each joined file's size into "unknown". Only then does FFmpeg read them all."""
    sizes = [segment.size_at for segment in segments(file)]
    return {
        position: 0xFF >> (len(size) - 1) if position == size.start else 0xFF
        for size in sizes * (len(sizes) > 1)
        for position in size
    }


def _size(file: BinaryIO) -> int | None:
    """The first byte's leading zeros count the bytes that follow. All ones mean unknown."""
    first = file.read(1)
    length = min(8, 9 - int.from_bytes(first).bit_length())
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(first + file.read(length - 1)) & unknown
    return None if size == unknown else size
