"""EXIF, XMP, IPTC and colour profiles as items. A block that does not parse counts by its bytes."""

import io
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import wraps
from numbers import Real
from typing import Any
from xml.etree import ElementTree

from PIL import ExifTags, Image

from mediaprint.verify.same.inventory.fields import field
from mediaprint.verify.same.inventory.items import SRGB, Item, Kind, opaque

Reader = Callable[[bytes], Iterable[Item]]
_Tag = ExifTags.Base
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"
_EMPTY_EXIF_BYTES = 32
_IPTC_NAMES = {
    (1, 0): "record version", (1, 90): "coded character set", (2, 0): "record version", (2, 5): "title",
    (2, 25): "keywords", (2, 55): "date created", (2, 60): "time created", (2, 80): "byline", (2, 90): "city",
    (2, 92): "location", (2, 95): "state", (2, 101): "country", (2, 105): "headline", (2, 110): "credit",
    (2, 116): "copyright", (2, 120): "caption",
}  # fmt: skip
_SRGB_PRIMARIES = (0.4361, 0.2225, 0.0139, 0.3851, 0.7169, 0.0971, 0.1431, 0.0606, 0.7141)  # XYZ under D50
_ICC_HEADER_BYTES = 128  # which hold the time of writing
_USUAL_PRIMARIES, _USUAL_TRANSFERS = {0, 1, 2, 5, 6, 7}, {0, 1, 2, 4, 5, 6, 7, 13, 14, 15}  # code points of H.273


def or_its_bytes(read: Reader) -> Reader:
    @wraps(read)
    def careful(data: bytes) -> list[Item]:
        try:
            with warnings.catch_warnings(action="error", category=UserWarning):  # Pillow's way to say that it skips
                return list(read(data))
        except (ImportError, MemoryError):
            raise
        except Exception:  # parsers raise all sorts on damaged input
            return [opaque(Kind.UNKNOWN, read.__name__, data)]

    return careful


def text_of(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("latin-1")


@or_its_bytes
def exif(data: bytes) -> Iterable[Item]:
    tags = Image.Exif()
    tags.load(data)
    if not tags and len(data) > _EMPTY_EXIF_BYTES:
        raise ValueError("no field was read")
    return exif_fields(tags)


def exif_fields(tags: Image.Exif) -> Iterator[Item]:
    main = {**tags, **tags.get_ifd(ExifTags.IFD.Exif)}
    if _Tag.DateTimeOriginal in main:  # beside which this is only the time of saving
        main.pop(_Tag.DateTime, None)
    space = main.pop(_Tag.ColorSpace, None)
    interop = tags.get_ifd(ExifTags.IFD.Interop) if ExifTags.IFD.Interop in main else {}
    if space == 2 or interop.get(1) == "R03":
        yield Item(Kind.PROFILE, "", "Adobe RGB")
    elif space == 1:
        yield SRGB._replace(is_needed=False)
    for tag, read in ((_Tag.XMLPacket, xmp), (_Tag.IPTCNAA, iptc), (_Tag.InterColorProfile, icc)):
        if isinstance(main.get(tag), bytes):
            yield from read(main.pop(tag))
    yield from _tags(main, ExifTags.TAGS)
    yield from _tags(tags.get_ifd(ExifTags.IFD.GPSInfo), ExifTags.GPSTAGS)


def _tags(values: Mapping[int, Any], names: Mapping[int, str]) -> Iterator[Item]:
    from PIL import TiffTags

    for tag, value in values.items():
        name = names.get(tag) or TiffTags.lookup(tag).name.replace("unknown", f"tag {tag}")
        if isinstance(value, bytes) and name.startswith("XP"):
            value = value.decode("utf-16-le", "backslashreplace")
        elif isinstance(value, bytes) and name == "UserComment":
            value = value[8:] if value.startswith((b"ASCII", b"UNICODE", bytes(8))) else value
        yield from field(name, _written(value))


def _written(value: Any) -> str:
    if isinstance(value, tuple):
        return " ".join(map(_written, value))
    if isinstance(value, Real):  # 30/1 and 3000/100 are one number
        return f"{float(value):.15g}"
    return text_of(value if isinstance(value, bytes) else str(value).encode("latin-1", "backslashreplace"))


@or_its_bytes
def xmp(data: bytes) -> Iterator[Item]:
    root = ElementTree.fromstring(data.strip(b"\0 \r\n"))
    graphs = list(root.iter(f"{_RDF}RDF"))
    if not graphs and len(root):
        raise ValueError("not RDF")
    for description in (child for graph in graphs for child in graph):
        for name, value in description.attrib.items():
            yield from _xmp_field(name, value)
        for element in description:
            for entry in element.findall(f"./*/{_RDF}li") or [element]:
                yield from _xmp_field(element.tag, _flat(entry))


def _xmp_field(name: str, value: str) -> Iterator[Item]:
    name = name.rpartition("}")[2]
    return iter(()) if name == "ColorSpace" else field(name, value)


def _flat(element: ElementTree.Element) -> str:
    """A structure counts as a whole: a face's name goes with its place."""
    own = [f"{name}={value}" for name, value in sorted(element.attrib.items()) if not name.endswith(("}lang", "Type"))]
    inner = [f"{child.tag}=({_flat(child)})" for child in element]
    return " ".join([*own, *inner, (element.text or "").strip()]).strip()


@or_its_bytes
def iptc(data: bytes) -> Iterator[Item]:
    values, start = [], 0
    while data[start : start + 1] == b"\x1c":
        key, end = (data[start + 1], data[start + 2]), start + 5 + int.from_bytes(data[start + 3 : start + 5])
        values.append((_IPTC_NAMES.get(key, f"iptc {key}"), text_of(data[start + 5 : end])))
        start = end
    if data[start:].strip(b"\0") or start > len(data):
        raise ValueError("not IPTC")
    named = dict(values)
    if day := named.get("date created"):  # as one time, so that it can equal the camera's
        time = named.get("time created", "")
        moment = f"{day[:4]}-{day[4:6]}-{day[6:]}T{time[:2]}:{time[2:4]}:{time[4:]}" if time else day
        values = [*(pair for pair in values if not pair[0].endswith(" created")), ("date created", moment)]
    return (item for name, value in values for item in field(name, value))


@or_its_bytes
def icc(data: bytes) -> list[Item]:
    from PIL import ImageCms

    profile = ImageCms.ImageCmsProfile(io.BytesIO(data)).profile
    colorants = filter(None, (profile.red_colorant, profile.green_colorant, profile.blue_colorant))
    primaries = [value for colorant in colorants for value in colorant[0]]
    name = (profile.profile_description or "").lower()
    is_near = len(primaries) == 9 and all(abs(a - b) < 0.002 for a, b in zip(primaries, _SRGB_PRIMARIES, strict=True))
    is_srgb = is_near and "srgb" in name and "linear" not in name
    return [SRGB if is_srgb else opaque(Kind.PROFILE, "icc", data[_ICC_HEADER_BYTES:])]


def colour_codes(primaries: int, transfer: int) -> Iterator[Item]:
    """A wide gamut or a high dynamic range, as video, HEIC, AVIF and PNG declare them."""
    if primaries not in _USUAL_PRIMARIES:
        yield Item(Kind.PROFILE, "primaries", str(primaries))
    if transfer not in _USUAL_TRANSFERS:
        yield Item(Kind.DEPTH, "transfer", str(transfer))
