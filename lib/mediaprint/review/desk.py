"""What one review holds: the lake's results as they were last read, the verdicts, and the steps to undo."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from typing import Any, NamedTuple

from mediaprint.errors import MediaprintError
from mediaprint.lake.delta import table_of
from mediaprint.pipelines.verdicts.log import VerdictLog
from mediaprint.pipelines.verdicts.rulings import Rulings
from mediaprint.pipelines.verdicts.verdict import File, Kind, Verdict, verdict_on
from mediaprint.review.folders import Copied, Folders
from mediaprint.review.groups import verdicts_on
from mediaprint.review.listed import ListedFiles
from mediaprint.review.plan import Plan
from mediaprint.review.queries import Queries
from mediaprint.review.queue import Filter


class Results:
    """One reading of the lake, which starts at once."""

    def __init__(self, lake: str) -> None:
        self.lake, self.versions = lake, versions_of(lake)
        pool = ThreadPoolExecutor(2)
        self.plan: Future[Plan] = pool.submit(_ordered_plan, lake)
        self.files: Future[ListedFiles] = pool.submit(ListedFiles, lake)
        pool.shutdown(wait=False)

    @cached_property
    def queries(self) -> Queries:
        return Queries(self.lake, self.files.result())

    @cached_property
    def folders(self) -> Folders:
        return Folders(self.plan.result())


def _ordered_plan(lake: str) -> Plan:
    plan = Plan(lake)
    plan.queue.ordered(Filter())  # while the browser is still loading the page
    return plan


def versions_of(lake: str) -> list[int | None]:
    return [table.version() if (table := table_of(lake, name)) else None for name in ("decisions", "queries", "files")]


class Step(NamedTuple):
    place: Any  # where on the page it was taken
    added: list[Verdict]
    replaced: list[Verdict]


class Desk:
    """Hold `lock` around every use."""

    def __init__(self, lake: str) -> None:
        self.lake, self.lock = lake, threading.RLock()
        self.results, self.log = Results(lake), VerdictLog(lake)
        self.steps: list[Step] = []
        self.rulings = Rulings(())
        self.standing: dict[str, Verdict] = {}
        self._obeyed: tuple[Plan, Rulings] | None = None

    @property
    def plan(self) -> Plan:
        plan = self.results.plan.result()
        if self._obeyed != (plan, self.rulings):
            plan.obey(self.rulings)
            self._obeyed = plan, self.rulings
        return plan

    def copied_folders(self) -> list[Copied]:
        return self.results.folders.copied(self.plan)

    def is_outdated(self) -> bool:
        return versions_of(self.lake) != self.results.versions

    def catch_up(self, *, results_too: bool = False) -> None:
        """With the verdicts of other people and commands."""
        if results_too and self.is_outdated():
            self.results = Results(self.lake)
        if (standing := self.log.standing()) is not self.standing:
            self.standing, self.rulings = standing, Rulings(standing.values())

    def decide(self, action: str, key: str, left: File, right: File, segment: list[float], place: Any) -> None:
        """Act on the file on the right."""
        self.catch_up()
        own = verdicts_on(self.rulings, *right, left.media_id)
        kept = [one for one in own if one.verdict == Kind.KEEP]
        actions: dict[str, Callable[[], tuple[list[Verdict], list[Verdict]]]] = {
            "keep": lambda: ([] if kept else [verdict_on(Kind.KEEP, right)], kept),
            "keeper": lambda: (self._in_place_of(key, left, right), []),
            "drop": lambda: ([verdict_on(Kind.KEEPER, left, right)], kept),
            "distinct": lambda: ([verdict_on(Kind.DISTINCT, left, right)], []),
            "ignore": lambda: ([verdict_on(Kind.IGNORE, right, None, *segment)], []),
            "clear": lambda: ([], own),
        }
        if action not in actions:
            raise MediaprintError(f"There is no action {action!r}.")
        self._take_step(place, *actions[action]())

    def keep_folder(self, folder: str, place: Any) -> None:
        self.catch_up()
        self._take_step(place, [verdict_on(Kind.KEEP, file) for file in self.plan.dropped_under(folder)], [])

    def undo(self) -> Any:
        """Gives the place of the step that was undone."""
        if not self.steps:
            raise MediaprintError("There is nothing to undo.")
        self.log.record(self.steps[-1].replaced, withdrawn=self.steps[-1].added)
        self.catch_up()
        return self.steps.pop().place

    def _in_place_of(self, key: str, old: File, new: File) -> list[Verdict]:
        """The new keeper stands for the old one, and for all that was dropped for that."""
        dropped = (row for row in self.plan.rows(key) if not row["keep"] and row["keeper_path"] == old.path)
        others = {row["media_id"]: File(row["path"], row["media_id"]) for row in dropped}
        others.pop(new.media_id, None)
        return [verdict_on(Kind.KEEPER, new, other) for other in (others | {old.media_id: old}).values()]

    def _take_step(self, place: Any, added: list[Verdict], withdrawn: list[Verdict]) -> None:
        if added or withdrawn:
            replaced = [self.standing[one.id] for one in added if one.id in self.standing]
            self.log.record(added, withdrawn)
            self.steps.append(Step(place, added, replaced + withdrawn))
            self.catch_up()
