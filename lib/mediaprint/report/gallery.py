"""The files that a page shows. Each is asked for first; their facts and pictures are then fetched in one go."""

import posixpath
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from mediaprint.vocabulary import Relation

MEMBERS_SHOWN = 10  # of a group
FRAMES_AT = (0.15, 0.5, 0.85)  # of a segment

Card = dict[str, Any]  # a row of a result, whatever its columns, with the files that it shows


@dataclass
class Shown:
    path: str
    media_id: str | None
    pictures: dict[float | None, bytes | None] = field(default_factory=dict)  # by time; None stands for the whole file
    facts: dict[str, Any] = field(default_factory=dict)
    note: str | None = None  # why the picture is missing or not the source's
    label: str = ""
    attributes: dict[str, str | None] = field(default_factory=dict)  # the user's kept columns
    is_hash: bool = False  # an entry of a hash list, with no media behind it

    def withhold(self) -> None:
        self.pictures, self.note = {}, "picture withheld"


@dataclass
class Side:
    """One file of a matched pair, with its part of each shared segment. A still has no spans."""

    file: Shown
    role: str
    spans: list[tuple[float, float]]
    region: Mapping[str, float] | None  # of a partial match: left, top, right and bottom, as shares of the picture
    times: list[float | None]

    @property
    def length_s(self) -> float:
        return max(self.file.facts.get("duration_s") or 0, *(end for _, end in self.spans), 1e-3)

    @property
    def marks(self) -> list[tuple[float, float]]:
        """Where each span starts and ends on a timeline 100 wide. Even a moment is wide enough to see."""
        starts = [min(100 * start / self.length_s, 99.5) for start, _ in self.spans]
        ends = [100 * end / self.length_s for _, end in self.spans]
        return [(round(start, 2), round(max(end, start + 0.5), 2)) for start, end in zip(starts, ends, strict=True)]


class Gallery:
    def __init__(self) -> None:
        self.files: dict[tuple[str, str | None], Shown] = {}

    def add(self, path: str, media_id: str | None, *times: float | None) -> Shown:
        file = self.files.setdefault((path, media_id), Shown(path, media_id))
        file.pictures |= dict.fromkeys(times)
        return file

    def add_decision(self, decision: Mapping[str, Any], with_keeper: bool = False) -> Card:
        """A row of a plan with its `file` and `keeper`, whose picture is only fetched `with_keeper`."""
        files = {"file": self.add(decision["path"], decision.get("media_id"), None)}
        if keeper := decision.get("keeper_path"):
            files["keeper"] = self.add(keeper, decision.get("keeper_media_id"), *[None] * with_keeper)
        return {**decision, **files}

    def add_pair(self, segments: Sequence[Mapping[str, Any]], roles: Sequence[str]) -> Card:
        """The rows of one pair of files, with its two `sides`. Frames and regions come from the first row."""
        sides = [self._add_side(segments, role) for role in roles]
        if segments[0].get("relation") == Relation.UNVERIFIED:
            sides[1].file.is_hash, sides[1].file.pictures, sides[1].file.note = True, {}, "entry of a hash list"
        return {**segments[0], "sides": sides, "timed": any(side.spans for side in sides)}

    def _add_side(self, segments: Sequence[Mapping[str, Any]], role: str) -> Side:
        ends = ((row.get(f"{role}_start_s"), row.get(f"{role}_end_s")) for row in segments)
        spans = [(start, end) for start, end in ends if start is not None and end is not None]
        times: list[float | None] = [None]
        if spans:
            start, end = spans[0]
            times = [start + share * (end - start) for share in (FRAMES_AT if end - start >= 1 else (0.5,))]
        first = segments[0]
        file = self.add(first[f"{role}_path"], first.get(f"{role}_media_id"), *times)
        return Side(file, role, spans, first.get(f"{role}_region"), times)

    @property
    def media(self) -> list[Shown]:
        return [file for file in self.files.values() if not file.is_hash]

    def shorten_paths(self) -> str:
        """Label each file by its path below the folder that they share, and return that folder."""
        paths = [file.path for file in self.media]
        folder = "".join(posixpath.commonprefix(paths).rpartition("/")[:2])
        for file in self.files.values():
            file.label = file.path.removeprefix(folder)
        return folder
