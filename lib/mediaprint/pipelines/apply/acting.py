"""What `apply` does with one dropped file: check it, then link or move it."""

import threading
from collections.abc import Callable, Iterator
from enum import StrEnum, auto
from functools import lru_cache
from typing import NamedTuple

from mediaprint.errors import MediaprintError
from mediaprint.pipelines.apply.attributes import attributes_of, local
from mediaprint.pipelines.apply.checking import ONE_FILE, Drop, Judge, Seen, inspect
from mediaprint.pipelines.apply.linking import link
from mediaprint.pipelines.apply.moving import clear_unfinished, content_id, exists
from mediaprint.pipelines.apply.quarantine import Quarantine
from mediaprint.pipelines.apply.sidecars import orphaned_sidecars
from mediaprint.sources.locating import MEMBER
from mediaprint.storage.entry import Entry
from mediaprint.storage.store import canonical, find, is_s3

IN_SHARD = "it is inside a shard or table, which is never changed: --copy-to writes a copy without it"


class Action(StrEnum):
    MOVED = auto()
    LINKED = auto()
    RESTORED = auto()
    MOVED_BEFORE = auto()
    LINKED_BEFORE = auto()
    LEFT = auto()  # `--link` alone, of a copy that is not identical
    SKIPPED = auto()


class Outcome(NamedTuple):
    path: str
    action: Action
    size: int = 0
    problem: str | None = None


class Actor:
    """`objection` gives what a verdict has against a drop. Safe in threads."""

    def __init__(self, quarantine: Quarantine | None, links: bool, objection: Callable[[Drop], str | None]) -> None:
        self.quarantine, self.links, self.objection = quarantine, links, objection
        self.judge, self._sidecar_lock = Judge(), threading.Lock()
        self._keeper = lru_cache(maxsize=4096)(lambda path, _entry: inspect(path))  # hashed again only if it changes

    def foresee(self, drop: Drop) -> list[Outcome]:
        """What `act` will do if the file passes its check. Reads no content."""
        try:
            return [self._intended(drop, find(drop.path))]
        except (OSError, ValueError, MediaprintError) as error:
            return [skipped(drop.path, error)]

    def act(self, drop: Drop) -> list[Outcome]:
        """The outcome for the file, and one for each sidecar that left with it."""
        outcomes: list[Outcome] = []
        try:
            outcomes.append(self._act(drop))
            if outcomes[0].action in (Action.MOVED, Action.MOVED_BEFORE):
                with self._sidecar_lock:
                    outcomes.extend(self._move_sidecars(drop))
        except (OSError, ValueError, MediaprintError) as error:
            outcomes.append(skipped(drop.path, error))
        return outcomes

    def _is_to_link(self, drop: Drop) -> bool:
        return self.links and drop.media_id == drop.keeper_media_id

    def _intended(self, drop: Drop, entry: Entry | None) -> Outcome:
        if not self._is_to_link(drop) and not self.quarantine:
            return Outcome(drop.path, Action.LEFT)
        if entry is None:
            if self.quarantine and self.quarantine.has_taken(canonical(drop.path), drop.media_id or ""):
                return Outcome(drop.path, Action.MOVED_BEFORE)
            return skipped(drop.path, IN_SHARD if MEMBER.fullmatch(drop.path) else f"it {inspect(drop.path).error}")
        if problem := self.objection(drop) or self._misplaced(drop):
            return skipped(drop.path, problem)
        if self._is_to_link(drop) and drop.keeper_path and not exists(drop.keeper_path):
            return skipped(drop.path, "its keeper is missing, or inside a shard")
        return Outcome(drop.path, Action.LINKED if self._is_to_link(drop) else Action.MOVED, entry.size or 0)

    def _misplaced(self, drop: Drop) -> str | None:
        if not is_s3(drop.path) and local(drop.path).is_symlink():
            return "it is now a link"
        if self.quarantine and any(self.quarantine.contains(path) for path in (drop.path, drop.keeper_path) if path):
            return "it or its keeper is inside the quarantine"
        return None

    def _act(self, drop: Drop) -> Outcome:
        entry = find(drop.path)
        outcome = self._intended(drop, entry)
        if outcome.action not in (Action.MOVED, Action.LINKED):
            return outcome
        attributes = attributes_of(drop.path)
        problem = self.judge.checked(drop, inspect(drop.path), self._keeper_now(drop.keeper_path)).problem
        if problem == ONE_FILE and outcome.action == Action.LINKED:
            clear_unfinished(drop.path)
            return Outcome(drop.path, Action.LINKED_BEFORE)
        if problem or find(drop.path) != entry:
            return skipped(drop.path, problem or "it has changed")
        assert drop.keeper_path and drop.media_id
        if self.quarantine and outcome.action == Action.MOVED:
            self.quarantine.take(canonical(drop.path), drop.media_id, attributes)
        else:
            link(drop.path, drop.keeper_path, attributes)
        return outcome

    def _keeper_now(self, path: str | None) -> Seen:
        if path is None:
            return Seen()
        return self._keeper(path, entry) if (entry := find(path)) else inspect(path)

    def _move_sidecars(self, drop: Drop) -> Iterator[Outcome]:
        assert self.quarantine
        for path in orphaned_sidecars(self.judge.companions, canonical(drop.path), drop.keeper_path or ""):
            try:
                attributes, entry = attributes_of(path), find(path)
                self.quarantine.take(path, content_id(path), attributes)
                yield Outcome(path, Action.MOVED, entry.size or 0 if entry else 0)
            except OSError as error:
                yield skipped(path, error)


def skipped(path: str, cause: str | Exception) -> Outcome:
    return Outcome(path, Action.SKIPPED, problem=getattr(cause, "strerror", None) or str(cause))
