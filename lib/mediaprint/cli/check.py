from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.output import announce, check_output, emit
from mediaprint.cli.state import spark_for

PLAN_IS_STALE = 3


def check(
    plan: Annotated[str, typer.Argument(help="What `dedup --output` wrote.")],
    output: options.Output = None,
    table_format: options.Format = None,
) -> None:
    """Confirm that each file a plan drops, and its keeper, are unchanged. Exits with 3 if not."""
    from mediaprint.pipelines.check import check

    check_output(output, table_format)
    checked = check(spark_for(plan, table_format and output), plan)
    counts: dict[bool, int] = dict(checked.groupBy("ok").count().collect())
    if output or counts.get(False):
        emit(checked if output else checked.where("NOT ok"), output, table_format)
    announce({"command": "check", "safe_to_drop": counts.get(True, 0), "problems": counts.get(False, 0)})
    raise typer.Exit(PLAN_IS_STALE if counts.get(False) else 0)
