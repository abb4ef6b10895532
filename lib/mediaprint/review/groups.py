"""A plan's groups as the page shows them."""

from typing import Any

from mediaprint.pipelines.verdicts.overruling import Decision
from mediaprint.pipelines.verdicts.rulings import Rulings
from mediaprint.pipelines.verdicts.verdict import Kind, Verdict
from mediaprint.review.items import Item, Line, Member, Segment, segment_in
from mediaprint.review.plan import Plan
from mediaprint.review.queue import Filter
from mediaprint.vocabulary import Relation

FACTS = ("path", "media_id", "reason", "kind", "size", "width", "height", "duration_s", "collection")


def group_lines(plan: Plan, wanted: Filter, start: int, count: int) -> tuple[int, list[Line]]:
    """How many pass the filter, and some of them. Those that only verdicts made come last."""
    keys = plan.queue.ordered(wanted)
    made = plan.made_by_verdicts() if wanted == Filter(largest_first=wanted.largest_first) else []
    lines = plan.queue.lines(keys[start : start + count])
    for key in made[max(0, start - len(keys)) :][: count - len(lines)]:
        rows = plan.rows(key)
        facts = {"path": rows[0]["path"], "files": len(rows), "relation": Relation.MARKED, "score": None}
        lines.append(Line(key=key, bytes=0, marked=True, **facts))  # type: ignore[typeddict-item]
    for line in lines:
        if cluster := plan.cluster(line["key"]):
            line["bytes"] = _freed(cluster.decided)
            line["marked"] = any(row["media_id"] in plan.rulings.about for row in cluster.decided)
    return len(keys) + len(made), lines


def group_item(plan: Plan, key: str, limit: int) -> Item:
    rows = sorted({row["path"]: row for row in reversed(plan.rows(key))}.values(), key=_order)
    places = {row["path"]: place for place, row in enumerate(rows)}
    anchors = [_anchor(row, places) for row in rows]
    shown = dict.fromkeys(range(min(limit, len(rows))))
    shown |= {anchor: None for anchor in anchors[:limit] if anchor is not None}
    renumbered: dict[int | None, int] = {place: number for number, place in enumerate(shown)}
    keepers = {row["keeper_path"] for row in rows if not row["keep"]}
    members = []
    for place in shown:
        row, anchor = rows[place], None if (found := anchors[place]) is None else rows[found]
        state = "dropped" if not row["keep"] else "keeper" if row["path"] in keepers else "kept"
        members.append(_member(row, anchor, plan.rulings) | {"anchor": renumbered.get(anchors[place]), "state": state})
    return Item(key=key, files=len(rows), bytes=_freed(rows), members=members)


def verdicts_on(rulings: Rulings, path: str, content: str | None, other_content: str | None) -> list[Verdict]:
    """On one file, and on it together with the other."""
    kept = rulings.of_kind(Kind.KEEP, content)
    pair = rulings.on_pair(content, other_content) if other_content else None
    own = [*[one for one in kept if one.path == path], *rulings.of_kind(Kind.IGNORE, content)]
    return [*own, *filter(None, [pair])]


def stored_pair(plan: Plan, left: str, right: str) -> tuple[list[str | None], Segment | None]:
    """What each content has that the other lacks, and their longest shared segment."""
    for pair in plan.pairs_of([right]):
        for one, other in (("left", "right"), ("right", "left")):
            if (pair[f"{one}_media_id"], pair[f"{other}_media_id"]) == (left, right):
                return [pair.get(f"{one}_extra"), pair.get(f"{other}_extra")], segment_in(pair, one, other)
    return [None, None], None


def _freed(rows: list[Decision]) -> int:
    return sum(row["size"] or 0 for row in rows if not row["keep"])


def _order(row: Decision) -> tuple[Any, ...]:
    """As planned, so that a verdict moves nothing: the keepers, and then the least certain."""
    planned = row["overruled"] or row
    return planned["relation"] is not None, planned["score"] or 0, planned["relation"] == "identical", row["path"]


def _anchor(row: Decision, places: dict[str, int]) -> int | None:
    own = places[row["path"]]
    keepers = (places.get(choice["keeper_path"] or "") for choice in (row, row["overruled"] or row))
    return next((place for place in (*keepers, 0) if place not in (None, own)), None)


def _member(row: Any, anchor: Any, rulings: Rulings) -> Member:
    links = [] if anchor is None else [(row, anchor), (anchor, row)]
    choices = (
        choice
        for own, other in links
        for choice in (own["overruled"] or own, own)
        if choice["keeper_path"] == other["path"]
    )
    measured: Any = min(choices, key=lambda choice: choice["score"] is None, default={})
    verdicts = verdicts_on(rulings, row["path"], row["media_id"], anchor and anchor["media_id"])
    member: Any = {name: row[name] for name in FACTS} | {name: measured.get(name) for name in ("relation", "score")}
    return member | {"attributes": dict(row["attributes"] or ()), "verdicts": [one.verdict for one in verdicts]}
