from __future__ import annotations

import logging
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mediaprint.cli import options
from mediaprint.cli.check import PLAN_IS_STALE, Plan
from mediaprint.cli.output import SHOWN_ROWS, Destination, announce, printable
from mediaprint.cli.plain_output import emit_rows
from mediaprint.cli.state import spark_for, state
from mediaprint.sources.destinations import check_destination

if TYPE_CHECKING:
    from mediaprint.pipelines.apply.acting import Outcome
    from mediaprint.pipelines.apply.operation import Applied

OUTCOME = "path STRING, action STRING, size BIGINT, problem STRING"
PROGRESS_EVERY = 1000
log = logging.getLogger(__name__)


def apply(
    plan: Plan,
    quarantine: Annotated[
        str | None, typer.Option(metavar="DIR", help="Move dropped files here; `undo` returns them.")
    ] = None,
    link: Annotated[bool, typer.Option("--link", help="Replace identical files by reflinks or hard links.")] = False,
    copy_to: Annotated[str | None, typer.Option(metavar="DIR", help="Write a copy with only the kept files.")] = None,
    yes: Annotated[bool, typer.Option("--yes", "-y", help="Act without asking.")] = False,
    lake: options.OptionalLakePath = None,
    collection: Annotated[
        list[str] | None, typer.Option(help="With --copy-to, copy only this one. Repeatable.")
    ] = None,
    media_column: options.MediaColumn = None,
    output: options.Output = None,
) -> None:
    """Act on a plan, checking each file first. Deletes nothing. Exits with 3 if it skipped any."""
    from mediaprint.pipelines.apply.operation import apply

    if copy_to and (quarantine or link):
        raise typer.BadParameter("--copy-to leaves the sources alone, so it goes without --quarantine and --link.")
    if not copy_to and (collection or not (quarantine or link)):
        raise typer.BadParameter("Give --quarantine DIR, --link, or --copy-to DIR, which alone takes --collection.")
    if output:
        check_destination(output, None)
    if copy_to:
        _copy(plan, copy_to, output, collection=collection or [], media_column=media_column, lake=lake)
        return
    act = partial(apply, plan, quarantine=quarantine, link=link, lake=lake)
    if not yes:
        _ask(partial(act, dry_run=True), quarantine)
    finish("apply", act, output)


def finish(command: str, act: Callable[..., Applied], output: str | None) -> None:
    """Write every file's outcome, or print the skipped ones."""
    outcomes: list[Outcome] = []
    seen = 0

    def watch(outcome: Outcome) -> None:
        nonlocal seen
        if output:
            outcomes.append(outcome)
        if (seen := seen + 1) % PROGRESS_EVERY == 0:
            log.info("%s files so far", f"{seen:,}", extra={"phase": command})

    result = act(watch=watch)
    emit_rows(outcomes if output else result.skipped, OUTCOME, output, ("problem", "path"))
    usual = ("restored",) if command == "undo" else ("moved", "linked")
    counts = dict.fromkeys((*usual, "skipped"), 0) | dict(result.counts)
    announce({"command": command, **counts, "bytes": result.bytes})
    raise typer.Exit(PLAN_IS_STALE if result.skipped else 0)


def _ask(foresee: Callable[..., Applied], quarantine: str | None) -> None:
    from rich.filesize import decimal

    verbs, shown = {"moved": "move", "linked": "link", "skipped": "skip"}, 0

    def show(outcome: Outcome) -> None:
        nonlocal shown
        if outcome.action in verbs and (shown := shown + 1) <= SHOWN_ROWS:
            cause = f": {outcome.problem}" if outcome.problem else ""
            typer.echo(printable(f"{verbs[outcome.action]}  {outcome.path}{cause}"), err=state.json)

    foreseen = foresee(watch=show)
    if shown > SHOWN_ROWS:
        typer.echo(f"and {shown - SHOWN_ROWS:,} more", err=state.json)
    moved, linked = foreseen.counts["moved"], foreseen.counts["linked"]
    steps = [f"move {_files(moved)} with their sidecars to {quarantine}"] * bool(quarantine)
    steps += [f"replace {_files(linked)} by links to their keepers"] * bool(linked or not quarantine)
    question = f"This will {' and '.join(steps)} ({decimal(foreseen.bytes)}). Each is checked first. Go on?"
    typer.confirm(printable(question), abort=True, err=True)


def _files(count: int) -> str:
    return f"{count:,} file{'s' * (count != 1)}"


def _copy(plan: str, folder: str, output: str | None, **choices: Any) -> None:
    """Asks nothing, since it only writes to a folder of its own."""
    from mediaprint.pipelines.copying.operation import copy_kept

    summary = copy_kept(spark_for(plan, choices["lake"]), plan, folder, **choices)
    if output:
        Destination(output).emit(summary)
    announce({"command": "apply", **summary.collect()[0].asDict()})
