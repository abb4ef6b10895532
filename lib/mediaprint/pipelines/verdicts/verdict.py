"""One decision of a person. It is about contents: its paths only say where they were."""

import hashlib
import math
from datetime import UTC, datetime
from enum import StrEnum, auto
from typing import NamedTuple

from mediaprint.errors import MediaprintError


class Kind(StrEnum):
    DISTINCT = auto()  # the two are not copies
    COPY = auto()  # they are, and the better one is enough
    KEEPER = auto()  # they are, and the first is the one to keep
    KEEP = auto()
    IGNORE = auto()


OF_PAIRS = (Kind.DISTINCT, Kind.COPY, Kind.KEEPER)


class File(NamedTuple):
    path: str
    media_id: str


class Verdict(NamedTuple):
    id: str  # equal for verdicts on one subject, of which the latest stands
    verdict: str
    path: str
    other_path: str | None
    from_s: float | None
    to_s: float | None
    media_id: str
    other_media_id: str | None
    marked: datetime


def kind_of(word: str) -> Kind:
    try:
        return Kind(word.strip().lower())
    except ValueError:
        raise MediaprintError(f"A verdict is one of {', '.join(Kind)}, not {word!r}.") from None


def verdict_on(
    kind: Kind, file: File, other: File | None = None, from_s: float | None = None, to_s: float | None = None
) -> Verdict:
    if (kind in OF_PAIRS) != (other is not None):
        raise MediaprintError(f"`{kind}` is about {'two files' if kind in OF_PAIRS else 'one file'}.")
    if (from_s, to_s) != (None, None):
        if kind != Kind.IGNORE:
            raise MediaprintError("Only `ignore` takes a start and an end.")
        if not 0 <= (from_s := float(from_s or 0)) < (math.inf if to_s is None else (to_s := float(to_s))):
            raise MediaprintError("A segment must start at 0 or later, and end after its start.")
    if other:
        _check_pair(kind, file, other)
        subject: object = sorted((file.media_id, other.media_id))
    else:
        subject = [kind.value, file.media_id, file.path if kind == Kind.KEEP else (from_s, to_s)]
    other_path, other_id = other or (None, None)
    key = hashlib.sha256(repr(subject).encode()).hexdigest()[:12]
    return Verdict(key, kind.value, file.path, other_path, from_s, to_s, file.media_id, other_id, datetime.now(UTC))


def _check_pair(kind: Kind, file: File, other: File) -> None:
    if file == other:
        raise MediaprintError(f"{file.path} is named twice.")
    if kind == Kind.DISTINCT and file.media_id == other.media_id:
        raise MediaprintError(f"{file.path} and {other.path} have equal bytes. To keep both, use `mark keep`.")
