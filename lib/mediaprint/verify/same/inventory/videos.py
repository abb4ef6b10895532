"""The inventory of a video file. Its picture and sound are compared apart from this."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import av
from blake3 import blake3

from mediaprint.media.video import Video
from mediaprint.media.video_container import main_stream, open_container
from mediaprint.verify.same.inventory import metadata
from mediaprint.verify.same.inventory.boxes import Box
from mediaprint.verify.same.inventory.containers import outside_streams
from mediaprint.verify.same.inventory.fields import field
from mediaprint.verify.same.inventory.items import Inventory, Item, Kind, opaque

_SIDE_DATA = {
    Kind.DEPTH: ("MASTERING_DISPLAY_METADATA", "CONTENT_LIGHT_LEVEL", "DYNAMIC_HDR_PLUS", "DYNAMIC_HDR_VIVID"),
    Kind.OTHER: ("STEREO3D", "SPHERICAL"),
}
_CAPTIONS = re.compile(rb"(?:\xb5\x00\x31|\x00\x01\xb2)GA94\x03(.)", re.DOTALL)
_RECORDING_NOTES = re.compile(rb"\x20\x0c\x9a\x66MDPM.{41}", re.DOTALL)  # where camcorders keep the time
_DOLBY_VISION_UNITS, _H264_VIEW_UNITS = (62, 63), (20, 21)


def video_inventory(video: Video) -> Inventory:
    with open_container(video.file) as container:
        items = [*_tags(container.metadata), *_chapters(container)]
        main = main_stream(container)
        for stream in container.streams:
            items += _stream(stream, video, is_main=stream is main)
        contents = _Packets(main)
        for packet in container.demux():
            contents.add(packet)
        items += [*contents.items(), *outside_streams(video.file, container.format.name, contents.size)]
    return frozenset([*items, *_colour(next(video.every_frame()).frame)])


def _tags(tags: Mapping[str, str]) -> Iterator[Item]:
    for name, value in tags.items():
        if (name, value) != ("language", "und"):
            yield from field(name.removesuffix("-eng"), value.encode(errors="backslashreplace").decode())


def _chapters(container: Any) -> Iterator[Item]:
    for chapter in container.chapters():
        start_s = float(chapter["start"] * (chapter["time_base"] or 0))
        yield Item(Kind.CHAPTERS, f"{start_s:.1f}", str(sorted(chapter["metadata"].values())))


def _stream(stream: Any, video: Video, is_main: bool) -> Iterator[Item]:
    yield from _tags({name: value for name, value in stream.metadata.items() if not (is_main and name == "language")})
    if is_main and "alpha_mode" in map(str.lower, stream.metadata):  # WebM's opacity, which we do not decode
        yield from Box.around(video.file).counted(Kind.BANDS)
    if stream.type == "attachment":
        yield opaque(Kind.ATTACHMENT, "", stream.data)
    elif stream.type == "audio" and stream.codec_context and not stream.codec_context.codec.lossy:
        yield Item(Kind.SOUND, "", "")


def _colour(frame: av.VideoFrame) -> Iterator[Item]:
    layout = frame.format
    yield from (Item(Kind.DEPTH, "bits", str(bits)) for bits in range(9, layout.components[0].bits + 1))
    if not layout.has_palette and not layout.is_rgb and len(layout.components) >= 3:
        sides = {"across": layout.chroma_width(8), "down": layout.chroma_height(8)}
        yield from (Item(Kind.CHROMA, side, "") for side, samples in sides.items() if samples == 8)
    yield from metadata.colour_codes(int(frame.color_primaries), int(frame.color_trc))
    for kind, names in _SIDE_DATA.items():
        yield from (Item(kind, name, "") for name in names if frame.side_data.get(name))
    if profile := frame.side_data.get("ICC_PROFILE"):
        yield from metadata.icc(bytes(profile))


class _Packets:
    """What the packets hold beside the main picture and the sound."""

    def __init__(self, main: av.VideoStream) -> None:
        self.size = 0
        self._main, self._codec = main, main.codec_context.codec.canonical_name
        self._has_lengths = (main.codec_context.extradata or b"\0")[0] == 1  # else start codes divide the units
        self._digests: dict[tuple[Kind, int], blake3] = defaultdict(blake3)
        self._lines: set[Item] = set()
        self._captions: list[bytes] = []

    def add(self, packet: Any) -> None:
        self.size += packet.size
        if not packet.size or packet.stream.type == "audio":
            return
        data, stream = bytes(packet), packet.stream
        if stream is self._main:
            self._add_picture(data)
        elif stream.type == "subtitle":
            if data.strip(b"\0"):
                self._lines.add(opaque(Kind.SUBTITLES, "", data))
        else:
            self._digests[Kind.PICTURES if stream.type == "video" else Kind.TRACK, stream.index].update(data)

    def items(self) -> Iterator[Item]:
        yield from self._lines
        yield from (Item(kind, "", digest.hexdigest(16)) for (kind, _), digest in self._digests.items())
        if self._captions:  # sorted, since encoders store frames in orders of their own
            yield opaque(Kind.SUBTITLES, "in the picture stream", *sorted(self._captions))

    def _add_picture(self, data: bytes) -> None:
        if b"GA94" in data:
            self._captions += (data[found.end() :][: 1 + 3 * (found[1][0] & 31)] for found in _CAPTIONS.finditer(data))
        if b"MDPM" in data and (notes := _RECORDING_NOTES.search(data)):
            self._digests[Kind.CAMERA, 0].update(notes[0])
        for unit in self._units(data) if self._codec in ("h264", "hevc") else ():
            if kind := self._kind_of(int.from_bytes(unit[:2])):
                self._digests[kind, self._main.index].update(unit)

    def _kind_of(self, header: int) -> Kind | None:
        """Of a unit that decoders pass over: a second eye, or an enhancement of colour."""
        if self._codec == "h264":
            return Kind.VIEW if header >> 8 & 31 in _H264_VIEW_UNITS else None
        return Kind.DEPTH if header >> 9 & 63 in _DOLBY_VISION_UNITS else Kind.VIEW if header >> 3 & 63 else None

    def _units(self, data: bytes) -> Iterator[bytes]:
        if not self._has_lengths:
            yield from data.split(b"\0\0\1")[1:]
            return
        end = 0
        while (start := end + 4) < len(data):
            end = start + int.from_bytes(data[start - 4 : start])
            yield data[start:end]
