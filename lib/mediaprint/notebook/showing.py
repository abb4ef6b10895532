"""`show`: the pictures behind any result, inline in a notebook."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from more_itertools import flatten, map_reduce

from mediaprint.errors import MediaprintError
from mediaprint.notebook.pictures import draw_pictures
from mediaprint.notebook.rows import Record, first_groups, first_rows
from mediaprint.report.gallery import MEMBERS_SHOWN, Gallery
from mediaprint.report.page import rendered
from mediaprint.wording import counted

if TYPE_CHECKING:
    import pandas as pd
    from pyspark.sql import DataFrame

# The prefixes of the two sides: of matches, and of pairs.
SIDES = (("query", "reference"), ("left", "right"))
ROWS_PER_CARD = 30  # a pair of videos has a row for each segment


@dataclass(frozen=True)
class Pictures:
    """A notebook draws this. `html` holds its own images, and runs no script."""

    html: str = field(repr=False)
    caption: str

    def _repr_html_(self) -> str:
        return self.html


def show(frame: DataFrame | pd.DataFrame, limit: int = 12, *, pictures: bool | None = None) -> Pictures:
    """Draw the first `limit` matches, pairs, groups or files of a result, which its columns tell apart.

    The pictures are read from the sources. A file that matched a hash list is only drawn if `pictures` is True.
    """
    if limit < 1:
        raise MediaprintError(f"`limit` is at least 1, not {limit}.")
    part, items, add = _contents(frame, limit + 1)
    gallery, noun = Gallery(), part.removesuffix("s")
    cards = [add(gallery, rows) for rows in items[:limit]]
    hits = [card["sides"][0].file for card in cards if part == "pairs" and card["sides"][1].file.is_hash]
    for file in {None: hits, False: gallery.media, True: []}[pictures]:
        file.withhold()
    draw_pictures(gallery.media)
    caption = f"The first {counted(limit, noun)}." if len(items) > limit else f"{counted(len(cards), noun)}."
    content = {part: cards, "caption": caption, "folder": gallery.shorten_paths()}
    return Pictures(rendered("inline.html", content), caption)


def _contents(frame: Any, count: int) -> tuple[str, list[list[Record]], Callable[[Gallery, list[Record]], Any]]:
    """What the frame holds, the rows of each card, and how a card is made of them."""
    columns = set(frame.columns)
    for roles in SIDES:
        if (keys := {f"{role}_path" for role in roles}) <= columns:
            return "pairs", _by(first_rows(frame, ROWS_PER_CARD * count), keys), partial(_pair, roles)
    if "path" not in columns:
        raise MediaprintError(
            "`show` needs the columns query_path and reference_path, left_path and right_path, or path; "
            f"this frame has {', '.join(map(str, frame.columns))}."
        )
    groups = first_groups(frame, count) if "group_id" in columns else []
    if groups and all(map(_holds_its_keepers, groups)):
        return "groups", groups, _group
    rows = list(flatten(groups)) or first_rows(frame, ROWS_PER_CARD * count)
    if copies := [row for row in rows if row.get("keeper_path") not in (None, row["path"])]:
        return "decisions", _by(copies, {"path"}), _decision
    return "files", _by(rows, {"path"}), lambda gallery, rows: _labelled(gallery.add_decision(rows[0]))


def _by(rows: list[Record], keys: set[str]) -> list[list[Record]]:
    whole = (row for row in rows if all(row[key] for key in keys))
    return list(map_reduce(whole, itemgetter(*keys)).values())


def _holds_its_keepers(group: list[Record]) -> bool:
    """Otherwise, as after `where("NOT keep")`, each copy is better drawn beside its keeper."""
    return {row.get("keeper_path") for row in group} - {None} <= {row["path"] for row in group}


def _pair(roles: Sequence[str], gallery: Gallery, segments: list[Record]) -> Record:
    pair = gallery.add_pair(segments, roles)
    for side in pair["sides"]:
        side.file.attributes |= pair.get(f"{side.role}_attributes") or {}
    return pair


def _group(gallery: Gallery, members: list[Record]) -> list[Record]:
    """Each keeper, then what is dropped for it, then what stays."""
    totals = {"files": len(members)}
    if {"keep", "size"} <= members[0].keys():
        dropped = [row["size"] or 0 for row in members if not row["keep"]]
        totals |= {"dropped": len(dropped), "reclaimed": sum(dropped)}
    members.sort(
        key=lambda row: (row.get("keeper_path") or "", row["path"] != row.get("keeper_path"), bool(row.get("keep")))
    )
    return [_labelled(gallery.add_decision(row | totals)) for row in members[:MEMBERS_SHOWN]]


def _decision(gallery: Gallery, rows: list[Record]) -> Record:
    """Of `label_conflicts`, a copy has a row for each column."""
    card = _labelled(gallery.add_decision(rows[0], with_keeper=True))
    for row in rows if {"column_name", "value", "keeper_value"} <= card.keys() else ():
        card["file"].attributes[row["column_name"]] = row["value"]
        card["keeper"].attributes[row["column_name"]] = row["keeper_value"]
    return card


def _labelled(card: Record) -> Record:
    card["file"].attributes |= card.get("attributes") or {}
    return card
