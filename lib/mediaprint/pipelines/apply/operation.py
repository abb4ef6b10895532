"""Acting on a plan, and taking that back."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, Any

from more_itertools import peekable

from mediaprint.errors import MediaprintError
from mediaprint.lake.folder import LakeFolder
from mediaprint.pipelines.apply.acting import Action, Actor, Outcome, skipped
from mediaprint.pipelines.apply.checking import Drop, PlanIndex
from mediaprint.pipelines.apply.plans import PLAN, Planned, planned, read_plan
from mediaprint.pipelines.apply.quarantine import Held, Quarantine
from mediaprint.sources.content import overlapped
from mediaprint.storage.store import canonical, find, is_s3

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

Location = str | os.PathLike[str]
Watcher = Callable[[Outcome], None]


@dataclass
class Applied:
    """How many files met each action, the bytes of those that moved or were linked, and what was skipped."""

    counts: Counter[str] = field(default_factory=Counter)
    bytes: int = 0
    skipped: list[Outcome] = field(default_factory=list)

    def add(self, outcome: Outcome) -> None:
        self.counts[outcome.action.value] += 1
        self.bytes += outcome.size
        if outcome.action == Action.SKIPPED:
            self.skipped.append(outcome)


def apply(
    plan: Location | DataFrame,
    *,
    quarantine: Location | None = None,
    link: bool = False,
    lake: Location | None = None,
    dry_run: bool = False,
    watch: Watcher | None = None,
) -> Applied:
    """Act on the sources themselves. `watch` is told of each file."""
    if not quarantine and not link:
        raise MediaprintError("Say what to do with the dropped files: --quarantine DIR, --link or --copy-to DIR.")
    held, lake = Quarantine(quarantine) if quarantine else None, lake and LakeFolder(lake).path
    actor = Actor(held, link, _objections(str(lake)) if lake else lambda _: None)
    with closing(PlanIndex(_rows_of(plan))) as index:  # a fault in any row shows before a file moves
        if dry_run:
            if held:
                held.is_one()
            return _tally(_each(actor.foresee, index.drops(), held), watch)
        with held.opened() if held else nullcontext():
            outcomes = _each(actor.act, index.drops(), held)
            return _tally(_followed(outcomes, str(lake), held) if lake else outcomes, watch)


def undo(quarantine: Location, *, watch: Watcher | None = None) -> Applied:
    """Put every file of a quarantine back. One whose place is taken stays, and is among the skipped."""
    from mediaprint.pipelines.apply.following import follow_undo

    held = Quarantine(quarantine)
    if not find(held.path):
        raise MediaprintError(f"There is no quarantine at {held.path}.")
    if not held.is_one():
        return Applied()

    def give_back(entry: Held) -> list[Outcome]:
        try:
            size = (found.size or 0) if (found := find(held.place_of(entry))) else 0
            return [Outcome(entry.path, Action.RESTORED, size)] if held.give_back(entry) else []
        except OSError as error:
            return [skipped(entry.path, error)]

    with held.locked():
        result = _tally(_each(give_back, held.entries(), held), watch)
        follow_undo(held)
        held.tidy()
    return result


def _rows_of(plan: Location | DataFrame) -> Iterator[Planned]:
    if isinstance(plan, str | os.PathLike):
        return read_plan(os.fspath(plan))
    from mediaprint.engine.session import engine_of

    columns = PLAN.among(plan.columns)
    batches = engine_of(plan.sparkSession).stream(plan.select([plan[own].alias(name) for name, own in columns.items()]))
    return (planned(record) for batch in batches for record in batch.to_pylist())


def _each(
    step: Callable[[Any], list[Outcome]], items: Iterable[Drop | Held], held: Quarantine | None
) -> Iterator[Outcome]:
    """On S3 several at a time, since each takes a dozen round trips."""
    items = peekable(items)
    is_remote = (held and is_s3(held.path)) or (items and is_s3(items.peek().path))
    return chain.from_iterable(overlapped(step, items) if is_remote else map(step, items))


def _tally(outcomes: Iterable[Outcome], watch: Watcher | None) -> Applied:
    result = Applied()
    for outcome in outcomes:
        result.add(outcome)
        if watch:
            watch(outcome)
    return result


def _followed(outcomes: Iterable[Outcome], lake: str, held: Quarantine | None) -> Iterator[Outcome]:
    from mediaprint.pipelines.apply.following import follow_apply

    moved, linked = [], {}
    for outcome in outcomes:
        if outcome.action in (Action.MOVED, Action.MOVED_BEFORE):
            moved.append(canonical(outcome.path))
        elif outcome.action in (Action.LINKED, Action.LINKED_BEFORE) and (entry := find(canonical(outcome.path))):
            linked[entry.path] = entry
        yield outcome
    if moved or linked:
        follow_apply(lake, held, moved, linked)


def _objections(lake: str) -> Callable[[Drop], str | None]:
    from mediaprint.pipelines.verdicts.log import VerdictLog
    from mediaprint.pipelines.verdicts.rulings import Rulings

    rulings = Rulings(VerdictLog(lake).standing().values())
    return lambda drop: rulings.against_dropping(drop.path, drop.media_id or "", drop.keeper_media_id or "")
