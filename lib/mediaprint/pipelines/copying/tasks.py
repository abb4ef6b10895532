"""The executors' share of a copy. Every file appears whole or not at all, so one that exists is done."""

import posixpath
import re
import tarfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import partial
from itertools import chain, groupby
from operator import itemgetter
from typing import TypedDict

import pyarrow as pa

from mediaprint.errors import MediaprintError
from mediaprint.pipelines.copying.folders import DERIVED, copy_card, copy_file, orphans
from mediaprint.pipelines.copying.manifests import NoPathColumn, copy_manifest, if_beside, relinking
from mediaprint.pipelines.copying.parquet_files import copy_cells
from mediaprint.pipelines.copying.places import Places
from mediaprint.pipelines.copying.planned import Planned, Tally
from mediaprint.pipelines.copying.shards import copy_shard
from mediaprint.sources.content import overlapped
from mediaprint.storage.store import find, is_s3

# Hugging Face's image folders list their files in these, and do not load if one is missing.
FOLDER_METADATA = r"/metadata\.(csv|jsonl|parquet)$"
FAULTS = (OSError, EOFError, ValueError, MediaprintError, tarfile.TarError, zlib.error, pa.ArrowException)


class PlanRow(TypedDict):
    unit: str  # rows that decide together: a shard's or table file's, or a picture's with its side files'
    file: str  # the path itself, or its shard or table file
    named: str  # what its source calls that file, which differs for a link
    path: str
    keep: bool
    media_id: str | None
    is_media: bool


class Outcome(TypedDict, total=False):
    files: int
    resumed: int
    samples: int
    left_out: int
    unplanned: int
    held_back: int
    problem: str


class Manifest(TypedDict):
    file: str
    named: str
    source: str | None  # what its relative paths start from; None for a folder's metadata file
    column: str | None
    must_have_rows: bool


def copy_units(places: Places, rows: Iterator[PlanRow]) -> Iterator[Outcome]:
    """Rows come sorted by `unit`."""
    units = (list(unit) for _, unit in groupby(rows, itemgetter("unit")))
    for holds_samples, run in groupby(units, _holds_samples):
        if holds_samples:
            yield from map(partial(_copy_container, places), run)
        else:  # small files wait on the store more than on the processor
            each = overlapped if is_s3(places.destination) or places.top.startswith("/s3/") else map
            yield from chain.from_iterable(each(partial(_copy_files, places), run))


def copy_listings(places: Places, manifests: Iterator[Manifest]) -> Iterator[Outcome]:
    return map(partial(_copy_listing, places), manifests)


def _copy_listing(places: Places, manifest: Manifest) -> Outcome:
    def write(target: str) -> Tally:
        relink = relinking(manifest["source"], places) if manifest["source"] else if_beside(target)
        try:
            copy_manifest(manifest["file"], target, relink, manifest["column"], manifest["must_have_rows"])
        except NoPathColumn:
            if manifest["source"]:
                raise
            copy_file(manifest["file"], target, Planned(True))  # it only has the name
        return Tally()

    return _attempt(manifest["file"], places.target(manifest["named"]), write)


def _holds_samples(unit: list[PlanRow]) -> bool:
    """A plain file may be named like a member, `a.tar#b.jpg`."""
    inner = next((row for row in unit if row["path"] != row["file"]), None)
    return inner is not None and (find(inner["file"]) is not None or find(inner["path"]) is None)


def _copy_container(places: Places, unit: list[PlanRow]) -> Outcome:
    file, plan = unit[0]["file"], _plan_of(unit)
    copy = copy_cells if file.lower().endswith(".parquet") else copy_shard
    return _attempt(file, places.target(unit[0]["named"]), lambda target: copy(file, target, plan))


def _copy_files(places: Places, unit: list[PlanRow]) -> list[Outcome]:
    plan = _plan_of(unit)
    left_behind, outcomes = orphans(plan), []
    for row in unit:
        if not row["keep"]:
            outcomes.append(Outcome(left_out=1))
        elif not (
            row["path"] in left_behind or DERIVED.search(row["named"]) or re.search(FOLDER_METADATA, row["named"])
        ):
            copy = copy_card if posixpath.basename(row["named"]) == "README.md" else copy_file
            write = partial(copy, row["path"], planned=plan[row["path"]])
            named = row["named"] + row["path"].removeprefix(row["file"])
            outcomes.append(_attempt(row["path"], places.target(named), write))
    return outcomes


def _plan_of(unit: Iterable[PlanRow]) -> dict[str, Planned]:
    return {row["path"]: Planned(row["keep"], row["media_id"], row["is_media"]) for row in unit}


def _attempt(file: str, target: str, write: Callable[[str], Tally]) -> Outcome:
    """One file that fails does not cost the work on the others."""
    try:
        return Outcome(resumed=1) if find(target) else Outcome(files=1, **asdict(write(target)))  # type: ignore[typeddict-item]
    except FAULTS as error:
        cause = getattr(error, "strerror", None) or str(error)
        return Outcome(problem=cause if file in cause else f"{file}: {cause}")
