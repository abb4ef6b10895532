"""The files that a page shows. Each is asked for first; their facts and pictures are then fetched in one go."""

import posixpath
from dataclasses import dataclass, field
from typing import Any

FRAMES_AT = (0.15, 0.5, 0.85)  # of a stretch


@dataclass
class Shown:
    path: str
    media_id: str | None  # None for an entry of a hash list
    pictures: dict[float | None, bytes | None] = field(default_factory=dict)  # by time; None stands for the whole file
    facts: dict[str, Any] = field(default_factory=dict)
    note: str | None = None  # why the picture is missing or not the source's
    label: str = ""


@dataclass
class Side:
    """One file of a matched pair, with its part of each shared stretch. A still has no spans."""

    file: Shown
    spans: list[tuple[float, float]]
    coverage: float | None
    times: list[float | None]

    @property
    def length_s(self) -> float:
        return max(self.file.facts.get("duration_s") or 0, *(end for _, end in self.spans), 1e-3)

    @property
    def marks(self) -> list[tuple[float, float]]:
        """Where each span starts and ends on a timeline 100 wide. Even a moment is wide enough to see."""
        starts = [min(100 * start / self.length_s, 99.5) for start, _ in self.spans]
        ends = [100 * end / self.length_s for _, end in self.spans]
        return [(round(start, 2), round(max(end, start + 0.5), 2)) for start, end in zip(starts, ends, strict=True)]


class Gallery:
    def __init__(self) -> None:
        self.files: dict[tuple[str, str | None], Shown] = {}

    def add(self, path: str, media_id: str | None, *times: float | None) -> Shown:
        file = self.files.setdefault((path, media_id), Shown(path, media_id))
        file.pictures |= dict.fromkeys(times)
        return file

    def add_side(self, path: str, media_id: str | None, spans: list[Any], coverage: float | None) -> Side:
        """Frames come from the first span."""
        spans = [(start, end) for start, end in spans if start is not None and end is not None]
        times: list[float | None] = [None]
        if spans:
            start, end = spans[0]
            times = [start + share * (end - start) for share in (FRAMES_AT if end - start >= 1 else (0.5,))]
        return Side(self.add(path, media_id, *times), spans, coverage, times)

    def shorten_paths(self) -> str:
        """Label each file by its path below the folder that they share, and return that folder."""
        paths = [file.path for file in self.files.values() if file.media_id]
        folder = "".join(posixpath.commonprefix(paths).rpartition("/")[:2])
        for file in self.files.values():
            file.label = file.path.removeprefix(folder)
        return folder
