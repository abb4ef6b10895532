"""JPEG, PNG, WebP, GIF, BMP and TIFF files, from end to end. What is not known to be encoding counts."""

import io
import re
import struct
import zlib
from collections.abc import Iterator
from itertools import count

from PIL import TiffImagePlugin

from mediaprint.verify.same.inventory import metadata
from mediaprint.verify.same.inventory.fields import field
from mediaprint.verify.same.inventory.items import SRGB, Item, Kind, leftover, opaque

_JPEG_MARKER = re.compile(rb"\xff[^\x00\x01\xd0-\xd8\xff]")
_JPEG_ENCODING = re.compile(rb"\xe0(JFIF|JFXX|AVI1)|\xe2(ICC_PROFILE|MPF)\0|\xeeAdobe|\xecDucky.{0,12}\Z", re.DOTALL)
_XMP_HEADER = b"http://ns.adobe.com/xap/1.0/\0"
_PHOTOSHOP_HEADER = b"Photoshop 3.0\0"
# Resolution, print settings, thumbnails, quality, guides, slices, versions and checksums.
_PHOTOSHOP_ENCODING = {1005, 1011, 1013, 1016, 1030, 1032, 1033, 1036, 1037, 1044, 1049, 1050, 1057, 1061, 1062, 1064}
_PHOTOSHOP_ENCODING |= {1082, 1083, 10000}
_IPTC_RESOURCE = 1028
_PNG_ENCODING = set(b"IHDR PLTE IDAT IEND tRNS iCCP pHYs sBIT bKGD tIME hIST iDOT acTL fcTL fdAT".split())
_PNG_USUAL_COLOUR = {b"gAMA": (45455,), b"cHRM": (31270, 32900, 64000, 33000, 30000, 60000, 15000, 6000)}
_RAW_PROFILES = {"exif": metadata.exif, "app1": metadata.exif, "xmp": metadata.xmp, "iptc": metadata.iptc}
_LONGEST_TEXT = 16 << 20
_WEBP_ENCODING = {b"VP8 ", b"VP8L", b"VP8X", b"ALPH", b"ICCP", b"ANIM", b"ANMF"}
_TIFF_SPANS = ((273, 279), (324, 325), (513, 514))  # the offsets and lengths of strips, tiles and an old JPEG
_TIFF_SUB_IMAGES = 330


@metadata.or_its_bytes
def jpeg(data: bytes) -> Iterator[Item]:
    end = 2
    while (found := _JPEG_MARKER.search(data, end)) and found[0] != b"\xff\xd9":
        marker, start = data[found.end() - 1], found.end() + 2
        end = found.end() + int.from_bytes(data[found.end() : start])
        if marker >= 0xE0:
            yield from _jpeg_segment(marker, data[start:end])
    yield from leftover(data[found.end() :] if found else b"")


def _jpeg_segment(marker: int, body: bytes) -> Iterator[Item]:
    if body.startswith(b"Exif\0"):
        yield from metadata.exif(body)
    elif body.startswith(_XMP_HEADER):
        yield from metadata.xmp(body.removeprefix(_XMP_HEADER))
    elif body.startswith(_PHOTOSHOP_HEADER):
        yield from _photoshop(body.removeprefix(_PHOTOSHOP_HEADER))
    elif marker == 0xFE:
        yield from field("comment", metadata.text_of(body))
    elif not _JPEG_ENCODING.match(bytes([marker]) + body[:32]):
        yield from leftover(body)


@metadata.or_its_bytes
def _photoshop(data: bytes) -> Iterator[Item]:
    end = 0
    while data[end : end + 4] == b"8BIM":
        resource, start = int.from_bytes(data[end + 4 : end + 6]), end + 6 + (data[end + 6] + 2) // 2 * 2 + 4
        size = int.from_bytes(data[start - 4 : start])
        body, end = data[start : start + size], start + size + size % 2
        if resource not in _PHOTOSHOP_ENCODING:
            yield from metadata.iptc(body) if resource == _IPTC_RESOURCE else leftover(body)
    yield from leftover(data[end:])


@metadata.or_its_bytes
def png(data: bytes) -> Iterator[Item]:
    end, name = 8, b""
    while name != b"IEND" and end < len(data):
        size, name = struct.unpack_from(">I4s", data, end)
        if name not in _PNG_ENCODING:
            yield from _png_chunk(name, data[end + 8 : end + 8 + size])
        end += 12 + size
    yield from leftover(data[end:])


def _png_chunk(name: bytes, body: bytes) -> Iterator[Item]:
    if name in (b"tEXt", b"zTXt", b"iTXt"):
        yield from _png_text(name, body)
    elif name == b"eXIf":
        yield from metadata.exif(body)
    elif name == b"cICP":
        yield from metadata.colour_codes(body[0], body[1])
    elif name == b"sRGB":
        yield SRGB._replace(is_needed=False)
    elif usual := _PNG_USUAL_COLOUR.get(name):
        if any(abs(a - b) > 10 for a, b in zip(struct.unpack(f">{len(usual)}I", body), usual, strict=True)):
            yield opaque(Kind.PROFILE, name.decode(), body)
    else:
        yield opaque(Kind.UNKNOWN, name.hex(), body)


def _png_text(name: bytes, body: bytes) -> Iterator[Item]:
    key, _, text = body.partition(b"\0")
    is_compressed = name == b"zTXt" or (name == b"iTXt" and text[0])
    text = text[2:].split(b"\0", 2)[2] if name == b"iTXt" else text[name == b"zTXt" :]
    if is_compressed:
        text = (inflater := zlib.decompressobj()).decompress(text, _LONGEST_TEXT) + inflater.unconsumed_tail
    if key == b"XML:com.adobe.xmp":
        yield from metadata.xmp(text)
    elif key.startswith(b"Raw profile type ") and (read := _RAW_PROFILES.get(key[17:].decode().lower())):
        profile = bytes.fromhex(b"".join(text.split()[2:]).decode())
        yield from _photoshop(profile) if profile.startswith(b"8BIM") else read(profile)
    else:
        yield from field(metadata.text_of(key), metadata.text_of(text))


@metadata.or_its_bytes
def webp(data: bytes) -> Iterator[Item]:
    end, file_end = 12, 8 + int.from_bytes(data[4:8], "little")
    while end < file_end:
        name, size = struct.unpack_from("<4sI", data, end)
        if name not in _WEBP_ENCODING:
            read = {b"EXIF": metadata.exif, b"XMP ": metadata.xmp}.get(name, leftover)
            yield from read(data[end + 8 : end + 8 + size])
        end += 8 + size + size % 2
    yield from leftover(data[end:])


@metadata.or_its_bytes
def gif(data: bytes) -> Iterator[Item]:
    def palette_size(flags: int) -> int:
        return 6 << (flags & 7) if flags & 0x80 else 0

    end = 13 + palette_size(data[10])
    while end < len(data) and data[end] in b"!,":
        label = data[end + 1] if data[end] == ord("!") else None
        start = end = end + 2 if label else end + 11 + palette_size(data[end + 9])
        blocks = []
        while data[end]:
            blocks.append(data[end + 1 : end + 1 + data[end]])
            end += 1 + data[end]
        end += 1
        if label == 0xFE:
            yield from field("comment", metadata.text_of(b"".join(blocks)))
        elif label and blocks[:1] == [b"XMP DataXMP"]:  # which ignores the blocks, and ends in a ramp of 258 bytes
            yield from metadata.xmp(data[start + 12 : end - 258])
        elif label not in (None, 0xF9) and blocks[:1] not in ([b"NETSCAPE2.0"], [b"ImageMagick"]):
            yield from leftover(b"".join(blocks))
    yield from leftover(data[end:].removeprefix(b";"))


@metadata.or_its_bytes
def bmp(data: bytes) -> list[Item]:
    start, header_size, width, height, _, bits, packing, size = struct.unpack_from("<IIiiHHII", data, 10)
    is_plain = header_size >= 40 and packing in (0, 3)
    return leftover(data[start + ((width * bits + 31) // 32 * 4 * abs(height) if is_plain else size) :])


@metadata.or_its_bytes
def tiff(data: bytes) -> Iterator[Item]:
    file = _Watched(data)
    image = TiffImagePlugin.TiffImageFile(file)
    for page in count():
        try:
            image.seek(page)
        except EOFError:
            break
        tags = image.tag_v2
        if _TIFF_SUB_IMAGES in tags:
            yield opaque(Kind.PICTURES, "", data)
        yield from metadata.exif_fields(image.getexif())
        for offsets, lengths in _TIFF_SPANS:
            spans = zip(_several(tags.get(offsets, ())), _several(tags.get(lengths, ())), strict=False)
            file.reached = max([file.reached, *map(sum, spans)])
    yield from leftover(data[file.reached :])


def _several(value: int | tuple[int, ...]) -> tuple[int, ...]:
    return value if isinstance(value, tuple) else (value,)


class _Watched(io.BytesIO):
    """A TIFF has no end marker, so it ends where the last thing that it points to does."""

    reached = 0

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        self.reached = max(self.reached, self.tell())
        return data
