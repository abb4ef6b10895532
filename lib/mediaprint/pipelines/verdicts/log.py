"""The lake's `verdicts` table. Delta's own commits keep writers apart, so a verdict never waits for a run."""

import os
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from operator import attrgetter, itemgetter
from typing import Any

from deltalake.exceptions import CommitFailedError

from mediaprint.lake.delta import append_rows, table_of
from mediaprint.lake.folder import LakeFolder
from mediaprint.lake.snapshot import Snapshot
from mediaprint.pipelines.verdicts.verdict import Verdict

NEVER, TICK = datetime.fromtimestamp(0, UTC), timedelta(microseconds=1)
RETRIES = 5
MOST_FILES = 100  # each verdict adds one


class VerdictLog:
    def __init__(self, lake: str | os.PathLike[str]) -> None:
        self.lake = LakeFolder(lake).path
        self._table: Any = None
        self._version = -1
        self._standing: dict[str, Verdict] = {}
        self._latest = NEVER

    def standing(self) -> dict[str, Verdict]:
        """By id, the oldest first. The same object is returned until someone adds to the log."""
        if (version := self._refreshed()) != self._version:
            self._standing, self._version = {}, version
            self._take_in(Snapshot(self.lake, "verdicts", self._table).read().to_pylist())
        return self._standing

    def record(self, verdicts: Iterable[Verdict] = (), withdrawn: Iterable[Verdict] = ()) -> None:
        """All of it in one commit."""
        self.standing()
        start = max(datetime.now(UTC), self._latest + TICK)  # after the last one, whatever its machine's clock said
        changes = [*((one, True) for one in withdrawn), *((one, False) for one in verdicts)]
        rows = [
            verdict._asdict() | {"withdrawn": is_withdrawn, "logged": start + number * TICK}
            for number, (verdict, is_withdrawn) in enumerate(changes)
        ]
        if not rows:
            return
        self._append(rows)
        if self._refreshed() == self._version + 1:  # nobody else wrote, so there is nothing to read again
            self._version += 1
            self._take_in(rows)
        if len(self._table.file_uris()) > MOST_FILES:
            self._merge_files()

    @property
    def was_ever_used(self) -> bool:
        """As of the last `standing`."""
        return self._latest > NEVER

    def _append(self, rows: list[dict[str, Any]]) -> None:
        """Appends never conflict with each other, but one can with another writer's making of the table."""
        for _ in range(RETRIES):
            with suppress(CommitFailedError):
                return append_rows(self.lake, "verdicts", rows)
        return append_rows(self.lake, "verdicts", rows)

    def _refreshed(self) -> int:
        if self._table:
            self._table.update_incremental()
        else:
            self._table = table_of(self.lake, "verdicts")
        return self._table.version() if self._table else -1

    def _take_in(self, rows: list[dict[str, Any]]) -> None:
        standing = dict(self._standing)
        for row in sorted(rows, key=itemgetter("logged")):
            self._latest = max(self._latest, row["logged"])
            if row["withdrawn"]:
                standing.pop(row["id"], None)
            else:
                standing[row["id"]] = Verdict(*(row[name] for name in Verdict._fields))
        self._standing = {one.id: one for one in sorted(standing.values(), key=attrgetter("marked", "id"))}

    def _merge_files(self) -> None:
        with suppress(CommitFailedError):  # another writer came between, and the next verdict tries again
            (stored := Snapshot(self.lake, "verdicts")).replace(stored.parts())
