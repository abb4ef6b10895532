"""Giving, listing and taking back verdicts. None of it needs an engine or the lake's lease."""

import os
from collections.abc import Iterator
from contextlib import suppress
from functools import cache, cached_property
from typing import Any

from mediaprint.errors import MediaprintError, StoreError
from mediaprint.lake.folder import LakeFolder
from mediaprint.lake.snapshot import Snapshot
from mediaprint.media.sniff import HEAD_BYTES, still_format
from mediaprint.pipelines.verdicts.log import VerdictLog
from mediaprint.pipelines.verdicts.verdict import OF_PAIRS, File, Verdict, kind_of, verdict_on
from mediaprint.pipelines.verdicts.verdict_files import Written, read_verdicts, seconds
from mediaprint.sources.content import Content, media_id_of
from mediaprint.sources.locating import locate
from mediaprint.storage.store import canonical

Location = str | os.PathLike[str]


def mark(
    lake: Location, verdict: str, *paths: Location, from_s: float | str | None = None, to_s: float | str | None = None
) -> list[Verdict]:
    """`keep` or `ignore` each path; or say of the first and each other one: `distinct`, `copy` or `keeper`."""
    made = _made(_Files(lake), verdict, paths, from_s, to_s)
    VerdictLog(lake).record(made)
    return made


def unmark(
    lake: Location, *words: Location, from_s: float | str | None = None, to_s: float | str | None = None
) -> list[Verdict]:
    """Take verdicts back, given their ids or what `mark` was given."""
    log, names = VerdictLog(lake), [os.fspath(word) for word in words]
    standing = log.standing()
    if not names:
        raise MediaprintError("Name the verdict to take back: `mediaprint mark list` shows their ids.")
    if names[0].isalpha() and names[0] not in standing:
        files = _Files(lake, {one.path: one.media_id for verdict in standing.values() for one in _named_in(verdict)})
        wanted = _made(files, names[0], words[1:], from_s, to_s)
        found = [one for want in wanted for one in _standing_for(want, standing)]
        if len(found) < len(wanted):
            raise MediaprintError(f"There is no such `{names[0]}` verdict: `mediaprint mark list` shows them.")
    elif unknown := [name for name in names if name not in standing]:
        raise MediaprintError(f"There is no verdict {unknown[0]!r}: `mediaprint mark list` shows their ids.")
    else:
        found = [standing[name] for name in names]
    log.record(withdrawn=found)
    return found


def verdicts(lake: Location) -> list[Verdict]:
    """Those that stand, the oldest first."""
    return list(VerdictLog(lake).standing().values())


def load_verdicts(lake: Location, file: Location) -> list[Verdict]:
    """All the rows of a CSV, JSON Lines or Parquet file, or none if one is wrong."""
    files, made = _Files(lake), []
    for number, row in enumerate(read_verdicts(os.fspath(file)), start=1):
        try:
            made.append(_loaded(files, row))
        except MediaprintError as error:
            raise MediaprintError(f"{os.fspath(file)}, verdict {number}: {error}") from None
    VerdictLog(lake).record(made)
    return made


class _Files:
    """The content of a path: as it is now, or if it is gone, as it was last seen."""

    def __init__(self, lake: Location, remembered: dict[str, str] | None = None) -> None:
        self.lake, self.remembered = LakeFolder(lake).path, remembered or {}
        self.at = cache(self._at)

    def _at(self, given: Location) -> File:
        path = canonical(os.fspath(given))
        try:
            with Content(locate(path)).open() as file:
                return File(path, media_id_of(file))
        except IsADirectoryError:
            raise MediaprintError(f"{os.fspath(given)} is a folder: a verdict is about files.") from None
        except (OSError, StoreError) as error:
            if content := self.remembered.get(path) or self._in_lake(path):
                return File(path, content)
            cause = "does not exist" if isinstance(error, FileNotFoundError) else f"is unreadable ({error})"
            raise MediaprintError(f"{os.fspath(given)} {cause}, and the lake does not know it.") from None

    @cached_property
    def _listed(self) -> Any:
        return Snapshot(self.lake, "files").read(["path", "media_id"]).drop_null()

    def _in_lake(self, path: str) -> str | None:
        place = self._listed["path"].index(path).as_py()
        return self._listed["media_id"][place].as_py() if place >= 0 else None


def _made(
    files: _Files, word: str, paths: tuple[Location, ...], from_s: float | str | None, to_s: float | str | None
) -> list[Verdict]:
    kind, times = kind_of(word), (seconds(from_s), seconds(to_s))
    if len(paths) < (2 if kind in OF_PAIRS else 1):
        raise MediaprintError(f"`{kind}` needs {'two files' if kind in OF_PAIRS else 'a file'}.")
    named = [files.at(os.fspath(path)) for path in paths]
    if times != (None, None) and (still := next(filter(_is_still, named), None)):
        raise MediaprintError(f"{still.path} is a picture, so it has no start or end.")
    if kind in OF_PAIRS:
        return [verdict_on(kind, named[0], other, *times) for other in named[1:]]
    return [verdict_on(kind, file, None, *times) for file in named]


def _loaded(files: _Files, row: Written) -> Verdict:
    """An id beside a path, as `mark list --output` writes it, stands for the file."""
    if not row.path:
        raise MediaprintError("it has no path.")
    file = File(row.path, row.media_id) if row.media_id else files.at(row.path)
    other = None
    if row.other_path:
        other = File(row.other_path, row.other_media_id) if row.other_media_id else files.at(row.other_path)
    return verdict_on(kind_of(row.verdict or ""), file, other, seconds(row.from_s), seconds(row.to_s))


def _is_still(file: File) -> bool:
    with suppress(OSError, StoreError), Content(locate(file.path)).open() as content:
        return still_format(content.read(HEAD_BYTES)) not in (None, "gif")
    return False


def _named_in(verdict: Verdict) -> Iterator[File]:
    yield File(verdict.path, verdict.media_id)
    if verdict.other_path and verdict.other_media_id:
        yield File(verdict.other_path, verdict.other_media_id)


def _standing_for(wanted: Verdict, standing: dict[str, Verdict]) -> list[Verdict]:
    if found := standing.get(wanted.id):
        return [found] if found.verdict == wanted.verdict else []
    if wanted.other_media_id or wanted.from_s is not None:
        return []
    # A kept file that has been renamed since, or every ignored segment of a video.
    return [one for one in standing.values() if (one.verdict, one.media_id) == (wanted.verdict, wanted.media_id)]
