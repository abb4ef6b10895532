from collections import Counter
from collections.abc import Iterator
from typing import Annotated

import typer

from mediaprint.cli.option_groups import output_options, with_options
from mediaprint.cli.output import Destination, announce
from mediaprint.cli.plain_output import emit_rows
from mediaprint.cli.state import spark_for, state

PLAN_IS_STALE = 3
Plan = Annotated[str, typer.Argument(help="What `dedup --output` wrote, or the review page gave.")]


@with_options(output_options, into="destination")
def check(plan: Plan, *, destination: Destination) -> None:
    """Confirm that each file a plan drops, its keeper and their companions are unchanged. Exits with 3 if not."""
    counts = (_on_executors if state.wants_apache_spark or destination.table else _here)(plan, destination)
    announce({"command": "check", "safe_to_drop": counts[True], "problems": counts[False]})
    raise typer.Exit(PLAN_IS_STALE if counts[False] else 0)


def _here(plan: str, destination: Destination) -> Counter[bool]:
    from mediaprint.pipelines.apply.checking import CHECKED, Checked, check_rows
    from mediaprint.pipelines.apply.plans import read_plan

    counts: Counter[bool] = Counter()

    def counted(rows: Iterator[Checked]) -> Iterator[Checked]:
        for row in rows:
            counts[row.ok] += 1
            if destination.output or not row.ok:
                yield row

    emit_rows(counted(check_rows(read_plan(plan))), CHECKED, destination.output)
    return counts


def _on_executors(plan: str, destination: Destination) -> Counter[bool]:
    from mediaprint.pipelines.apply.check import check

    checked = check(spark_for(plan, destination.table), plan)
    counts: Counter[bool] = Counter(dict(checked.groupBy("ok").count().collect()))
    if destination.output or counts[False]:
        destination.emit(checked if destination.output else checked.where("NOT ok"))
    return counts
