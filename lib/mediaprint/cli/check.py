from typing import Annotated

import typer

from mediaprint.cli.option_groups import output_options, with_options
from mediaprint.cli.output import Destination, announce
from mediaprint.cli.state import spark_for

PLAN_IS_STALE = 3


@with_options(output_options, into="destination")
def check(
    plan: Annotated[str, typer.Argument(help="What `dedup --output` wrote.")], *, destination: Destination
) -> None:
    """Confirm that each file a plan drops, and its keeper, are unchanged. Exits with 3 if not."""
    from mediaprint.pipelines.apply.check import check

    checked = check(spark_for(plan, destination.table), plan)
    counts: dict[bool, int] = dict(checked.groupBy("ok").count().collect())
    if destination.output or counts.get(False):
        destination.emit(checked if destination.output else checked.where("NOT ok"))
    announce({"command": "check", "safe_to_drop": counts.get(True, 0), "problems": counts.get(False, 0)})
    raise typer.Exit(PLAN_IS_STALE if counts.get(False) else 0)
