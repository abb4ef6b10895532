"""Which of the rows that `match` finds are reported. It imports no Spark, so that the command starts quickly."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, TypedDict

from mediaprint.errors import MediaprintError
from mediaprint.vocabulary import Relation

if TYPE_CHECKING:
    import pyarrow as pa

_CLOSEST_FIRST = list(Relation)
_WHOLE = {"left": 0.0, "top": 0.0, "right": 1.0, "bottom": 1.0}


@dataclass(frozen=True)
class Selection:
    """The limits on seconds and coverage apply where both files are videos."""

    min_seconds: float = 0.0  # of the query, in one row
    min_coverage: float = 0.0  # of either video, in all the rows of the pair
    min_score: float = 0.0
    best: bool = False  # one reference for each segment and region of a query

    def __post_init__(self) -> None:
        if not self.min_seconds >= 0:
            raise MediaprintError(f"The least number of seconds cannot be {self.min_seconds}.")
        for name, share in (("coverage", self.min_coverage), ("score", self.min_score)):
            if not 0 <= share <= 1:
                raise MediaprintError(f"The least {name} is a share from 0 to 1, not {share}.")


class Candidate(TypedDict):
    reference_path: str
    reference_collection: str | None
    relation: str
    score: float
    distance: int
    query_start_s: float | None
    query_end_s: float | None
    reference_start_s: float | None
    query_region: dict[str, float] | None


def best_rows(rows: pa.Table) -> pa.Table:
    """Of one query's rows, those that no better one shares most of its time and place with."""
    candidates: list[Candidate] = rows.to_pylist()
    kept: list[int] = []
    for number in sorted(range(len(candidates)), key=lambda number: _rank(candidates[number])):
        if not any(_compete(candidates[number], candidates[other]) for other in kept):
            kept.append(number)
    return rows.take(kept)


def _rank(row: Candidate) -> tuple[object, ...]:
    """Length counts as well as score, or a few seconds of one reference would oust the whole of another."""
    closeness = min(_CLOSEST_FIRST.index(Relation(row["relation"])), _CLOSEST_FIRST.index(Relation.EDITED))
    names = row["reference_path"], row["reference_collection"] or ""
    times = row["query_start_s"] or 0, row["reference_start_s"] or 0
    return closeness, -row["score"] * max(_seconds(row), 1), row["distance"], names, times


def _seconds(row: Candidate) -> float:
    return (row["query_end_s"] or 0) - (row["query_start_s"] or 0)


def _compete(one: Candidate, other: Candidate) -> bool:
    end_s = min(one["query_end_s"] or 0, other["query_end_s"] or 0)
    shared_s = end_s - max(one["query_start_s"] or 0, other["query_start_s"] or 0)
    if shared_s < 0.5 * min(_seconds(one), _seconds(other)):
        return False
    first, second = one["query_region"] or _WHOLE, other["query_region"] or _WHOLE
    shared = {edge: (max if edge in ("left", "top") else min)(first[edge], second[edge]) for edge in _WHOLE}
    return _area(shared) > 0.5 * max(_area(first), _area(second))


def _area(box: dict[str, float]) -> float:
    return max(0.0, box["right"] - box["left"]) * max(0.0, box["bottom"] - box["top"])
