"""Each query's latest matches as the page shows them."""

from functools import cached_property
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mediaprint.lake.snapshot import Snapshot
from mediaprint.pipelines.verdicts.matches import MATCH_SIDES, region_of, rejected
from mediaprint.pipelines.verdicts.rulings import Rulings
from mediaprint.review.groups import verdicts_on
from mediaprint.review.items import Item, Line, Member, segment_in
from mediaprint.review.listed import ListedFiles
from mediaprint.review.queue import Filter, Queue


class Queries:
    def __init__(self, lake: str, files: ListedFiles) -> None:
        self.files = files
        # `queries` is committed last, so it is read first.
        asked = Snapshot(lake, "queries").read(["path", "outcome", "run_id"])
        asked = asked.filter(pc.not_equal(asked["outcome"], "already_answered"))
        latest = asked.group_by("path").aggregate([("run_id", "max")])
        matches = Snapshot(lake, "matches").read()
        runs = latest["run_id_max"].take(pc.index_in(matches["query_path"], latest["path"].combine_chunks()))
        self.table = matches.filter(pc.equal(matches["run_id"], runs))

    @cached_property
    def queue(self) -> Queue:
        names = {"key": "query_path", "other_path": "query_path", "path": "reference_path"}
        names |= {"collection": "reference_collection", "relation": "relation", "score": "score"}
        sizes = self.files.sizes(self.table["query_path"])
        columns = {name: self.table[column] for name, column in names.items()}
        return Queue(pa.table(columns | {"size": sizes, "stake": sizes}))

    def lines(self, rulings: Rulings, wanted: Filter, start: int, count: int) -> tuple[int, list[Line]]:
        keys = self.queue.ordered(wanted)
        lines = self.queue.lines(keys[start : start + count])
        rows = self.table.filter(pc.is_in(self.table["query_path"], keys[start : start + count].combine_chunks()))
        ends = rows.select(["query_path", "query_media_id", "reference_media_id"]).to_pylist()
        marked = {row["query_path"] for row in ends if _verdicts(rulings, row)}
        for line in lines:
            line["marked"], line["bytes"] = line["key"] in marked, 0
        return len(keys), lines

    def item(self, rulings: Rulings, key: str, limit: int) -> Item:
        rows = self.table.filter(pc.equal(self.table["query_path"], key)).sort_by("score").to_pylist()
        members = [self._side(row, "query") | {"anchor": None, "state": "query", "verdicts": []} for row in rows[:1]]
        for row, is_rejected in zip(rows[:limit], rejected(rows, rulings), strict=False):
            regions = [region for side in MATCH_SIDES if (region := region_of(row, side))]
            members.append(
                self._side(row, "reference")
                | {
                    "anchor": 0,
                    "state": "rejected" if is_rejected else "matched",
                    "verdicts": _verdicts(rulings, row),
                    "relation": row["relation"],
                    "score": row["score"],
                    "segment": segment_in(row, *MATCH_SIDES),
                    "regions": regions if len(regions) == 2 else None,
                }
            )
        return Item(key=key, files=len(rows) + 1, bytes=0, members=members)

    def _side(self, row: dict[str, Any], side: str) -> Member:
        return Member(
            path=row[f"{side}_path"] or row[f"{side}_source_id"] or "a hash of the list",
            media_id=row[f"{side}_media_id"],
            kind="image" if row[f"{side}_start_s"] is None else "video",
            collection=row.get(f"{side}_collection"),
            attributes=dict(row.get(f"{side}_attributes") or ()),
        )


def _verdicts(rulings: Rulings, row: dict[str, Any]) -> list[str]:
    return [one.verdict for one in verdicts_on(rulings, "", row["reference_media_id"], row["query_media_id"])]
