"""What a SOURCE argument names, and walking the folders under it."""

from __future__ import annotations

import os
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import chain, islice

from mediaprint.errors import MediaprintError
from mediaprint.storage import in_use
from mediaprint.storage.store import LAKE_MARKER, Entry, canonical, find, store_of

Source = str | os.PathLike[str]
Sources = Source | Iterable[Source]
DELTA_LOG = "_delta_log"
MAGIC = re.compile(r"[*?\[{]")
BRACES = re.compile(r"\{(?:(\d+)\.\.(\d+)|([^{}]*,[^{}]*))\}")
# The driver opens at most this many folders, and looks at this many names in each, to share out the walk.
PLANNED_FOLDERS = 256
PLANNED_NAMES = 2000


@dataclass(frozen=True)
class Root:
    """A file, a folder, or a glob's fixed folder with the patterns that lead on from it."""

    name: str
    entry: Entry
    patterns: tuple[str, ...] = ()

    @property
    def is_folder(self) -> bool:
        return self.entry.size is None


@dataclass(frozen=True)
class Walk:
    """One task's share of a listing."""

    root: str
    folder: str
    patterns: tuple[str, ...]
    recursive: bool = True


def as_list(sources: Sources | None) -> list[str]:
    if isinstance(sources, str | os.PathLike):
        return [os.fspath(sources)]
    return [os.fspath(source) for source in sources or ()]


def resolve_roots(sources: Sources) -> list[Root]:
    return list(dict.fromkeys(root for source in as_list(sources) for root in _roots_of(source)))


def _roots_of(source: str) -> Iterator[Root]:
    in_use.sources.add(path := canonical(source))
    if entry := find(path):  # a name that exists is never a pattern
        yield Root(path, entry)
    elif braces := BRACES.search(source):
        first, last, choices = braces.groups()
        parts = choices.split(",") if choices else (f"{n:0{len(first)}}" for n in range(int(first), int(last) + 1))
        for part in parts:
            yield from _roots_of(source[: braces.start()] + part + source[braces.end() :])
    else:
        folder, patterns = path, list[str]()
        while MAGIC.search(folder) and not find(folder):
            folder, _, pattern = folder.rpartition("/")
            patterns.insert(0, pattern)
        if not patterns or not (entry := find(folder or "/")):
            raise MediaprintError(f"{source} does not exist.")
        yield Root(path, entry, tuple(patterns))


def plan_walks(roots: list[Root], wanted: int) -> list[Walk]:
    """Split the folders breadth first, until there is enough to spread over the executors."""
    frontier = deque(Walk(root.name, root.entry.path, root.patterns) for root in roots if root.entry.size is None)
    planned: list[Walk] = []
    while frontier and len(planned) < PLANNED_FOLDERS and len(frontier) < wanted:
        walk = frontier.popleft()
        try:
            entries = list(islice(store_of(walk.folder).children(walk.folder), PLANNED_NAMES))
        except OSError:  # its task reports that
            entries = []
        if not entries or len(entries) == PLANNED_NAMES or _special_names(walk.folder, entries):
            planned.append(walk)
        else:
            planned.append(Walk(walk.root, walk.folder, walk.patterns, recursive=False))
            seen = {(other.folder, other.patterns) for other in (*planned, *frontier) if other.root == walk.root}
            below = (found for entry in entries if entry.size is None for found in _walks_into(walk, entry))
            frontier.extend(found for found in below if (found.folder, found.patterns) not in seen)
    return [*planned, *frontier]


def walk_files(start: Walk, *, into_tables: bool = False) -> Iterator[Entry | tuple[str, str]]:
    """The files, and a (path, cause) for each folder that could not be listed."""
    pending, linked = [start], {(start.folder, start.patterns)}
    while pending:
        walk = pending.pop()
        try:
            entries = store_of(walk.folder).children(walk.folder)
            first = list(islice(entries, PLANNED_NAMES))
            special = _special_names(walk.folder, first)
            if LAKE_MARKER in special:
                continue
            if DELTA_LOG in special and not into_tables:  # its folder also holds deleted rows
                yield walk.folder, "is a Delta table: name it as a source of its own"
                continue
            for entry in chain(first, entries):
                if entry.size is not None:
                    if _wants_file(walk.patterns, entry.name):
                        yield entry
                elif walk.recursive:
                    found = [into for into in _walks_into(walk, entry) if (into.folder, into.patterns) not in linked]
                    linked.update((into.folder, into.patterns) for into in found if entry.link_name)
                    pending.extend(found)
        except OSError as error:
            yield walk.folder, f"could not be listed: {error.strerror or error}"


def _special_names(folder: str, first: list[Entry]) -> set[str]:
    """What marks a lake or a Delta table. The store is asked only when the folder goes on past its first names."""
    if len(first) < PLANNED_NAMES:
        return {entry.name for entry in first} & {LAKE_MARKER, DELTA_LOG}
    return {name for name in (LAKE_MARKER, DELTA_LOG) if find(f"{folder}/{name}")}


def _wants_file(patterns: tuple[str, ...], name: str) -> bool:
    if patterns[:1] == ("**",):
        return _wants_file(patterns[1:], name)
    return not patterns or (len(patterns) == 1 and fnmatchcase(name, patterns[0]))


def _walks_into(walk: Walk, folder: Entry) -> Iterator[Walk]:
    # A link to a folder above would pull in everything beside the source.
    if f"{walk.folder}/".startswith(f"{folder.path.rstrip('/')}/"):
        return
    patterns = walk.patterns
    if patterns[:1] == ("**",):
        yield Walk(walk.root, folder.path, patterns)
        patterns = patterns[1:] or ("",)
    if not patterns or fnmatchcase(folder.name, patterns[0]):
        yield Walk(walk.root, folder.path, patterns[1:])
