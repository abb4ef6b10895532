"""Where a command's result goes: the terminal, one file, or a table."""

from __future__ import annotations

import logging
from dataclasses import dataclass
from enum import StrEnum
from typing import TYPE_CHECKING

import typer

from mediaprint.cli.state import state
from mediaprint.errors import MediaprintError
from mediaprint.sources.destinations import check_destination

if TYPE_CHECKING:
    from collections.abc import Sequence

    from pyspark.sql import Column, DataFrame, SparkSession

SHOWN_ROWS = 20


class TableFormat(StrEnum):
    parquet = "parquet"
    delta = "delta"


@dataclass(frozen=True)
class Destination:
    """A bad one is refused here, before the work starts."""

    output: str | None = None
    table_format: TableFormat | None = None
    report: str | None = None

    def __post_init__(self) -> None:
        if self.output:
            check_destination(self.output, self.table_format)
        elif self.table_format:
            raise MediaprintError("--format needs --output, the folder for the table.")
        if self.report:
            from mediaprint.report.page import check_page_path

            check_page_path(self.report)

    @property
    def table(self) -> str | None:
        """The folder that Spark itself writes to."""
        return self.output if self.table_format else None

    def emit(
        self,
        result: DataFrame,
        *,
        shown: Sequence[str] = (),
        order: Sequence[Column | str] = (),
        partition_by: Sequence[str] = (),
        rows: int = SHOWN_ROWS,
    ) -> None:
        """Write the whole result, or print its first rows in `order`, with the `shown` columns."""
        from mediaprint.pipelines.query.export import export

        if self.output:
            export(result, self.output, self.table_format, partition_by)
        elif not state.json:
            print_table((result.orderBy(*order) if order else result).select(*shown or "*"), rows)

    def write_report(self, spark: SparkSession, lake: str, section: str) -> None:
        if self.report:
            from mediaprint.report.operation import write_report

            write_report(spark, lake, self.report, sections=[section])


def print_table(frame: DataFrame, limit: int = SHOWN_ROWS) -> None:
    print_rows(frame.columns, frame.limit(limit + 1).collect(), limit)


def print_rows(names: Sequence[str], rows: Sequence[Sequence[object]], limit: int = SHOWN_ROWS) -> None:
    lines = [names, *([_cell(value) for value in row] for row in rows[:limit])]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        typer.echo("  ".join(cell.ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip())
    if len(rows) > limit:
        typer.echo(f"These are the first {limit} rows: --output writes them all.", err=True)


def printable(text: str) -> str:
    """A file's name must not reach the terminal as control codes."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def _cell(value: object) -> str:
    if isinstance(value, float):
        return str(round(value, 4))
    if isinstance(value, bytes | bytearray):
        return value.hex()
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else printable(str(value))


def announce(summary: dict[str, object]) -> None:
    """The closing summary of a command that records no run."""
    logging.getLogger(__name__).info("%s", summary, extra={"summary": summary})
