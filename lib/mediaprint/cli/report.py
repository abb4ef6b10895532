import json
from enum import StrEnum
from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.state import spark_for, state
from mediaprint.pipelines.settings import DEFAULT_SAMPLE, LARGEST_SAMPLE, REPORT_SECTIONS

Section = StrEnum("Section", REPORT_SECTIONS)  # type: ignore[misc]
PICTURES_HELP = "Default: shown, except in a lake without thumbnails and for files that matched a hash list."


def report(
    lake: options.LakePath,
    output: Annotated[str, typer.Option("--output", "-o", help="The HTML file to write.")] = "report.html",
    section: Annotated[list[Section] | None, typer.Option(help="Show only this. Repeatable.")] = None,
    sample: Annotated[
        int, typer.Option(help="How many groups and matches to show.", min=1, max=LARGEST_SAMPLE)
    ] = DEFAULT_SAMPLE,
    pictures: Annotated[bool | None, typer.Option(help=PICTURES_HELP, show_default=False)] = None,
    where: Annotated[
        str | None, typer.Option(help="A SQL condition on the columns of `decisions` or of `matches`.")
    ] = None,
) -> None:
    """Write a lake's latest results as one HTML page that works offline."""
    from mediaprint.lake.folder import LakeFolder
    from mediaprint.report.operation import write_report
    from mediaprint.report.page import check_page_path

    check_page_path(output)
    LakeFolder(lake)  # a wrong path needs no JVM to tell
    sections = [name.value for name in section or ()]
    written = write_report(spark_for(lake), lake, output, sections, sample=sample, pictures=pictures, where=where)
    typer.echo(json.dumps(written.collect()[0].asDict()) if state.json else f"Wrote {output}")
