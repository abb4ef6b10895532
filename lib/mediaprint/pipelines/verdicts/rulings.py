"""The standing verdicts, arranged for the questions that plans and matches ask."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

from mediaprint.pipelines.verdicts.verdict import Kind, Verdict
from mediaprint.vocabulary import Relation

Box = tuple[float, float, float, float]  # left, top, right and bottom, in shares of the picture
WHOLE_PICTURE: Box = (0, 0, 1, 1)
SLACK_S = 2.0  # the ends of a segment are found, and typed, to about a second each
LEAST_SHARE_OF_REGION = 0.7


class Part(NamedTuple):
    """Some of a content. The default is all of it."""

    media_id: str
    start_s: float | None = None
    end_s: float | None = None
    region: Box | None = None


class Shared(NamedTuple):
    """What two contents have in common."""

    one: Part
    other: Part
    relation: str
    backward: bool = False


class Rulings:
    def __init__(self, verdicts: Iterable[Verdict]) -> None:
        self.about: dict[str, list[Verdict]] = defaultdict(list)  # by each content that they name
        self.ignored: dict[str, list[Part]] = defaultdict(list)
        self._pairs: dict[frozenset[str | None], Verdict] = {}
        for verdict in verdicts:
            for content in {verdict.media_id, verdict.other_media_id or verdict.media_id}:
                self.about[content].append(verdict)
            if verdict.other_media_id:
                self._pairs[frozenset((verdict.media_id, verdict.other_media_id))] = verdict
            elif verdict.verdict == Kind.IGNORE:
                self.ignored[verdict.media_id].append(Part(verdict.media_id, verdict.from_s, verdict.to_s))
        self.about, self.ignored = dict(self.about), dict(self.ignored)

    @property
    def contents(self) -> set[str]:
        return {*self.about, *self.ignored}

    @property
    def copies(self) -> list[Verdict]:
        return [verdict for verdict in self._pairs.values() if verdict.verdict != Kind.DISTINCT]

    def on_pair(self, one: str | None, other: str | None) -> Verdict | None:
        return self._pairs.get(frozenset((one, other)))

    def are_distinct(self, one: str | None, other: str | None) -> bool:
        return (verdict := self.on_pair(one, other)) is not None and verdict.verdict == Kind.DISTINCT

    def are_copies(self, one: str | None, other: str | None) -> bool:
        return self.on_pair(one, other) is not None and not self.are_distinct(one, other)

    def of_kind(self, kind: Kind, content: str | None) -> list[Verdict]:
        """Those that name the content first."""
        return [one for one in self.about.get(content or "", ()) if one.verdict == kind and one.media_id == content]

    def of_pairs(self, kind: Kind, content: str) -> list[Verdict]:
        """Those that name the content on either side."""
        return [one for one in self.about.get(content, ()) if one.verdict == kind]

    def kept_paths(self, content: str | None, paths: Collection[str]) -> set[str]:
        """Which of a content's files are marked to stay."""
        return {path for verdict in self.of_kind(Kind.KEEP, content) for path in meant_by(verdict, paths)}

    def against_dropping(self, path: str, content: str, keeper_content: str) -> str | None:
        """For one row of a plan that may be older than the verdicts."""
        if any(one.path == path for one in self.of_kind(Kind.KEEP, content)):
            return "it is marked to be kept"
        if pair := self.on_pair(content, keeper_content):
            if pair.verdict == Kind.KEEPER and pair.path == path:
                return "it is marked as the keeper"
            return "it is marked as not a copy of its keeper" if pair.verdict == Kind.DISTINCT else None
        if self.ignores(Part(content)) or self.ignores(Part(keeper_content)):
            return "it or its keeper is marked to be ignored"
        return None

    def spreading(self, shared: Iterable[Shared]) -> Rulings:
        """Also ignores whatever shows an ignored part, since an intro must not match between two other films either."""
        spread = Rulings(())
        spread.about, spread._pairs = self.about, self._pairs
        spread.ignored = {content: list(parts) for content, parts in self.ignored.items()}
        for pair in shared:
            for own, other in ((pair.one, pair.other), (pair.other, pair.one)):
                if not self.are_distinct(own.media_id, other.media_id):
                    for part in self.ignored.get(own.media_id, ()):
                        if carried := _carried(part, own, other, pair):
                            spread.ignored.setdefault(other.media_id, []).append(carried)
        return spread

    def ignores(self, part: Part) -> bool:
        ignored = self._ignored_in(part)
        if part.start_s is None or part.end_s is None:
            return any(one.start_s is None for one in ignored)
        if part.end_s <= part.start_s:
            return any(start <= part.start_s <= end for start, end in map(_times, ignored))
        return _is_all_but_slack(_seconds_within(ignored, part.start_s, part.end_s), part.end_s - part.start_s)

    def ignores_as_much(self, content: str, shared_s: float, duration_s: float) -> bool:
        """For a plan, which says how long a shared segment is, and not where."""
        return _is_all_but_slack(_seconds_within(self._ignored_in(Part(content)), 0, duration_s), shared_s)

    def _ignored_in(self, part: Part) -> list[Part]:
        parts = self.ignored.get(part.media_id, ())
        return [one for one in parts if _share_within(part.region, one.region) >= LEAST_SHARE_OF_REGION]


def meant_by(verdict: Verdict, paths: Collection[str]) -> list[str]:
    """Among files of the verdict's content: the one that it named, or after a move its namesakes, or else all."""
    if verdict.path in paths:
        return [verdict.path]
    name = verdict.path.rpartition("/")[2]
    return [path for path in paths if path.rpartition("/")[2] == name] or list(paths)


def _carried(ignored: Part, own: Part, other: Part, pair: Shared) -> Part | None:
    """Where `other` shows the ignored part of `own`."""
    if pair.relation == Relation.PARTIAL and other.region is None:
        return None
    if ignored.start_s is None:
        return other
    if own.start_s is None or own.end_s is None:
        return None
    start, end = max(own.start_s, ignored.start_s), min(own.end_s, _times(ignored)[1])
    if end < start:
        return None
    if other.start_s is None or other.end_s is None or own.end_s == own.start_s:
        return other
    shares = ((time - own.start_s) / (own.end_s - own.start_s) for time in (start, end))
    times = [
        other.start_s + (1 - share if pair.backward else share) * (other.end_s - other.start_s) for share in shares
    ]
    return other._replace(start_s=min(times), end_s=max(times))


def _times(part: Part) -> tuple[float, float]:
    return part.start_s or 0, math.inf if part.end_s is None else part.end_s


def _seconds_within(parts: list[Part], start_s: float, end_s: float) -> float:
    total = 0.0
    for first, last in sorted(map(_times, parts)):
        if (last := min(last, end_s)) > (first := max(first, start_s)):
            total, start_s = total + last - first, last
    return total


def _is_all_but_slack(ignored_s: float, shared_s: float) -> bool:
    return ignored_s > 0 and shared_s - ignored_s <= min(SLACK_S, shared_s / 2)


def _share_within(box: Box | None, outer: Box | None) -> float:
    (left, top, right, bottom), outer = box or WHOLE_PICTURE, outer or WHOLE_PICTURE
    width, height = min(right, outer[2]) - max(left, outer[0]), min(bottom, outer[3]) - max(top, outer[1])
    return max(0, width) * max(0, height) / max((right - left) * (bottom - top), 1e-9)
