"""A cluster of a plan as its verdicts leave it. `dedup`, the report and the review page all decide here.

Files are taken best first, and one goes only for a file that is already known to stay. So whatever the verdicts say,
every dropped file has a keeper that stays.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, TypedDict, cast

from mediaprint.pipelines.verdicts.clusters import Joined
from mediaprint.pipelines.verdicts.rulings import Part, Rulings, meant_by
from mediaprint.pipelines.verdicts.verdict import Kind
from mediaprint.sources.companions import Companions
from mediaprint.sources.homes import library_of, unsafe_home
from mediaprint.vocabulary import Relation, Status


class Choice(TypedDict):
    """The columns that a verdict can change. A row's `overruled` has what `dedup` itself had put there."""

    keep: bool
    reason: str
    group_id: str | None
    keeper_path: str | None
    keeper_media_id: str | None
    relation: str | None
    score: float | None
    coverage: float | None
    keeper_coverage: float | None


class Decision(Choice):
    path: str
    media_id: str
    status: str
    size: int | None
    width: int | None
    height: int | None
    duration_s: float | None
    protected: bool | None
    overruled: Choice | None


CHOICE = tuple(Choice.__annotations__)
UNLINKED = dict.fromkeys(("keeper_path", "keeper_media_id", "relation", "score", "coverage", "keeper_coverage"))
MARKED_KEEP, MARKED_IGNORED, MARKED_DISTINCT = "marked to be kept", "marked to be ignored", "marked as not a copy"
MARKED_COPY, MARKED_KEEPER = "marked as a copy of its keeper", "marked as the keeper"


def overrule(rows: Sequence[Decision], rulings: Rulings, companions: Companions) -> list[Decision]:
    """The rows in their order. They may have been overruled before, by other verdicts."""
    planned = [_with(row, row["overruled"] or {}, {"overruled": None}) for row in rows]
    decided = _Cluster(planned, rulings, companions).decided()
    return [
        after if after == before else _with(after, {"overruled": {name: dict(before)[name] for name in CHOICE}})
        for before, after in zip(planned, decided, strict=True)
    ]


class _Cluster:
    def __init__(self, rows: list[Decision], rulings: Rulings, companions: Companions) -> None:
        self.rows, self.rulings, self.companions = rows, rulings, companions
        self.by_path = {row["path"]: row for row in rows}
        paths: dict[str, set[str]] = defaultdict(set)
        self.dropped_for: dict[str | None, set[str]] = defaultdict(set)
        for row in rows:
            paths[row["media_id"]].add(row["path"])
            if not row["keep"]:
                self.dropped_for[row["keeper_path"]].add(row["media_id"])
        self.kept = {path for content, own in paths.items() for path in rulings.kept_paths(content, own)}
        self.chosen = {
            path: verdict.marked.timestamp()
            for content, own in paths.items()
            for verdict in rulings.of_kind(Kind.KEEPER, content)
            if verdict.other_media_id in paths
            for path in meant_by(verdict, own)
        }
        self.staying: dict[str, dict[str, Decision]] = defaultdict(dict)  # by content and path

    def decided(self) -> list[Decision]:
        decided = list(self.rows)
        for place in sorted(range(len(decided)), key=lambda place: self._rank(self.rows[place]), reverse=True):
            row = decided[place] = self._decide(self.rows[place])
            if row["keep"]:
                self.staying[row["media_id"]].setdefault(row["path"], row)
        return self._regrouped([self._with_live_keeper(row) for row in decided])

    def _rank(self, row: Decision) -> tuple[Any, ...]:
        keeper = self.by_path.get(row["keeper_path"] or "", row)
        return (
            self.chosen.get(row["path"], 0),
            row["keep"],
            bool(row["protected"]),
            (not unsafe_home(row["path"]), row["status"] == Status.OK),
            min(_quality(row), _quality(keeper)),  # the plan has weighed the two, and knows more than their sizes
            keeper["path"] == row["path"],
            (-len(row["path"]), row["path"]),
        )

    def _decide(self, row: Decision) -> Decision:
        cut = self._cut(row)
        if row["path"] in self.kept:
            return row if row["keep"] and not cut else _staying(row, MARKED_KEEP, linked=not cut)
        if not row["keep"] and not cut and self._keeper_stays(row) and not self._outranks(row, row["keeper_media_id"]):
            return row
        held_back = None
        for keeper, reason in self._replacements(row):
            objection = self._objection(row, keeper)
            linked = _with(row, _link(row, keeper), {"keep": bool(objection), "reason": objection or reason})
            if not objection:
                return linked
            held_back = held_back or linked
        if held_back:
            return held_back
        if cut:
            return _staying(row, cut)
        if row["keep"]:
            return row
        return _staying(row, MARKED_KEEPER if row["path"] in self.chosen else "its keeper was replaced by a verdict")

    def _cut(self, row: Decision) -> str | None:
        """Why the plan's link from this file to its keeper no longer holds."""
        rulings, content, keeper = self.rulings, row["media_id"], self.by_path.get(row["keeper_path"] or "")
        if not keeper or keeper["path"] == row["path"] or rulings.are_copies(content, keeper["media_id"]):
            return None
        if rulings.are_distinct(content, keeper["media_id"]):
            return MARKED_DISTINCT
        if not row["keep"] and content != keeper["media_id"]:  # two different pictures cannot both be the keeper's
            others = (
                end for one in rulings.of_pairs(Kind.DISTINCT, content) for end in (one.media_id, one.other_media_id)
            )
            if any(other != content and other in self.dropped_for[keeper["path"]] for other in others):
                return "marked as different from another copy of its keeper"
        if self._is_ignored(row) or self._is_ignored(keeper):
            return MARKED_IGNORED
        sides = (row, row["coverage"]), (keeper, row["keeper_coverage"])
        return MARKED_IGNORED if all(self._shares_only_ignored(*side) for side in sides) else None

    def _is_ignored(self, row: Decision) -> bool:
        return self.rulings.ignores(Part(row["media_id"]))

    def _shares_only_ignored(self, row: Decision, coverage: float | None) -> bool:
        duration_s = row["duration_s"] or 0
        return bool(coverage and self.rulings.ignores_as_much(row["media_id"], coverage * duration_s, duration_s))

    def _keeper_stays(self, row: Decision) -> bool:
        return row["keeper_path"] in self.staying.get(row["keeper_media_id"] or "", ())

    def _outranks(self, row: Decision, content: str | None) -> bool:
        """Whether it was chosen as the keeper in that content's place."""
        verdict = self.rulings.on_pair(row["media_id"], content)
        return verdict is not None and verdict.verdict == Kind.KEEPER and verdict.path == row["path"]

    def _replacements(self, row: Decision) -> Iterator[tuple[Decision, str]]:
        """The staying files that a verdict, or equal bytes, lets this one go for."""
        content = row["media_id"]
        for verdict in self.rulings.of_pairs(Kind.KEEPER, content) + self.rulings.of_pairs(Kind.COPY, content):
            if verdict.other_media_id == content:
                other = verdict.media_id
            elif verdict.verdict == Kind.COPY:
                other = verdict.other_media_id or ""
            else:
                continue
            yield from ((one, MARKED_COPY) for one in self._others_staying(row, other))
        if not row["keep"] and not self._is_ignored(row) and not self._shares_only_ignored(row, 1.0):
            yield from ((one, "identical copy of its keeper") for one in self._others_staying(row, content))

    def _others_staying(self, row: Decision, content: str) -> Iterator[Decision]:
        staying = {} if self._outranks(row, content) else self.staying.get(content, {})
        return (one for path, one in staying.items() if path != row["path"])

    def _objection(self, row: Decision, keeper: Decision) -> str | None:
        """A verdict speaks of the pictures. What else keeps a file still does."""
        # The plan of an earlier version says so only in its reason.
        if row["protected"] or row["reason"] == "protected" or library_of(row["path"]):
            return "protected"
        if unsafe_home(keeper["path"]) not in (None, unsafe_home(row["path"])):
            return "its keeper is in a folder that gets emptied"
        lost = self.companions.lost(row["path"], keeper["path"])
        return f"has {lost[0].role} that its keeper lacks" if lost else None

    def _with_live_keeper(self, row: Decision) -> Decision:
        if row["keeper_path"] and not self._keeper_stays(row):
            return _staying(row, "its keeper was replaced by a verdict")
        return row

    def _regrouped(self, decided: list[Decision]) -> list[Decision]:
        """A group that a verdict divides is put together again from the links that are left."""
        contents = {row["media_id"]: row["group_id"] for row in self.rows}
        divided = {row["group_id"] for row in self.rows if self._cut(row) or self._is_ignored(row)}
        for content, group in contents.items():
            ends = (one.other_media_id for one in self.rulings.of_kind(Kind.DISTINCT, content))
            divided |= {group for other in ends if contents.get(other or "") == group}
        joined, first = Joined(), dict[str, str]()
        for before, after in zip(self.rows, decided, strict=True):
            ties = [after["keeper_path"], None if self._cut(before) else before["keeper_path"]]
            if before["group_id"] and before["group_id"] not in divided:
                ties.append(first.setdefault(before["group_id"], before["path"]))
            for content in self._marked_copies(before["media_id"]):
                ties.append(first.setdefault(content, before["path"]))
            for path in filter(self.by_path.__contains__, ties):
                joined.join(before["path"], path or "")
        members: dict[str, set[tuple[str, str]]] = defaultdict(set)
        for row in decided:
            members[joined.least(row["path"])].add((row["media_id"], row["path"]))
        groups = {name: min(own)[0][:16] if len(own) > 1 else None for name, own in members.items()}
        return [self._in_group(row, groups[joined.least(row["path"])]) for row in decided]

    def _marked_copies(self, content: str) -> list[str]:
        return [one.id for kind in (Kind.COPY, Kind.KEEPER) for one in self.rulings.of_pairs(kind, content)]

    def _in_group(self, row: Decision, group: str | None) -> Decision:
        planned = self.by_path[row["path"]]
        if group is None:
            if planned["group_id"] is None:
                return row
            reason = MARKED_IGNORED if self._is_ignored(row) else "its copies were rejected by a verdict"
            return _with(_staying(row, row["reason"] if row != planned else reason), {"group_id": None})
        if row["keeper_path"] is None and (planned["keeper_path"] or not planned["group_id"]):
            reason = row["reason"] if planned["group_id"] or row != planned else "best copy"
            row = _with(row, {"keeper_path": row["path"], "keeper_media_id": row["media_id"], "reason": reason})
        return _with(row, {"group_id": group})


def _with(row: Decision, *changes: Any) -> Decision:
    changed = dict(row)
    for change in changes:
        changed.update(change)
    return cast(Decision, changed)


def _staying(row: Decision, reason: str, *, linked: bool = False) -> Decision:
    return _with(row, {} if linked else UNLINKED, {"keep": True, "reason": reason})


def _link(row: Decision, keeper: Decision) -> dict[str, Any]:
    """What was measured of the two, from either side, still holds."""
    link = UNLINKED | {"keeper_path": keeper["path"], "keeper_media_id": keeper["media_id"]}
    if row["media_id"] == keeper["media_id"]:
        whole = 1.0 if row["duration_s"] else None
        return link | {"relation": Relation.IDENTICAL.value, "score": 1.0, "coverage": whole, "keeper_coverage": whole}
    if row["keeper_media_id"] == keeper["media_id"]:
        return {"keeper_path": keeper["path"]}
    return link | {"relation": Relation.MARKED.value}


def _quality(row: Decision) -> tuple[int, int, int]:
    return round(row["duration_s"] or 0), (row["width"] or 0) * (row["height"] or 0), row["size"] or 0
