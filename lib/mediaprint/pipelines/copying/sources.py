"""What kind of dataset each source of a plan is."""

import posixpath
from enum import StrEnum, auto
from typing import NamedTuple

from mediaprint.errors import MediaprintError
from mediaprint.sources.delta_tables import table_around
from mediaprint.sources.roots import FRAME_ROOT, resolve_roots


class Kind(StrEnum):
    FILES = auto()  # a file or a glob
    FOLDER = auto()  # everything below it, however deep
    MANIFEST = auto()
    DELTA = auto()
    DELTA_MANIFEST = auto()


class Source(NamedTuple):
    name: str  # for a part of a Delta table, the table
    kind: Kind
    folder: str  # its files are named from here
    keeps: bool = True  # whether the plan keeps any of them

    @property
    def territory(self) -> str | None:
        """The folder in which a new file would become part of this source."""
        return {Kind.FOLDER: self.folder, Kind.DELTA: self.name, Kind.DELTA_MANIFEST: self.name}.get(self.kind)


def source_of(name: str, is_its_own_file: bool, has_cells: bool) -> Source:
    """Thousands of shards may each be a source, so one that the plan shows to be a file is not looked up."""
    if is_its_own_file:
        return Source(name, Kind.FILES, posixpath.dirname(name))
    if name == FRAME_ROOT:
        raise MediaprintError("A DataFrame has no files of its own to copy: join it with the plan on `source_id`.")
    root = resolve_roots(name)[0]
    if not root.is_folder:
        return Source(name, Kind.MANIFEST, posixpath.dirname(name))
    table = table_around(root.entry.path)
    if table and has_cells:
        return Source(table, Kind.DELTA, table)
    if table == name:
        return Source(name, Kind.DELTA_MANIFEST, posixpath.dirname(name))
    return Source(name, Kind.FILES if root.patterns and "**" not in root.patterns else Kind.FOLDER, root.entry.path)
