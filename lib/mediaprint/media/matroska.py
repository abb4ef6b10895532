"""Matroska files that were joined end to end. Their header speaks of the first alone, and players show them all."""

from collections.abc import Iterator
from typing import BinaryIO

_EBML = b"\x1a\x45\xdf\xa3"


def goes_on_past_its_header(file: BinaryIO) -> bool:
    """Whether another Matroska file follows the first, or might: a live recording does not state its size."""
    return [is_stated for _, _, is_stated in _segments(file)] != [True]


def unsized(file: BinaryIO) -> dict[int, int]:
    """The bytes, by position, that turn each joined file's size into "unknown". Only then does FFmpeg read them all."""
    segments = list(_segments(file))
    return {
        start + number: 0xFF if number else 0xFF >> (end - start - 1)
        for start, end, _ in segments * (len(segments) > 1)
        for number in range(end - start)
    }


def _segments(file: BinaryIO) -> Iterator[tuple[int, int, bool]]:
    """Where each Segment's size is written, and whether it is stated."""
    length, position = file.seek(0, 2), 0
    while position < length and file.seek(position) == position and file.read(4) == _EBML:
        start = (_size(file) or 0) + file.tell() + len(_EBML)
        file.seek(min(start, length))
        size = _size(file)
        yield start, file.tell(), size is not None
        position = length if size is None else file.tell() + size


def _size(file: BinaryIO) -> int | None:
    """The first byte's leading zeros count the bytes that follow. All ones mean unknown."""
    first = file.read(1)
    length = min(8, 9 - int.from_bytes(first).bit_length())
    unknown = (1 << 7 * length) - 1
    size = int.from_bytes(first + file.read(length - 1)) & unknown
    return None if size == unknown else size
