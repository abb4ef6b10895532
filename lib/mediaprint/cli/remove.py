from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.state import spark_for


def remove(
    lake: options.LakePath,
    paths: Annotated[list[str] | None, typer.Argument(metavar="PATH", help="Files, folders or globs.")] = None,
    collection: Annotated[str | None, typer.Option(help="Only in this collection; with no path, all of it.")] = None,
) -> None:
    """Make the lake forget files or a collection, thumbnails and past versions too. The sources are not touched."""
    from mediaprint.pipelines.upkeep.operations import remove

    remove(spark_for(lake), paths, lake, collection=collection)
