import json
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mediaprint.cli import options
from mediaprint.cli.option_groups import output_and_report_options, with_options
from mediaprint.cli.output import Destination, print_table, printable
from mediaprint.cli.state import spark_for, state
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.pipelines.evaluate.sample import Sample

if TYPE_CHECKING:
    from mediaprint.pipelines.evaluate.operation import Evaluation

SAMPLE = "The sample"
Edits = StrEnum("Edits", ["all", "paper", "everyday", "partial"])
Table = StrEnum("Table", ["edits", "summary", "thresholds"])
ALL_ROWS = 10_000


def _size(text: str) -> Any:
    return typer.Option(help=text, min=0, rich_help_panel=SAMPLE)


def sample_options(
    images: Annotated[int, _size("Pictures to compare with each other.")] = Sample.images,
    videos: Annotated[int, _size("Videos to compare with each other, by their first 30 s.")] = Sample.videos,
    edited_images: Annotated[int, _size("How many of the pictures to edit.")] = Sample.edited_images,
    edited_videos: Annotated[int, _size("How many of the videos to edit.")] = Sample.edited_videos,
    edits: Annotated[
        Edits, typer.Option(help="The tensor paper's, everyday ones, or crops and insets.", rich_help_panel=SAMPLE)
    ] = Edits.all,
    steps: Annotated[int, _size("How many of each operation's ten steps to make.")] = Sample.steps,
) -> Sample:
    return Sample(images, videos, edited_images, edited_videos, edits.value, steps)


@with_options(sample_options, into="sample")
@with_options(output_and_report_options, into="destination")
def evaluate(
    sources: options.Sources,
    model: options.ModelNames = None,
    lake: options.OptionalLakePath = None,
    corpus_size: Annotated[int, typer.Option(help="Recommend a radius for this many files.", min=1)] = 1_000_000,
    precision: Annotated[float, typer.Option(help="Give recall at this precision.", min=0, max=1)] = 0.99,
    unrelated: Annotated[
        list[str] | None, typer.Option(help="A source that is compared but never edited.", rich_help_panel=SAMPLE)
    ] = None,
    table: Annotated[Table, typer.Option(help="What --output holds.", rich_help_panel=options.OUTPUT)] = Table.edits,
    media_column: options.MediaColumn = None,
    *,
    sample: Sample,
    destination: Destination,
) -> None:
    """Measure models on your own media: recall per edit, false matches, speed, and a radius to use."""
    from mediaprint.pipelines.evaluate.operation import evaluation_tables
    from mediaprint.sources.layout import Layout

    evaluation = evaluation_tables(
        spark_for(*sources, *(unrelated or ()), lake, destination.table),
        sources,
        model=model or DEFAULT_MODEL,
        lake=lake,
        unrelated=unrelated or (),
        sample=sample,
        precision=precision,
        corpus_size=corpus_size,
        layout=Layout(media_column),
    )
    if destination.output:
        destination.emit(getattr(evaluation, table))
    if destination.report:
        from mediaprint.report.operation import evaluation_report

        evaluation_report(evaluation, destination.report)
    if not state.json:
        _print(evaluation, details=not destination.output)
    elif not lake:  # with one, the run prints its own summary, and the results are in its tables
        typer.echo(json.dumps({"command": "evaluate", "results": evaluation.summary.toArrow().to_pylist()}))


def _print(evaluation: "Evaluation", details: bool) -> None:
    from mediaprint.pipelines.evaluate.tables import PAPER_THRESHOLDS
    from mediaprint.pipelines.evaluate.wording import verdicts

    if details:
        distances = [f"{name}_distance AS {name}" for name in ("max", "min", "mean")]
        recalls = ["bit_error_rate", "recall", "verified_recall", "recall_at_precision"]
        edits = evaluation.edits.orderBy("kind", "family", "edit", "model")
        print_table(edits.selectExpr("kind", "edit", "model", *distances, *recalls), ALL_ROWS)
        typer.echo()
        thresholds = evaluation.thresholds.where(evaluation.thresholds.threshold.isin(*PAPER_THRESHOLDS))
        print_table(thresholds.drop("recall", "edited_pairs", "unrelated_pairs"), ALL_ROWS)
    for row in evaluation.summary.collect():
        typer.echo("\n" + "\n  ".join(map(printable, verdicts(row.asDict()))))
