from enum import StrEnum
from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.option_groups import output_and_report_options, reading_options, searching_options, with_options
from mediaprint.cli.output import Destination
from mediaprint.cli.state import spark_for
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.pipelines.dedup.rules import DROP_LEVELS
from mediaprint.pipelines.settings import Reading, Searching

PREFER_HELP = (
    "Comma-separated rules for the keeper: resolution, duration, quality, size, smallest, "
    "newest, oldest, shortest-path, collection:NAME, path:FOLDER, or a kept column. A leading - reverses one."
)

PARTIAL_HELP = "Also group crops, insets, screenshots and collages with their sources."

Drop = StrEnum("Drop", [level.value for level in DROP_LEVELS])  # type: ignore[misc]


@with_options(reading_options, into="reading")
@with_options(searching_options, into="searching")
@with_options(output_and_report_options, into="destination")
def dedup(
    lake: options.LakePath,
    sources: options.OptionalSources = None,
    protect: Annotated[list[str] | None, typer.Option(help="A collection that is never dropped. Repeatable.")] = None,
    prefer: Annotated[list[str] | None, typer.Option(help=PREFER_HELP)] = None,
    drop: Annotated[Drop, typer.Option(help="The loosest relation to its keeper that drops a file.")] = Drop["same"],
    partial: Annotated[bool, typer.Option("--partial", help=PARTIAL_HELP)] = False,
    min_score: Annotated[float, typer.Option(min=0, max=1, help="Leave out the pairs that score less than this.")] = 0,
    only: Annotated[list[str] | None, typer.Option(help="Plan for these collections and the protected ones.")] = None,
    model: options.ModelName = DEFAULT_MODEL,
    collection: options.Collection = None,
    explain: options.Explain = False,
    *,
    searching: Searching,
    reading: Reading,
    destination: Destination,
) -> None:
    """Index the sources, group the copies in the lake and plan which to keep. Deletes nothing."""
    from mediaprint.pipelines.dedup.operation import dedup

    spark = spark_for(*sources or (), lake, destination.table)
    plan = dedup(
        spark,
        sources,
        lake,
        model=model,
        collection=collection,
        only=only or (),
        protect=protect or (),
        prefer=",".join(prefer or ()),
        drop=drop.value,
        partial=partial,
        min_score=min_score,
        searching=searching,
        reading=reading,
        explain=explain,
    )
    if explain:
        destination.emit(plan)
        return
    order = plan.group_id.asc_nulls_last(), plan.keep.desc(), "path"
    destination.emit(plan, shown=("group_id", "keep", "relation", "reason", "path"), order=order, partition_by=["keep"])
    destination.write_report(spark, lake, "dedup")
