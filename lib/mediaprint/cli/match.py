from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.match_selection import selection_options
from mediaprint.cli.option_groups import output_and_report_options, reading_options, searching_options, with_options
from mediaprint.cli.output import Destination
from mediaprint.cli.state import spark_for
from mediaprint.models.catalog import LOCAL_MODEL
from mediaprint.pipelines.match.selection import Selection
from mediaprint.pipelines.settings import Reading, Searching

SHOWN = ("relation", "score", "query_start_s", "query_end_s", "reference_start_s", "query_path", "reference_path")
QUERIES_HELP = "The collection to look for; with sources, the one to keep them in."


@with_options(reading_options, into="reading")
@with_options(selection_options, into="selection")
@with_options(searching_options, into="searching")
@with_options(output_and_report_options, into="destination")
def match(
    lake: options.LakePath,
    sources: options.OptionalSources = None,
    query_collection: Annotated[
        str | None, typer.Option("--query-collection", "--collection", help=QUERIES_HELP)
    ] = None,
    against: Annotated[list[str] | None, typer.Option(help="A collection of references. Default: all others.")] = None,
    hashes: Annotated[str | None, typer.Option(help="Match against this list of PDQ hashes, unverified.")] = None,
    only_new: Annotated[bool, typer.Option("--only-new", help="Skip the queries that were answered before.")] = False,
    model: Annotated[str | None, typer.Option(help=f"{options.MODEL_HELP} Default: gradient.")] = None,
    partial: Annotated[bool, typer.Option(help="Also find crops, insets, screenshots and collages.")] = True,
    partial_model: Annotated[str, typer.Option(help="A model that was trained with --features local.")] = LOCAL_MODEL,
    explain: options.Explain = False,
    *,
    selection: Selection,
    searching: Searching,
    reading: Reading,
    destination: Destination,
) -> None:
    """Find files, or a stored collection, among the lake's references."""
    from mediaprint.pipelines.match.operation import match
    from mediaprint.pipelines.match.outcomes import TooManyUnreadable

    spark = spark_for(*sources or (), lake, hashes, destination.table)
    failure = None
    try:
        matches = match(
            spark,
            sources,
            lake,
            model=model,
            query_collection=query_collection,
            against=against or (),
            hashes=hashes,
            only_new=only_new,
            partial=partial,
            partial_model=partial_model,
            selection=selection,
            searching=searching,
            reading=reading,
            explain=explain,
        )
    except TooManyUnreadable as error:  # --only-new would not give the others' matches again
        matches, failure = error.matches, error
    if explain:
        destination.emit(matches)
        return
    order = "query_path", "query_start_s", matches.score.desc()
    destination.emit(matches, shown=SHOWN, order=order, partition_by=["relation"])
    destination.write_report(spark, lake, "match")
    if failure:
        raise failure
