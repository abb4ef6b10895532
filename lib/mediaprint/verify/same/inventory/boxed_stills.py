"""HEIC, AVIF and JPEG XL files. Their decoders show one picture of the many things that they can hold."""

import io
from collections import defaultdict
from collections.abc import Iterable, Iterator

from mediaprint.verify.same.inventory import metadata
from mediaprint.verify.same.inventory.boxes import PADDING, Box
from mediaprint.verify.same.inventory.items import Item, Kind, leftover, opaque

_PROPERTIES_OF_ENCODING = set(b"hvcC av1C ispe pixi pasp clap irot imir auxC colr rloc a1op a1lx lsel".split())
_ALPHA_TYPES = (b"urn:mpeg:hevc:2015:auxid:1\0", b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha\0")
_JXL_ENCODING = {b"JXL ", b"ftyp", b"jxll", b"jxli", b"jbrd", *PADDING}
_LONGEST_METADATA = 16 << 20


@metadata.or_its_bytes
def heif(data: bytes) -> Iterator[Item]:
    top = list(Box.around(data).children())
    parts = {box.name: box for box in next(box for box in top if box.name == b"meta").children(skip=4)}
    spans = dict(_locations(parts[b"iloc"], parts[b"idat"].start if b"idat" in parts else 0))
    contents = {item: b"".join(data[start:end] for start, end in extents) for item, extents in spans.items()}
    properties = [box for group in parts[b"iprp"].find(b"ipco") for box in group.children()]
    links = _references(parts.get(b"iref"))
    has_maps = any(box.name == b"auxC" and not box.read()[4:].startswith(_ALPHA_TYPES) for box in properties)
    primary = int.from_bytes(parts[b"pitm"].read()[4:])
    shown = _with_tiles({primary, *(() if has_maps else _sources(links[b"auxl"], primary))}, links)
    previews = {item for item, _ in links[b"thmb"]}
    previews = _with_tiles(previews | {item for item, to in links[b"auxl"] if to in previews}, links)
    maps = _with_tiles({item for item, _ in links[b"auxl"]}, links)
    for item, item_type in _item_types(parts[b"iinf"]):
        content = contents.get(item, b"")
        if item_type.startswith(b"Exif"):
            yield from _exif(content)
        elif item_type.startswith(b"mime") and b"rdf+xml" in item_type:
            yield from metadata.xmp(content)
        elif item not in shown | previews:
            is_map = item in maps or item_type.startswith(b"tmap")
            yield opaque(Kind.MAP if is_map else Kind.PICTURES, "", content)
    if any(map(_is_deep, properties)):  # only 8 bits are compared, so the rest must be the very same
        yield opaque(Kind.DEPTH, "", *(contents.get(item, b"") for item in sorted(shown)))
    yield from _properties(properties)
    yield from _outside_items(data, top, sorted(span for extents in spans.values() for span in extents))


@metadata.or_its_bytes
def jxl(data: bytes) -> Iterator[Item]:
    """The coded picture counts by its bytes: it may hold frames, layers, bits and colours that are not decoded."""
    boxes = [] if data.startswith(b"\xff\x0a") else list(Box.around(data).children())
    coded = [box.read()[4 * (box.name == b"jxlp") :] for box in boxes if box.name in (b"jxlc", b"jxlp")]
    yield opaque(Kind.UNKNOWN, "jxl", *coded or [data])
    for box in boxes:
        name, body = (box.name, box.read()) if box.name != b"brob" else _unpacked(box.read())
        if name not in {b"jxlc", b"jxlp", *_JXL_ENCODING}:
            yield from {b"Exif": _exif, b"xml ": metadata.xmp}.get(name, leftover)(body)


def _unpacked(body: bytes) -> tuple[bytes, bytes]:
    import pyarrow as pa

    with pa.CompressedInputStream(pa.BufferReader(body[4:]), "brotli") as stream:
        return body[:4], stream.read(_LONGEST_METADATA)


def _exif(content: bytes) -> Iterable[Item]:
    return metadata.exif(content[4 + int.from_bytes(content[:4]) :])


def _locations(iloc: Box, idat_start: int) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Each item with the spans of the file that hold it."""
    fields = io.BytesIO(iloc.read())

    def number(size: int) -> int:
        if len(digits := fields.read(size)) < size:
            raise EOFError
        return int.from_bytes(digits)

    version, _ = number(1), number(3)
    (offset_size, length_size), (base_size, index_size) = divmod(number(1), 16), divmod(number(1), 16)
    id_size = 4 if version == 2 else 2
    for _ in range(number(id_size)):
        item, is_in_idat, _ = number(id_size), version and number(2) & 15 == 1, number(2)
        base, extents = number(base_size) + (idat_start if is_in_idat else 0), []
        for _ in range(number(2)):
            number(index_size if version else 0)
            start = base + number(offset_size)
            extents.append((start, start + number(length_size)))
        yield item, extents


def _item_types(iinf: Box) -> Iterator[tuple[int, bytes]]:
    for entry in iinf.children(skip=8 if iinf.read(1)[0] else 6):
        body = entry.read()
        id_end = 8 if body[0] == 3 else 6
        yield int.from_bytes(body[4:id_end]), body[id_end + 2 :]


def _references(iref: Box | None) -> dict[bytes, list[tuple[int, int]]]:
    """By their kind, the references from one item to another."""
    links = defaultdict(list)
    size = 4 if iref and iref.read(1)[0] else 2
    for box in iref.children(skip=4) if iref else ():
        body = box.read()
        for start in range(size + 2, len(body), size):
            links[box.name].append((int.from_bytes(body[:size]), int.from_bytes(body[start : start + size])))
    return links


def _sources(links: list[tuple[int, int]], target: int) -> list[int]:
    return [item for item, to in links if to == target]


def _with_tiles(items: set[int], links: dict[bytes, list[tuple[int, int]]]) -> set[int]:
    return items | {tile for item, tile in links[b"dimg"] if item in items}


def _is_deep(box: Box) -> bool:
    match box.name:
        case b"hvcC":
            return box.read()[17] & 7 > 0
        case b"av1C":
            return box.read()[2] & 0x40 > 0
    return box.name == b"pixi" and max(box.read()[5:]) > 8


def _properties(properties: list[Box]) -> Iterator[Item]:
    for box in properties:
        if box.name == b"colr" and (body := box.read()).startswith(b"nclx"):
            yield from metadata.colour_codes(int.from_bytes(body[4:6]), int.from_bytes(body[6:8]))
        elif box.name not in _PROPERTIES_OF_ENCODING:
            yield from box.counted(Kind.OTHER)


def _outside_items(data: bytes, top: list[Box], spans: list[tuple[int, int]]) -> Iterator[Item]:
    """A sequence's frames, a motion photo's video, and whatever else no item claims."""
    for box in top[1:]:
        if box.name == b"ftyp":
            yield from leftover(data[box.start - 8 :])
            return
        if box.name == b"mdat":
            reached = box.start
            for start, end in [*(span for span in spans if box.start <= span[0] < box.end), (box.end, box.end)]:
                yield from leftover(data[reached:start])
                reached = max(reached, end)
        elif box.name == b"moov":  # its times of writing differ between equal sequences
            timings = box.find(b"trak", b"mdia", b"minf", b"stbl", b"stts")
            yield opaque(Kind.PICTURES, "timing", *(timing.read() for timing in timings))
        elif box.name != b"meta":
            yield from leftover(box.read())
