from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.output import SHOWN_ROWS, check_output, emit
from mediaprint.cli.state import spark_for


def sql(
    query: Annotated[str, typer.Argument(help="A query over media, codewords, pairs, decisions, matches and more.")],
    lake: options.LakePath,
    output: options.Output = None,
    table_format: options.Format = None,
    partition_by: Annotated[list[str] | None, typer.Option(help="With --format, a column to partition by.")] = None,
    rows: Annotated[int, typer.Option(help="How many rows to print.", min=1)] = SHOWN_ROWS,
) -> None:
    """Run a read-only SQL query over the lake."""
    from mediaprint.pipelines.sql import sql

    check_output(output, table_format)
    # A query that joins can make many rows of a small lake.
    spark = spark_for(lake, table_format and output, weight=100 if "join" in query.lower() else 1)
    emit(sql(spark, query, lake, once=True), output, table_format, partition_by=partition_by or (), rows=rows)
