"""Choosing the keepers of one group. A file goes only for its own direct relation to a file that stays."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from mediaprint.pipelines.settings import DROP_LEVELS
from mediaprint.sources.content import is_unchanged

Row = dict[str, Any]
WHOLE_VIDEO = 0.98


def decide_group(links: Iterable[Row], files: list[Row], drop: str) -> Iterator[Row]:
    """`files` are best first. A link relates `media_id` to `other`, and says whether `other` holds it (`inside`)."""
    neighbours = defaultdict(list)
    for link in links:
        neighbours[link["media_id"]].append(link)
    keepers: dict[str, tuple[int, Row]] = {}
    kept_objects: dict[tuple[str, str], Row] = {}
    for rank, file in enumerate(files):
        content, physical = file["media_id"], (file["media_id"], file["object_id"])
        # A file that this run did not list may have moved, and then the "copy" is the only one left.
        if not file["listed"] and not is_unchanged(file["location"]):
            yield _decision(file, True, "changed or missing since it was indexed")
            continue
        identical = {"relation": "identical", "score": 1.0, "inside": True} | dict.fromkeys(
            ("coverage", "keeper_coverage"), 1.0 if file["kind"] == "video" else None
        )
        if physical in kept_objects:
            yield _decision(file, True, "the same file as its keeper", kept_objects[physical], identical)
            continue
        related = [(*keepers[link["other"]], link) for link in neighbours[content] if link["other"] in keepers]
        related = [(*keepers[content], identical)] if content in keepers else sorted(related, key=lambda one: one[0])
        replacing = [one for one in related if _may_replace(one[2], drop)]
        if replacing and not file["protected"]:
            _, keeper, link = replacing[0]
            yield _decision(file, False, f"{link['relation']} copy of its keeper", keeper, link)
            continue
        keepers.setdefault(content, (rank, file))
        kept_objects[physical] = file
        if related:
            reason = "protected" if file["protected"] else "differs from its keeper"
            yield _decision(file, True, reason, *related[0][1:])
        else:
            yield _decision(file, True, "protected" if file["protected"] else "best copy", file)


def _may_replace(link: Row, drop: str) -> bool:
    if not link["inside"] or DROP_LEVELS.index(link["relation"]) > DROP_LEVELS.index(drop):
        return False
    return link["relation"] != "edited" or (link["coverage"] or 1.0) >= WHOLE_VIDEO


def _decision(file: Row, keep: bool, reason: str, keeper: Row | None = None, link: Row | None = None) -> Row:
    decision = {"collection": file["collection"], "path": file["location"]["path"], "keep": keep, "reason": reason}
    if keeper:
        decision |= {"keeper_path": keeper["location"]["path"], "keeper_media_id": keeper["media_id"]}
    if link:
        decision |= {name: link[name] for name in ("relation", "score", "coverage", "keeper_coverage")}
    return decision | {"group_id": file["component"][:16]}
