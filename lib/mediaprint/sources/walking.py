"""Walking the folders under a source."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from mediaprint.errors import MediaprintError
from mediaprint.sources.globs import MAGIC, matcher
from mediaprint.sources.homes import is_unsafe_home
from mediaprint.sources.roots import Root
from mediaprint.storage.entry import Entry
from mediaprint.storage.store import DELTA_LOG, LAKE_MARKER, QUARANTINE_MARKER, find, store_of

# The driver opens at most this many folders, and looks at this many names in each, to share out the walk.
PLANNED_FOLDERS = 256
PLANNED_NAMES = 2000
IGNORED_NOTE = "Files skipped in trash, cache and thumbnail folders: %s. Name such a folder as a source to read it."
_MARKERS = {LAKE_MARKER, QUARANTINE_MARKER, DELTA_LOG}


class Walk(NamedTuple):
    """One task's share of a listing."""

    root: str
    folder: str
    patterns: tuple[str, ...]  # one for each level below; none takes everything
    exclude: tuple[str, ...] = ()  # for whole paths
    recursive: bool = True
    only_counts: bool = False  # inside a trash or cache


class Unlisted(NamedTuple):
    path: str
    cause: str


class Ignored(NamedTuple):
    """How many files of a folder were passed over, as trash or cache."""

    folder: str
    files: int


def plan_walks(roots: list[Root], wanted: int, exclude: tuple[str, ...] = ()) -> list[Walk]:
    """Split the folders breadth first, until there is enough to spread over the executors."""
    frontier = deque(Walk(root.name, root.entry.path, root.patterns, exclude) for root in roots if root.is_folder)
    seen, planned = set(frontier), list[Walk]()
    while frontier and len(planned) < PLANNED_FOLDERS and len(frontier) < wanted:
        walk = frontier.popleft()
        try:
            entries = list(islice(store_of(walk.folder).children(walk.folder), PLANNED_NAMES))
        except OSError:  # its task reports that
            entries = []
        if not entries or len(entries) == PLANNED_NAMES or _markers(walk.folder, entries):
            planned.append(walk)
            continue
        planned.append(walk._replace(recursive=False))
        below = [into for entry in entries for into in _walks_into(walk, entry) if into not in seen]
        seen.update(below)
        frontier.extend(below)
    return [*planned, *frontier]


def walk_files(start: Walk) -> Iterator[Entry | Unlisted | Ignored]:
    pending, linked = [start], {start}
    while pending:
        walk = pending.pop()
        try:
            for found in _folder(walk):
                if isinstance(found, Walk):
                    pending.append(found)
                elif isinstance(found, _Link):
                    pending.extend({found.walk} - linked)  # links can form a ring
                    linked.add(found.walk)
                elif not (walk.only_counts and isinstance(found, Unlisted)):
                    yield found
        except OSError as error:
            if not walk.only_counts:  # other users' trash is seldom readable
                yield Unlisted(walk.folder, f"could not be listed: {error.strerror or error}")


def files_under(root: Root) -> Iterator[Entry]:
    """All of them, or an error."""
    for found in walk_files(Walk(root.name, root.entry.path, root.patterns)) if root.is_folder else [root.entry]:
        if isinstance(found, Unlisted):
            raise MediaprintError(f"{found.path} {found.cause}.")
        if isinstance(found, Entry):
            yield found


class _Link(NamedTuple):
    walk: Walk


def _folder(walk: Walk) -> Iterator[Entry | Unlisted | Ignored | Walk | _Link]:
    entries = store_of(walk.folder).children(walk.folder)
    first = list(islice(entries, PLANNED_NAMES))
    if markers := _markers(walk.folder, first):
        if markers == {DELTA_LOG}:  # its folder also holds deleted rows
            yield Unlisted(walk.folder, "is a Delta table: name it as a source of its own")
        return
    ignored = 0
    for entry in chain(first, entries):
        if entry.error:
            if not _is_excluded(walk, entry):
                yield Unlisted(entry.path, f"could not be listed: {entry.error}")
        elif entry.size is None:
            below = _walks_into(walk, entry) if walk.recursive else ()
            yield from map(_Link, below) if entry.link_name else below
        elif _wants_file(walk.patterns, entry.name) and not _is_excluded(walk, entry):
            if walk.only_counts or (entry.name.startswith(".") and _is_ignored(walk, entry)):
                ignored += 1
            else:
                yield entry
    if ignored:
        yield Ignored(walk.folder, ignored)


def _markers(folder: str, first: list[Entry]) -> set[str]:
    """The store is asked only when the folder goes on past its first names."""
    if len(first) < PLANNED_NAMES:
        return {entry.name for entry in first} & _MARKERS
    return {name for name in _MARKERS if find(f"{folder}/{name}")}


def _wants_file(patterns: tuple[str, ...], name: str) -> bool:
    if patterns[:1] == ("**",):
        return _wants_file(patterns[1:], name)
    return not patterns or (len(patterns) == 1 and matcher(patterns[0])(name))


def _walks_into(walk: Walk, folder: Entry) -> Iterator[Walk]:
    if folder.size is not None or folder.error or _is_excluded(walk, folder):
        return
    # A link to a folder above would pull in everything beside the source.
    if folder.link_name and (walk.only_counts or f"{walk.folder}/".startswith(f"{folder.path.rstrip('/')}/")):
        return
    patterns, below = walk.patterns, walk._replace(folder=folder.path)
    if patterns[:1] == ("**",):
        yield below._replace(only_counts=walk.only_counts or is_unsafe_home(f"{walk.folder}/{folder.name}"))
        if not (patterns := patterns[1:]):
            return
    if not patterns or matcher(patterns[0])(folder.name):
        below = below._replace(patterns=patterns)
        yield below._replace(patterns=patterns[1:], only_counts=walk.only_counts or _is_ignored(below, folder))


def _is_excluded(walk: Walk, entry: Entry) -> bool:
    return bool(walk.exclude) and any(map(matcher(*walk.exclude), (entry.path, f"{walk.folder}/{entry.name}")))


def _is_ignored(walk: Walk, entry: Entry) -> bool:
    """A trash or cache counts as named where a glob spells out the start of its name."""
    is_named = bool(walk.patterns) and not MAGIC.match(walk.patterns[0])
    return not is_named and is_unsafe_home(f"{entry.path.rpartition('/')[0]}/{entry.name}")
