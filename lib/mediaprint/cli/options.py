"""The options that mean the same in every command."""

from typing import Annotated

import typer

from mediaprint.cli.output import TableFormat

READING, SEARCH, OUTPUT = "Reading sources", "Searching", "Output"
SOURCE_HELP = "Files, folders, globs, s3:// URIs, tar shards, Parquet or Delta tables, or manifests of paths."

Sources = Annotated[list[str], typer.Argument(metavar="SOURCE", help=SOURCE_HELP, show_default=False)]
OptionalSources = Annotated[list[str] | None, typer.Argument(metavar="SOURCE", help=SOURCE_HELP)]
LakePath = Annotated[str, typer.Option("--lake", envvar="MEDIAPRINT_LAKE", help="The lake: a folder or s3:// URI.")]
OptionalLakePath = Annotated[str | None, typer.Option("--lake", envvar="MEDIAPRINT_LAKE", help="The lake, if any.")]
MODEL_HELP = "gradient, moments, tensor, pdq, a model of the lake, or a .npz file."
ModelName = Annotated[str, typer.Option("--model", help=MODEL_HELP)]
ModelNames = Annotated[list[str] | None, typer.Option("--model", help=f"{MODEL_HELP} Repeatable. Default: gradient.")]
Collection = Annotated[str | None, typer.Option("--collection", help="The collection that the sources belong to.")]

Output = Annotated[
    str | None,
    typer.Option("--output", "-o", help="A .csv, .jsonl or .parquet file for the result.", rich_help_panel=OUTPUT),
]
Format = Annotated[
    TableFormat | None, typer.Option("--format", help="Write --output as a partitioned table.", rich_help_panel=OUTPUT)
]
Report = Annotated[str | None, typer.Option("--report", help="Also write this HTML page.", rich_help_panel=OUTPUT)]


def _reading(name: str, text: str, **settings: object) -> typer.models.OptionInfo:
    return typer.Option(name, help=text, rich_help_panel=READING, **settings)  # type: ignore[call-overload]


MediaColumn = Annotated[str | None, _reading("--media-column", "A table's column of bytes, or of paths.")]
IdColumn = Annotated[str | None, _reading("--id-column", "The column or JSON field with your own ids.")]
KeepColumns = Annotated[list[str] | None, _reading("--keep-column", "A column to keep in `attributes`. Repeatable.")]
Exclude = Annotated[list[str] | None, _reading("--exclude", "A glob of files or folders to leave out. Repeatable.")]
Thumbnails = Annotated[
    bool | None, _reading("--thumbnails/--no-thumbnails", "Store small pictures to verify with. The lake remembers.")
]
Timeout = Annotated[int, _reading("--timeout", "Seconds to decode a picture; videos get more by length.", min=1)]
RetryFailed = Annotated[bool, _reading("--retry-failed", "Read files again that failed before.")]
MaxFailed = Annotated[float, _reading("--max-failed", "Fail the run above this share of failed files.", min=0, max=1)]
BatchFiles = Annotated[int | None, _reading("--batch-files", "Commit after about this many files.", min=1)]

Radius = Annotated[
    int | None, typer.Option(help="Bits within which a code is a candidate.", min=0, rich_help_panel=SEARCH)
]
Budget = Annotated[
    int, typer.Option(help="Candidates to verify per picture.", min=1, max=10_000, rich_help_panel=SEARCH)
]
Exact = Annotated[bool, typer.Option("--exact", help="Never partition the join.", rich_help_panel=SEARCH)]
Explain = Annotated[
    bool, typer.Option("--explain", help="Index, print the expected cost and stop.", rich_help_panel=SEARCH)
]
