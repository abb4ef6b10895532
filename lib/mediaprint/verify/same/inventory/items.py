"""An inventory is a set of items, and one file contains another if its set does."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from blake3 import blake3


class Kind(StrEnum):
    """What an item is, in the words of a plan's `reason`. A reason names the earlier ones first."""

    RAW = "raw sensor data"
    FILM = "an embedded video"
    PICTURES = "further pictures"
    MAP = "a gain map or depth map"
    BANDS = "further bands or layers"
    DEPTH = "deeper colour"
    VIEW = "a second view"
    CHROMA = "finer colour"
    SOUND = "lossless sound"
    ATTACHMENT = "an attachment"
    TRACK = "a further track"
    SUBTITLES = "subtitles"
    CHAPTERS = "chapters"
    TIME = "a capture time"
    PLACE = "a place"
    CAPTION = "a caption"
    KEYWORDS = "keywords"
    RATING = "a rating"
    RIGHTS = "an author or rights"
    SERIAL = "a camera serial number"
    CAMERA = "camera details"
    PROFILE = "a colour profile"
    OTHER = "other metadata"
    UNKNOWN = "unrecognised data"


class Item(NamedTuple):
    """Equal facts give equal items, whichever format or field holds them."""

    kind: Kind
    name: str
    value: str
    is_needed: bool = True  # False if it only counts in a keeper's favour


Inventory = frozenset[Item]
SRGB = Item(Kind.PROFILE, "", "sRGB")
_NAMED_KINDS = 3


def opaque(kind: Kind, name: str, *parts: bytes | memoryview) -> Item:
    """An item that only equal bytes replace."""
    digest = blake3()
    for part in parts:
        digest.update(part)
    return Item(kind, name, digest.hexdigest(16))


def leftover(data: bytes) -> list[Item]:
    """Bytes that the format does not account for. Padding is nothing."""
    if not data.strip(b"\0\xff\r\n "):
        return []
    is_film = b"ftyp" in data and b"moov" in data
    kind = Kind.FILM if is_film else Kind.PICTURES if b"\xff\xd8\xff" in data[:64] else Kind.UNKNOWN
    return [opaque(kind, "", data)]


def lacking(keeper: Inventory, copy: Inventory) -> list[Kind]:
    """The kinds of the copy's items that the keeper has not."""
    held = {item[:3] for item in keeper}
    kinds = {item.kind for item in copy if item.is_needed and item[:3] not in held}
    return [kind for kind in Kind if kind in kinds]


def other_origin(one: Inventory, other: Inventory) -> str | None:
    """Two capture times, or two cameras, mean two photographs."""
    for kind, words in ((Kind.TIME, "at another time"), (Kind.SERIAL, "with another camera")):
        ours, theirs = ({item.value for item in side if item[:2] == (kind, "")} for side in (one, other))
        if ours and theirs and not ours & theirs:
            return f"was taken {words} than its keeper"
    return None


def has_more(things: Iterable[str]) -> str | None:
    """As a plan's `reason`: "has a place and keywords that its keeper lacks"."""
    words = list(dict.fromkeys(things))
    if len(words) > _NAMED_KINDS + 1:
        words[_NAMED_KINDS:] = ["more"]
    listed = " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
    return f"has {listed} that its keeper lacks" if words else None
