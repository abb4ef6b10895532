from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.option_groups import output_options, with_options
from mediaprint.cli.output import SHOWN_ROWS, Destination
from mediaprint.cli.state import spark_for, state


@with_options(output_options, into="destination")
def sql(
    query: Annotated[str, typer.Argument(help="A query over media, codewords, pairs, decisions, matches and more.")],
    lake: options.LakePath,
    partition_by: Annotated[list[str] | None, typer.Option(help="With --format, a column to partition by.")] = None,
    rows: Annotated[int, typer.Option(help="How many rows to print.", min=1)] = SHOWN_ROWS,
    *,
    destination: Destination,
) -> None:
    """Run a read-only SQL query over the lake."""
    from mediaprint.pipelines.query.files import as_json
    from mediaprint.pipelines.query.sql import sql

    spark = spark_for(lake, destination.table)
    result = sql(spark, query, lake, once=True)
    if state.json and not destination.output:
        found = result.limit(rows + 1).toArrow().to_pylist(maps_as_pydicts="lossy")
        print(as_json({"command": "sql", "rows": found[:rows], "more": len(found) > rows}))
    destination.emit(result, partition_by=partition_by or (), rows=rows)
