"""The order in which groups or queries are shown, and the filters on them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mediaprint.review.items import Line
from mediaprint.vocabulary import Relation


@dataclass(frozen=True)
class Filter:
    """An item passes if one of its pairs has the relation and score, and one of its files the rest."""

    relation: str = ""
    least_score: float | None = None
    most_score: float | None = None
    folder: str = ""  # a whole path, or any part of one
    collection: str = ""
    least_size: float | None = None
    largest_first: bool = False


class Queue:
    """`rows` have `key, path, other_path, relation, score, collection, size`, and the bytes at `stake`."""

    def __init__(self, rows: pa.Table) -> None:
        self.rows = rows
        self.ordered = lru_cache(maxsize=4)(self._ordered)

    @cached_property
    def choices(self) -> dict[str, list[str]]:
        return {name: sorted(pc.unique(self.rows[name]).drop_null().to_pylist()) for name in ("relation", "collection")}

    def lines(self, keys: pa.ChunkedArray) -> list[Line]:
        rows = self.rows.filter(pc.is_in(self.rows["key"], keys.combine_chunks())).sort_by("score")
        totals = [("other_path", "first"), ("relation", "first"), ("score", "min"), ("stake", "sum"), ("key", "count")]
        found = {row["key"]: row for row in rows.group_by("key", use_threads=False).aggregate(totals).to_pylist()}
        return [
            Line(
                key=row["key"],
                path=row["other_path_first"],
                files=row["key_count"],
                relation=row["relation_first"],
                score=row["score_min"],
                bytes=row["stake_sum"] or 0,
                marked=False,
            )
            for row in map(found.__getitem__, keys.to_pylist())
        ]

    def _ordered(self, wanted: Filter) -> pa.ChunkedArray:
        pairs = self.rows.select(["key", "relation", "score", "stake"])
        pairs = pairs.filter(_all(pc.is_valid(pairs["relation"]), *_pair_tests(pairs, wanted)))
        if tests := _file_tests(self.rows, wanted):
            pairs = pairs.filter(pc.is_in(pairs["key"], self.rows["key"].filter(_all(*tests)).combine_chunks()))
        pairs = pairs.append_column("loose", pc.index_in(pairs["relation"], pa.array([one.value for one in Relation])))
        items = pairs.group_by("key").aggregate([("score", "min"), ("loose", "max"), ("stake", "sum")])
        doubt, stake = [("score_min", "ascending"), ("loose_max", "descending")], [("stake_sum", "descending")]
        order = [*stake, *doubt] if wanted.largest_first else [*doubt, *stake]
        return items["key"].take(pc.sort_indices(items, [*order, ("key", "ascending")]))


def _pair_tests(rows: pa.Table, wanted: Filter) -> list[Any]:
    tests = [pc.equal(rows["relation"], wanted.relation)] if wanted.relation else []
    if wanted.least_score is not None:
        tests.append(pc.greater_equal(rows["score"], wanted.least_score))
    if wanted.most_score is not None:
        tests.append(pc.less_equal(rows["score"], wanted.most_score))
    return tests


def _file_tests(rows: pa.Table, wanted: Filter) -> list[Any]:
    tests = [pc.equal(rows["collection"], wanted.collection)] if wanted.collection else []
    if wanted.least_size is not None:
        tests.append(pc.greater_equal(rows["size"], int(wanted.least_size)))
    if wanted.folder:
        tests.append(pc.or_kleene(*(in_folder(rows[name], wanted.folder) for name in ("path", "other_path"))))
    return tests


def in_folder(paths: pa.ChunkedArray, folder: str) -> Any:
    if not folder.startswith(("/", "s3://")):
        return pc.match_substring(paths, folder, ignore_case=True)
    return pc.or_(pc.starts_with(paths, f"{folder.rstrip('/')}/"), pc.starts_with(paths, f"{folder}#"))


def _all(*tests: Any) -> Any:
    return tests[0] if len(tests) == 1 else pc.and_(tests[0], _all(*tests[1:]))
