"""What the page is told of a group, or of a query with its matches."""

from typing import Any, TypedDict

from mediaprint.pipelines.verdicts.rulings import Box


class Line(TypedDict):
    """An item in the list."""

    key: str
    path: str
    files: int
    relation: str | None
    score: float | None
    bytes: int
    marked: bool


class Segment(TypedDict):
    """Start and end in the file on the left and in the one on the right. A picture has none."""

    left: list[float] | None
    right: list[float] | None
    backward: bool


class Member(TypedDict, total=False):
    path: str
    media_id: str | None
    anchor: int | None  # the member that it is compared with
    state: str  # keeper, kept or dropped; query, matched or rejected
    reason: str | None
    verdicts: list[str]  # on it, or on it and its anchor
    relation: str | None
    score: float | None
    kind: str | None
    size: int | None
    width: int | None
    height: int | None
    duration_s: float | None
    collection: str | None
    attributes: dict[str, str]
    segment: Segment | None
    regions: list[Box] | None


class Item(TypedDict):
    key: str
    files: int
    bytes: int
    members: list[Member]  # the first of them


def segment_in(row: dict[str, Any], left: str, right: str) -> Segment | None:
    times = [[row.get(f"{side}_start_s"), row.get(f"{side}_end_s")] for side in (left, right)]
    one, other = (None if None in side else side for side in times)
    return Segment(left=one, right=other, backward=(row.get("speed") or 1) < 0) if one or other else None  # type: ignore
