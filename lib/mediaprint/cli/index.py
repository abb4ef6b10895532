from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.option_groups import reading_options, summary_options, with_options
from mediaprint.cli.output import Destination
from mediaprint.cli.state import spark_for
from mediaprint.lake.tables.index import DEFAULT_COLLECTION
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.pipelines.settings import Reading


@with_options(reading_options, into="reading")
@with_options(summary_options, into="destination")
def index(
    sources: options.Sources,
    lake: options.LakePath,
    model: options.ModelNames = None,
    collection: options.Collection = None,
    partial: Annotated[
        bool, typer.Option("--partial", help="Make the local codes for partial matches now, not at the first match.")
    ] = False,
    *,
    reading: Reading,
    destination: Destination,
) -> None:
    """Fingerprint the files that are new or changed, and forget those that are gone."""
    from mediaprint.pipelines.index.operation import index

    spark = spark_for(*sources, lake)
    names = model or DEFAULT_MODEL
    destination.emit(
        index(
            spark,
            sources,
            lake,
            model=names,
            collection=collection or DEFAULT_COLLECTION,
            partial=partial,
            reading=reading,
        )
    )
