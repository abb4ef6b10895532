"""What a SOURCE argument names."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Union

from mediaprint.errors import MediaprintError
from mediaprint.sources.globs import expand_braces, split_glob
from mediaprint.storage import in_use
from mediaprint.storage.entry import Entry
from mediaprint.storage.store import canonical, find

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

Source = Union[str, os.PathLike[str], "DataFrame"]
Sources = Source | Iterable[Source]
FRAME_ROOT = "(DataFrame)"


class FrameName(str):
    """Stands for a DataFrame in a list of sources, and in a run's settings."""

    frame: Any


@dataclass(frozen=True)
class Root:
    """A file, a folder, or a glob's fixed folder with the patterns that lead on from it; or a DataFrame."""

    name: str
    entry: Entry
    patterns: tuple[str, ...] = ()
    frame_id: int = 0  # tells DataFrames apart, whose names are equal

    @property
    def is_folder(self) -> bool:
        return self.entry.size is None

    @property
    def frame(self) -> Any:
        return getattr(self.name, "frame", None)


def as_list(sources: Sources | None) -> list[str]:
    if isinstance(sources, str | os.PathLike) or _is_frame(sources):
        return [_name_of(sources)]
    return [] if sources is None else [_name_of(source) for source in sources]  # type: ignore[union-attr]


def resolve_roots(sources: Sources) -> list[Root]:
    """Of sources, which no result of this process may then replace."""
    roots = roots_of(sources)
    in_use.sources.update(root.name for root in roots)
    return roots


def roots_of(sources: Sources) -> list[Root]:
    return list(dict.fromkeys(root for source in as_list(sources) for root in _roots_of(source)))


def exists(source: str) -> bool:
    """A glob exists as long as its fixed folder does."""
    return _root_at(canonical(source)) is not None


def _is_frame(source: object) -> bool:
    return hasattr(type(source), "columns")


def _name_of(source: Any) -> str:
    if not _is_frame(source):
        return os.fspath(source)
    name = FrameName(FRAME_ROOT)
    name.frame = source
    return name


def _roots_of(source: str) -> Iterator[Root]:
    if isinstance(source, FrameName):
        yield Root(source, Entry(FRAME_ROOT, 0), frame_id=id(source.frame))
        return
    # A name that exists is never a pattern.
    for one in expand_braces(source) if "{" in source and not find(canonical(source)) else [source]:
        if (root := _root_at(canonical(one))) is None:
            raise MediaprintError(f"{one} does not exist.")
        yield root


def _root_at(path: str) -> Root | None:
    folder, patterns = split_glob(path)
    entry = find(folder or "/")
    return Root(path, entry, tuple(patterns)) if entry and not (patterns and entry.size is not None) else None
