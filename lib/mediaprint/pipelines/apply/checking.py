"""Whether a dropped file and its keeper are still what the plan saw. Every way of checking a plan ends here."""

import sqlite3
import time
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import NamedTuple

from mediaprint.errors import MediaprintError
from mediaprint.pipelines.apply.plans import Planned
from mediaprint.sources.companions import Companions
from mediaprint.sources.content import Content, media_id_of
from mediaprint.sources.homes import library_of, unsafe_home
from mediaprint.sources.locating import locate
from mediaprint.storage.store import find
from mediaprint.vocabulary import Relation


class Seen(NamedTuple):
    """A path as it is now."""

    media_id: str | None = None
    object_id: str | None = None
    in_shard: bool = False
    error: str | None = None


class Drop(NamedTuple):
    """A dropped file, with what the rest of the plan says of it and of its keeper."""

    path: str
    media_id: str | None
    keeper_path: str | None
    keeper_media_id: str | None
    rule: str | None
    also_kept: bool  # by another row, as when two collections list the path
    keeper_goes: bool


class Checked(NamedTuple):
    path: str
    keeper_path: str | None
    ok: bool
    problem: str | None


CHECKED = "path STRING, keeper_path STRING, ok BOOLEAN, problem STRING"
ONE_FILE = "it and its keeper are now one file"
ABOUT_PICTURES_ONLY = (Relation.EDITED, Relation.PARTIAL)  # rules that drop a file whatever lies beside it
LISTINGS_LAST_S = 30.0


def inspect(path: str) -> Seen:
    try:
        location = locate(path)
        with Content(location).open() as file:
            return Seen(media_id_of(file), location["object_id"], bool(location["container"]))
    except (FileNotFoundError, NotADirectoryError):
        return Seen(error="is missing" + " (its path ends in a space)" * path[-1].isspace())
    except (OSError, ValueError, MediaprintError) as error:
        return Seen(error=f"is unreadable ({error})")


class Judge:
    """Folders are listed once for many files, and anew before the listings grow old or large."""

    def __init__(self) -> None:
        self.companions, self._expires = Companions(), time.monotonic() + LISTINGS_LAST_S

    def checked(self, drop: Drop, file: Seen, keeper: Seen) -> Checked:
        problem = _content_problem(drop, file, keeper)
        if not problem and drop.keeper_path:
            problem = _home_problem(drop.path, drop.keeper_path)
            if not problem and not file.in_shard and drop.rule not in ABOUT_PICTURES_ONLY:
                problem = self._companion_problem(drop.path, drop.keeper_path)
        return Checked(drop.path, drop.keeper_path, problem is None, problem)

    def _companion_problem(self, path: str, keeper_path: str) -> str | None:
        if (began := time.monotonic()) > self._expires:
            self.companions, self._expires = Companions(), began + LISTINGS_LAST_S
        # One that has left since the listing, as the other half of a Live Photo does in `apply`, is not at stake.
        lost = [one for one in self.companions.lost(path, keeper_path) if find(one.path)]
        self._expires += time.monotonic() - began  # or a slow listing would expire at once
        return f"it has {lost[0].role} that its keeper lacks: {lost[0].path}" if lost else None


def _content_problem(drop: Drop, file: Seen, keeper: Seen) -> str | None:
    problems = (
        (drop.keeper_path is None, "it has no keeper"),
        (drop.keeper_goes, "the plan drops its keeper too"),
        (drop.also_kept, "another row of the plan keeps it"),
        (keeper.error, f"its keeper {keeper.error}"),
        (keeper.media_id != drop.keeper_media_id, "its keeper has changed"),
        (file.error, f"it {file.error}"),
        (file.media_id != drop.media_id, "it has changed"),
        (file.object_id == keeper.object_id, ONE_FILE),
    )
    return next((words for applies, words in problems if applies), None)


def _home_problem(path: str, keeper_path: str) -> str | None:
    if library := library_of(path):
        return f"it is part of another program's library: {library}"
    if (home := unsafe_home(keeper_path)) and home != unsafe_home(path):
        return f"its keeper is in a folder that gets emptied: {home}"
    return None


class PlanIndex:
    """A plan in a temporary SQLite file, so that one of any length is sorted and searched in a few megabytes."""

    def __init__(self, rows: Iterable[Planned]) -> None:
        self._db = sqlite3.connect("", check_same_thread=False)
        self._db.execute("CREATE TABLE plan (path, keep, keeper_path, media_id, keeper_media_id, rule)")
        self._db.executemany("INSERT INTO plan VALUES (?, ?, ?, ?, ?, ?)", (row[:6] for row in rows))
        self._db.execute("CREATE INDEX by_path ON plan (path, keep)")

    def drops(self) -> Iterator[Drop]:
        """In the order of their paths."""
        rows = self._db.execute("""
            SELECT DISTINCT path, media_id, keeper_path, keeper_media_id, rule,
                   EXISTS (SELECT 1 FROM plan WHERE path = own.path AND keep),
                   EXISTS (SELECT 1 FROM plan WHERE path = own.keeper_path AND NOT keep)
            FROM plan own WHERE NOT keep ORDER BY path""")
        return map(Drop._make, rows)

    def checked(self) -> Iterator[Checked]:
        """Each file is hashed once, and a shard's members together."""
        self._db.execute("CREATE TABLE seen (path PRIMARY KEY, media_id, object_id, in_shard, error)")
        # Among a Parquet file's cells, the shorter path is the earlier row.
        paths = self._db.execute("""
            SELECT path FROM (SELECT path FROM plan WHERE NOT keep UNION SELECT keeper_path FROM plan WHERE NOT keep)
            WHERE path IS NOT NULL ORDER BY rtrim(path, '0123456789'), length(path), path""")
        self._db.executemany("INSERT INTO seen VALUES (?, ?, ?, ?, ?)", ((path, *inspect(path)) for (path,) in paths))
        judge = Judge()
        for drop in self.drops():
            yield judge.checked(drop, self._seen(drop.path), self._seen(drop.keeper_path))

    def close(self) -> None:
        self._db.close()

    def _seen(self, path: str | None) -> Seen:
        row = self._db.execute(
            "SELECT media_id, object_id, in_shard, error FROM seen WHERE path = ?", [path]
        ).fetchone()
        return Seen(*row or ())


def check_rows(rows: Iterable[Planned]) -> Iterator[Checked]:
    """Check a plan in this process."""
    with closing(PlanIndex(rows)) as index:
        yield from index.checked()
