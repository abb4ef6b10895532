"""The options of `match` that choose among its rows."""

from typing import Annotated

import typer

from mediaprint.pipelines.match.selection import Selection


def selection_options(
    min_seconds: Annotated[float, typer.Option(help="Leave out the segments of video that are shorter.")] = 0.0,
    min_coverage: Annotated[
        float, typer.Option(help="Leave out the pairs of videos that share less than this of both, from 0 to 1.")
    ] = 0.0,
    min_score: Annotated[float, typer.Option(help="Leave out the rows that score less, from 0 to 1.")] = 0.0,
    best: Annotated[bool, typer.Option("--best", help="Give one reference for each segment of a query.")] = False,
) -> Selection:
    return Selection(min_seconds, min_coverage, min_score, best)
