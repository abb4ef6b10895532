from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.output import announce
from mediaprint.cli.plain_output import emit_rows
from mediaprint.cli.state import state
from mediaprint.lake.tables.verdicts import VERDICT

SHOWN = ("id", "verdict", "path", "other_path", "from_s", "to_s")
ACTIONS = ("distinct", "copy", "keeper", "keep", "ignore", "list", "undo", "load")


def mark(
    action: Annotated[str, typer.Argument(help=f"One of {', '.join(ACTIONS)}.")],
    lake: options.LakePath,
    words: Annotated[list[str] | None, typer.Argument(metavar="PATH", help="What the action is about.")] = None,
    from_s: Annotated[str | None, typer.Option("--from", help="Ignore a video from here: 90 or 1:30.")] = None,
    to_s: Annotated[str | None, typer.Option("--to", help="Ignore it up to here.")] = None,
    output: options.Output = None,
) -> None:
    """Overrule `dedup` and `match`. Verdicts are kept by content, so they survive renames.

    \b
    distinct A B   A and B are not copies
    copy A B       they are, and the better one is enough
    keeper A B     they are, and A is the one to keep
    keep PATH      never drop this file
    ignore PATH    a logo, intro or stock picture that is to match nowhere
    list           the verdicts that stand
    undo ID        take one back; or repeat it, as in: undo distinct A B
    load FILE      many at once: columns verdict, path, other_path, from, to
    """
    from mediaprint.pipelines.verdicts import marking
    from mediaprint.sources.destinations import check_destination

    words = words or []
    if action not in ACTIONS:
        raise typer.BadParameter(f"{action!r} is not one of {', '.join(ACTIONS)}.")
    if action in ("list", "load") and (len(words) != (action == "load") or from_s or to_s):
        raise typer.BadParameter("`load` takes one file, and `list` nothing.")
    if output:
        check_destination(output, None)
    if action == "list":
        done, rows = "verdicts", marking.verdicts(lake)
    elif action == "load":
        done, rows = "marked", marking.load_verdicts(lake, words[0])
    elif action == "undo":
        done, rows = "taken_back", marking.unmark(lake, *words, from_s=from_s, to_s=to_s)
    else:
        done, rows = "marked", marking.mark(lake, action, *words, from_s=from_s, to_s=to_s)
    emit_rows(rows, VERDICT, output, SHOWN, limit=len(rows) if action == "list" else 20)
    listed = {"rows": [row._asdict() for row in rows]} if state.json and action != "load" else {}
    announce({"command": "mark", done: len(rows), **listed})
