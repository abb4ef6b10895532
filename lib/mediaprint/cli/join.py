import time
from typing import Annotated, Any

import typer

from mediaprint.cli.option_groups import output_options, with_options
from mediaprint.cli.output import Destination, announce
from mediaprint.cli.state import spark_for, state

TABLE_HELP = "Parquet, Delta, CSV or JSON Lines with `id` and hex `hash` columns, or a list of hashes."


def _column(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Columns")


@with_options(output_options, into="destination")
def join(
    left: Annotated[str, typer.Argument(help=TABLE_HELP)],
    radius: Annotated[int, typer.Option(help="The most bits in which a pair may differ.", min=0, max=512)],
    right: Annotated[str | None, typer.Argument(help="A second table. Without it, LEFT joins itself.")] = None,
    recall: Annotated[
        float | None,
        typer.Option(help="Allow a faster join that keeps this share of pairs, such as 0.98.", min=0.01, max=1),
    ] = None,
    exact: Annotated[bool, typer.Option("--exact", help="Find every pair, whatever --recall says.")] = False,
    explain: Annotated[bool, typer.Option("--explain", help="Give the plan and its cost, and stop.")] = False,
    id_column: Annotated[str | None, _column("The column of ids.")] = None,
    hash_column: Annotated[str | None, _column("The column of hashes.")] = None,
    right_id_column: Annotated[str | None, _column("RIGHT's column of ids, if it differs.")] = None,
    right_hash_column: Annotated[str | None, _column("RIGHT's column of hashes, if it differs.")] = None,
    *,
    destination: Destination,
) -> None:
    """Find the pairs of hashes within a Hamming radius, in one table or between two."""
    from mediaprint.pipelines.join.operation import PlannedJoin, read_sides

    started = time.monotonic()
    spark = spark_for(left, right, destination.table)
    sides = read_sides(spark, left, right, id_column, hash_column, right_id_column, right_hash_column)
    planned = PlannedJoin.of(*sides, radius=radius, recall=None if exact else recall)
    summary = planned.explanation() if explain else planned.summary()
    if not explain:
        destination.emit(planned.pairs(), order=("distance", "left_id", "right_id"))
    elif not state.json:
        typer.echo("\n".join(f"{name.replace('_', ' ')}: {value}" for name, value in summary.items()))
        return
    announce({"command": "join", **summary, "seconds": round(time.monotonic() - started, 3)})
