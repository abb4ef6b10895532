"""The groups of the lake's plan in memory. The clusters that verdicts touch are decided again, as `dedup` would."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from mediaprint.lake.snapshot import Snapshot
from mediaprint.pipelines.verdicts.clusters import clusters_of
from mediaprint.pipelines.verdicts.matches import PAIR_SIDES, shared_in
from mediaprint.pipelines.verdicts.overruling import Decision, overrule
from mediaprint.pipelines.verdicts.rulings import Rulings
from mediaprint.pipelines.verdicts.verdict import File
from mediaprint.review.queue import Queue, in_folder
from mediaprint.sources.companions import Companions


class Cluster(NamedTuple):
    basis: object  # all that the result depends on
    stored: list[Decision]
    decided: list[Decision]


class Plan:
    def __init__(self, lake: str) -> None:
        self.lake, self.snapshot = lake, Snapshot(lake, "decisions")
        self.files = 0
        self.table = self.snapshot.read(where=self._is_held)
        self._alone: dict[str, list[Decision]] = {}
        self.groups = self._as_planned("group_id")
        self.rulings = Rulings(())
        self.clusters: dict[str, Cluster] = {}
        self._cluster_of: dict[str, str] = {}  # by unit: a group, or the id of a content that has none
        self._unit_of: dict[str, str | None] = {}
        self._companions = Companions()
        was_overruled = pc.is_valid(self.table["overruled"])
        self._overruled_contents = set(self.table["media_id"].filter(was_overruled).to_pylist())

    @cached_property
    def queue(self) -> Queue:
        """Of the groups as they were planned, so that none leaves the list while it is being looked at."""
        columns = {name: self._as_planned(name) for name in ("relation", "score")}
        columns |= {name: self.table[name] for name in ("path", "collection", "size")}
        stake = pc.multiply(self.table["size"], pc.invert(self._as_planned("keep")).cast(pa.int64()))
        rows = pa.table(columns | {"key": self.groups, "other_path": self._as_planned("keeper_path"), "stake": stake})
        return Queue(rows)

    @cached_property
    def pairs(self) -> pa.Table:
        return Snapshot(self.lake, "pairs").read(where=lambda part: pc.is_valid(part["relation"]))

    def pairs_of(self, contents: Collection[str]) -> list[dict[str, Any]]:
        if not contents:
            return []
        sides = (_among(self.pairs[f"{side}_media_id"], contents) for side in PAIR_SIDES)
        return self.pairs.filter(pc.or_(*sides)).to_pylist()

    def obey(self, rulings: Rulings) -> None:
        self.rulings = rulings.spreading(shared_in(pair, PAIR_SIDES) for pair in self.pairs_of(rulings.ignored))
        units = self._units(self.rulings.contents | self._overruled_contents)
        self._cluster_of = clusters_of(self.rulings, units)
        bases: dict[str, dict[str, object]] = defaultdict(dict)
        for content, unit in units.items():
            bases[self._cluster_of[unit]][content] = self.rulings.about.get(content), self.rulings.ignored.get(content)
        clusters = {name: one for name, one in self.clusters.items() if one.basis == bases.get(name)}
        stored = defaultdict(list)
        for row in self._rows_of([unit for unit, name in self._cluster_of.items() if name not in clusters]):
            stored[self._cluster_of[unit_of(row)]].append(row)
        for name, rows in stored.items():
            clusters[name] = Cluster(bases[name], rows, overrule(rows, self.rulings, self._companions))
        self.clusters = clusters

    def cluster(self, key: str) -> Cluster | None:
        return self.clusters.get(self._cluster_of.get(key, ""))

    def rows(self, key: str) -> list[Decision]:
        return found.decided if (found := self.cluster(key)) else self._rows_of([key])

    def made_by_verdicts(self) -> list[str]:
        """The groups of files that were alone in the plan."""
        return [
            name
            for name, one in self.clusters.items()
            if all(unit_of(row) == row["media_id"] for row in one.stored) and len(one.stored) > 1
        ]

    def changes(self) -> Iterator[tuple[Decision, Decision]]:
        """Each row that differs, as it is stored and as it is now."""
        for one in self.clusters.values():
            yield from ((old, new) for old, new in zip(one.stored, one.decided, strict=True) if old != new)

    def dropped_under(self, folder: str) -> list[File]:
        rows = self.table.select(["path", "media_id", "keep"]).filter(in_folder(self.table["path"], folder))
        changed = {new["path"]: new["keep"] for _, new in self.changes()}
        return [
            File(row["path"], row["media_id"]) for row in rows.to_pylist() if not changed.get(row["path"], row["keep"])
        ]

    def totals(self) -> dict[str, int]:
        dropped, size = self._stored_totals
        for old, new in self.changes():
            change = old["keep"] - new["keep"]
            dropped, size = dropped + change, size + change * (old["size"] or 0)
        return {"files": self.files, "dropped": dropped, "bytes": size}

    def batches(self) -> Iterator[pa.RecordBatch]:
        """The whole plan as it is now. What it will hold is settled by the call."""
        changed = {(new["collection"], new["path"]): new for _, new in self.changes()}  # type: ignore[typeddict-item]
        paths = pa.array([path for _, path in changed], pa.string())

        def current(batch: pa.RecordBatch) -> pa.RecordBatch:
            if not pc.any(pc.is_in(batch["path"], paths)).as_py():
                return batch
            rows = [changed.get((row["collection"], row["path"]), row) for row in batch.to_pylist()]
            return pa.RecordBatch.from_pylist(rows, batch.schema)

        return map(current, (batch for part in self.snapshot.parts() for batch in part.to_batches(2048)))

    @cached_property
    def _stored_totals(self) -> tuple[int, int]:
        sizes = self.table["size"].filter(pc.invert(self.table["keep"]))
        return len(sizes), pc.sum(sizes).as_py() or 0

    def _as_planned(self, name: str) -> pa.ChunkedArray:
        overruled = self.table["overruled"]
        if overruled.null_count == len(overruled):
            return self.table[name]
        return pc.if_else(pc.is_valid(overruled), pc.struct_field(overruled, name), self.table[name])

    def _is_held(self, part: pa.Table) -> pa.ChunkedArray:
        self.files += len(part)
        return pc.or_(pc.is_valid(part["group_id"]), pc.is_valid(part["overruled"]))

    def _units(self, contents: set[str]) -> dict[str, str]:
        if new := contents - self._unit_of.keys():
            found = pa.table([self.table["media_id"], self.groups], ["content", "group"])
            found = found.filter(_among(found["content"], new)).to_pylist()
            self._unit_of |= dict.fromkeys(new) | {row["content"]: row["group"] or row["content"] for row in found}
        # To a file that is alone, only a verdict that gives it a copy matters.
        copied = {end for one in self.rulings.copies for end in (one.media_id, one.other_media_id or "")}
        if sought := {content for content in copied if not self._unit_of[content]} - self._alone.keys():
            self._alone |= {content: [] for content in sought}
            for row in self.snapshot.read(where=lambda part: _among(part["media_id"], sought)).to_pylist():
                self._alone[row["media_id"]].append(row)
                self._unit_of[row["media_id"]] = row["media_id"]
        return {content: unit for content in contents if (unit := self._unit_of[content])}

    def _rows_of(self, units: Collection[str]) -> list[Decision]:
        if not units:
            return []
        wanted = _among(self.groups, units)
        if contents := [unit for unit in units if self._unit_of.get(unit) == unit]:
            wanted = pc.or_(wanted, _among(self.table["media_id"], contents))
        return self.table.filter(wanted).to_pylist() + [row for unit in units for row in self._alone.get(unit, ())]


def unit_of(row: Decision) -> str:
    return (row["overruled"] or row)["group_id"] or row["media_id"]


def _among(column: pa.ChunkedArray, values: Collection[str]) -> pa.ChunkedArray:
    return pc.is_in(column, pa.array(list(values), pa.string()))
