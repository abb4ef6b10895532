"""Deciding how two candidate contents are related. This runs in the decoding process, which imports no Spark."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict

import numpy as np

from mediaprint.engine.isolation import extend_time_limit
from mediaprint.errors import SetupError, StoreError, UnreadableMedia
from mediaprint.fingerprint import Fingerprint, Match
from mediaprint.lake.fingerprint_rows import from_row
from mediaprint.models.model import Model
from mediaprint.pipelines.reading import SLOWEST_DECODING, identified
from mediaprint.pipelines.settings import TIMEOUT_S
from mediaprint.sources.content import Content
from mediaprint.vocabulary import Relation, Status

if TYPE_CHECKING:
    from mediaprint.verify.same.picture import Picture
    from mediaprint.verify.same.verdict import Verdict

_REMEMBERED_PIXELS = 16e6  # a crowd's best picture is compared with all the others, so a few stay decoded


class SideRow(TypedDict):
    """With the columns of a fingerprint."""

    media_id: str
    status: str
    location: dict[str, Any]


class Candidate(TypedDict):
    query: SideRow
    reference: SideRow
    seeds: list[list[int]]


class Finding(TypedDict, total=False):
    settled: bool
    trouble: str
    relation: Relation
    matches: list[dict[str, Any]]
    query_coverage: float
    reference_coverage: float
    query_in_reference: bool  # its picture and sound, though perhaps edited
    reference_in_query: bool
    query_extra: str | None  # what would be lost with it, in words
    reference_extra: str | None


class _Side(NamedTuple):
    row: SideRow
    fingerprint: Fingerprint


@dataclass(frozen=True)
class Comparer:
    model: Model
    for_dedup: bool  # which also asks whether a longer video holds a shorter one

    def __call__(self, pair: Candidate) -> Finding:
        try:
            return self._compare(pair)
        except (ImportError, SetupError):
            raise
        except Exception as error:  # one odd pair must not fail a run, nor pass for compared
            return Finding(settled=False, trouble=f"{type(error).__name__}: {error}")

    def _compare(self, pair: Candidate) -> Finding:
        query, reference = (_Side(row, from_row(row)) for row in (pair["query"], pair["reference"]))
        infos = query.fingerprint.info, reference.fingerprint.info
        extend_time_limit(TIMEOUT_S + SLOWEST_DECODING * sum(info.duration_s or 0 for info in infos))
        if infos[0].kind == infos[1].kind == "image":
            return self._pictures(query, reference)
        if self.for_dedup and infos[0].kind != infos[1].kind:
            return Finding(settled=True)
        return self._videos(query, reference, pair["seeds"])

    def _pictures(self, query: _Side, reference: _Side) -> Finding:
        from mediaprint.verify.same import verdict as words
        from mediaprint.verify.stills.pictures import compare_stills

        # Always the same way round, so that `match` and `dedup` agree whichever file asks.
        first, second = sorted((query, reference), key=lambda side: side.row["media_id"])
        if not (match := compare_stills(self.model, first.fingerprint, second.fingerprint)):
            return Finding(settled=True)
        finding = _edited([match], words.EDITED)
        if _are_sound(query, reference):
            finding |= Finding(query_in_reference=True, reference_in_query=True)
            if np.bitwise_count(query.fingerprint.codes[0] ^ reference.fingerprint.codes[0]).sum() <= self.model.radius:
                from mediaprint.verify.same.stills import compare_pictures

                with _doubting(finding):
                    finding |= _judged(compare_pictures(_picture(query), _picture(reference)))
        return finding

    def _videos(self, query: _Side, reference: _Side, seeds: list[list[int]]) -> Finding:
        """One of the two may be a picture."""
        from mediaprint.verify.same import verdict as words
        from mediaprint.verify.same.videos import NEARLY_ALL, Recording, compare_videos
        from mediaprint.verify.video.alignment import align, coverage
        from mediaprint.verify.video.lookup import seeds_between

        prints = query.fingerprint, reference.fingerprint
        hits = np.array(seeds, np.int64).reshape(-1, 5) if seeds else seeds_between(self.model, *prints)
        if not (matches := align(self.model, *prints, hits)):
            return Finding(settled=True)
        finding, shares = _edited(matches, words.MORE_FOOTAGE), coverage(matches, *prints)
        if query.fingerprint.info.kind == "video":
            finding["query_coverage"] = shares[0]
        if reference.fingerprint.info.kind == "video":
            finding["reference_coverage"] = shares[1]
        if prints[0].info.kind != prints[1].info.kind or (max if self.for_dedup else min)(shares) < NEARLY_ALL:
            return finding
        if not _are_sound(query, reference):
            return finding | _edited(matches, words.DAMAGED)
        with _doubting(finding), original(query.row) as one, original(reference.row) as other:
            found = compare_videos(Recording(one, shares[0]), Recording(other, shares[1]), matches)
            finding |= _judged(found.verdict)
            finding |= Finding(query_in_reference=found.first_in_second, reference_in_query=found.second_in_first)
        return finding


def _edited(matches: list[Match], why: str) -> Finding:
    found = Finding(settled=True, relation=Relation.EDITED, matches=list(map(asdict, matches)))
    return found | Finding(query_extra=why, reference_extra=why)


def _judged(verdict: Verdict) -> Finding:
    relation = Relation.SAME if verdict.is_same else Relation.EDITED
    return Finding(relation=relation, query_extra=verdict.first_extra, reference_extra=verdict.second_extra)


def _are_sound(*sides: _Side) -> bool:
    return all(side.row["status"] == Status.OK for side in sides)


@contextmanager
def _doubting(finding: Finding) -> Iterator[None]:
    """If an original cannot be read, both files stay. A store may recover, so then the next run tries again."""
    from mediaprint.verify.same.verdict import UNREAD

    try:
        yield
    except (UnreadableMedia, StoreError) as error:
        finding.update(
            {"query_in_reference": False, "reference_in_query": False, "query_extra": UNREAD, "reference_extra": UNREAD}
        )
        if isinstance(error, StoreError):
            finding.update({"settled": False, "trouble": f"one of them {error}"})


def _picture(side: _Side) -> Picture:
    info = side.fingerprint.info
    read = _read_picture if info.width * info.height <= _REMEMBERED_PIXELS else _read_picture.__wrapped__
    return read(side.row["media_id"], tuple(side.row["location"].items()))


@lru_cache(maxsize=3)
def _read_picture(media_id: str, location: tuple[tuple[str, Any], ...]) -> Picture:
    from mediaprint.verify.same.picture import Picture

    with original(SideRow(media_id=media_id, status=Status.OK, location=dict(location))) as still:
        return Picture(still)


@contextmanager
def original(side: SideRow) -> Iterator[Any]:
    """The source, if it still holds the content that was indexed."""
    from mediaprint.media.opening import open_media

    try:
        with identified(Content(side["location"])) as (file, media_id):
            if media_id != side["media_id"]:
                raise StoreError("changed since it was indexed")
            yield open_media(file)
    except UnreadableMedia as error:
        if error.status in (Status.EMPTY, Status.NOT_MEDIA):
            raise StoreError("changed since it was indexed") from None
        raise
