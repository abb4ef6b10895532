"""Folders that are wholly or mostly copies of another."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import TypedDict

import pyarrow as pa
import pyarrow.compute as pc

from mediaprint.review.plan import Plan

MOSTLY = 0.5
NEARLY_ALL = 0.9
# What follows a file's folder. A shard counts as the folder of its members.
NAME = r"(?s)(\.(?:tar|tgz|tar\.gz|parquet))#.*$|/[^/]*$"


class Copied(TypedDict):
    folder: str
    original: str
    files: int  # pictures and videos, at any depth
    copies: int  # those that are dropped for a file in `original`
    bytes: int


class Folders:
    def __init__(self, plan: Plan) -> None:
        self.files = Counter[str]()
        media = plan.snapshot.read(["path", "kind"], lambda part: pc.is_valid(part["kind"]))["path"]
        for row in pc.value_counts(_folders(media)).to_pylist():
            self.files.update(dict.fromkeys(_lineage(row["values"]), row["counts"]))
        dropped = plan.table.select(["path", "keeper_path", "size"]).filter(pc.invert(plan.table["keep"]))
        ends = pa.table([_folders(dropped[0]), _folders(dropped[1]), dropped[2]], ["own", "keepers", "size"])
        self._stored = ends.group_by(["own", "keepers"]).aggregate([("own", "count"), ("size", "sum")]).to_pylist()

    def copied(self, plan: Plan) -> list[Copied]:
        """The most bytes first. A folder stands for all below it."""
        copies: dict[str, Counter[str]] = defaultdict(Counter)
        sizes: dict[tuple[str, str], int] = Counter()
        for own, keepers, count, size in self._drops(plan):
            inner, outer = _lineage(own), _lineage(keepers)
            for folder in set(inner) - set(outer):
                for original in set(outer) - set(inner):
                    copies[folder][original] += count
                    sizes[folder, original] += size
        found = {}
        for folder, counts in copies.items():
            most = max(counts.values())
            original = max((name for name in counts if counts[name] >= NEARLY_ALL * most), key=len, default="")
            count, files = counts[original], self.files[folder]
            if count > max(1, MOSTLY * files):
                size = sizes[folder, original]
                found[folder] = Copied(folder=folder, original=original, files=files, copies=count, bytes=size)
        return sorted(_outermost(found), key=lambda one: (-one["bytes"], one["folder"]))

    def _drops(self, plan: Plan) -> Iterator[tuple[str, str, int, int]]:
        for row in self._stored:
            yield row["own"], row["keepers"], row["own_count"], row["size_sum"] or 0
        for change in plan.changes():
            for row, sign in zip(change, (-1, 1), strict=True):
                if not row["keep"]:
                    yield _folder(row["path"]), _folder(row["keeper_path"] or ""), sign, sign * (row["size"] or 0)


def _outermost(found: dict[str, Copied]) -> Iterator[Copied]:
    """But not a folder whose copies all lie in one folder below it, which says more."""
    wrappers = {
        parent
        for folder, one in found.items()
        if (parent := folder.rpartition("/")[0]) in found and found[parent]["copies"] <= one["copies"]
    }
    for folder, one in found.items():
        if folder not in wrappers and not any(up in found and up not in wrappers for up in _lineage(folder)[:-1]):
            yield one


def _lineage(folder: str) -> list[str]:
    parts = folder.split("/")
    return ["/".join(parts[: depth + 1]) for depth in range(2 if folder.startswith("s3://") else 1, len(parts))]


def _folder(path: str) -> str:
    return re.sub(NAME, r"\1", path, count=1)


def _folders(paths: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.replace_substring_regex(paths, NAME, r"\1")
