"""What a video container holds that FFmpeg passes over."""

from collections.abc import Iterator
from typing import BinaryIO

from mediaprint.verify.same.inventory import chunks, metadata
from mediaprint.verify.same.inventory.boxes import PADDING, STRAY, Box
from mediaprint.verify.same.inventory.items import Item, Kind

_STRUCTURE = {*b"ftyp mdat moof mfra sidx styp mvhd mvex iods tkhd edts mdia tref tapt hdlr keys".split(), *PADDING}
_READ_BY_FFMPEG = {b"loci", b"chpl", b"name", b"desc", b"ldes", b"cprt", b"covr", b"keyw"}
_READ_BY_FFMPEG |= {b"\xa9" + name for name in b"nam ART cmt day too swr enc xyz mak mod cpy des inf key".split()}
_PARENTS = {b"moov", b"trak", b"udta", b"meta", b"ilst"}
_XMP_UUID = bytes.fromhex("be7acfcb97a942e89c71999491e3afac")
_SPARE_BYTES = 4096
_EBML_SEGMENT = b"\x18\x53\x80\x67"


def outside_streams(file: BinaryIO, demuxer: str, packet_bytes: int) -> Iterator[Item]:
    whole = Box.around(file)
    match demuxer.partition(",")[0]:
        case "mov":
            yield from _boxes(whole)
            media = list(whole.find(b"mdat"))
            # Footage that an edit list hides, or a second file joined to the first.
            if (
                sum(box.end - box.start for box in media) > packet_bytes + _SPARE_BYTES
                or len([*whole.find(b"moov")]) > 1
            ):
                yield from (item for box in media for item in box.counted(Kind.UNKNOWN))
        case "matroska":
            yield from whole._replace(start=_matroska_end(whole)).counted(Kind.UNKNOWN)
        case "avi":
            yield from whole._replace(start=_avi_end(whole)).counted(Kind.UNKNOWN)
        case "gif":
            yield from chunks.gif(whole.read())


def _boxes(parent: Box) -> Iterator[Item]:
    has_version = parent.name == b"meta" and parent.read(4) == bytes(4)  # as in MP4, but not in QuickTime
    for box in parent.children(skip=4 * has_version):
        if box.name in _PARENTS:
            yield from _boxes(box)
        elif box.name == b"XMP_" or (box.name == b"uuid" and box.read(16) == _XMP_UUID):
            yield from metadata.xmp(box.read().removeprefix(_XMP_UUID))
        elif box.name not in _STRUCTURE | _READ_BY_FFMPEG and not (parent.name == b"ilst" and box.name[:1] == b"\0"):
            yield from box.counted(Kind.UNKNOWN if parent.name == STRAY else Kind.OTHER)


def _matroska_end(whole: Box) -> int:
    """Of the first segment, or of the file if the segment was written without its length."""
    head = whole.read(1024)
    start = head.find(_EBML_SEGMENT) + len(_EBML_SEGMENT)
    digits = 9 - head[start].bit_length()
    unknown = (1 << 7 * digits) - 1
    size = int.from_bytes(head[start : start + digits]) & unknown
    return whole.end if size == unknown else start + digits + size


def _avi_end(whole: Box) -> int:
    end = 0
    while (head := whole._replace(start=end).read(12)).startswith(b"RIFF") and (not end or head.endswith(b"AVIX")):
        end += 8 + int.from_bytes(head[4:8], "little")
    return end
