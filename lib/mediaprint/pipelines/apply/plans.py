"""Reading a plan, in any form that `dedup --output` writes or a spreadsheet saves, without an engine."""

from collections.abc import Iterator
from typing import NamedTuple

from mediaprint.errors import MediaprintError
from mediaprint.sources.result_files import Columns, Record, read_records

TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1"), True) | dict.fromkeys(("false", "f", "no", "n", "0"), False)


class Planned(NamedTuple):
    path: str
    keep: bool
    keeper_path: str | None
    media_id: str | None
    keeper_media_id: str | None
    rule: str | None = None
    collection: str | None = None
    source: str | None = None
    status: str | None = None
    kind: str | None = None


PLAN = Columns("a plan of `dedup`", required=Planned._fields[:5], optional=Planned._fields[5:])


def read_plan(plan: str) -> Iterator[Planned]:
    return map(planned, read_records(plan, PLAN))


def planned(record: Record) -> Planned:
    """From a record with Planned's names. A space at the end of a path is part of the name."""
    text = {name: "" if record.get(name) is None else str(record[name]) for name in Planned._fields}
    path, keeper_path, keep = text.pop("path").lstrip(), text.pop("keeper_path").lstrip(), text.pop("keep")
    if keep.strip().lower() not in TRUTH:
        raise MediaprintError(f"`keep` must be true or false, but is {keep!r} for {path}.")
    if not path:
        raise MediaprintError("A row of the plan has no path.")
    ids = [text.pop(name).strip().lower() or None for name in ("media_id", "keeper_media_id")]
    others = [value.strip() or None for value in text.values()]
    return Planned(path, TRUTH[keep.strip().lower()], keeper_path or None, *ids, *others)
