from typing import TYPE_CHECKING, Annotated, Any

import typer

from mediaprint.cli import options
from mediaprint.cli.option_groups import output_and_report_options, with_options
from mediaprint.cli.output import Destination, print_table, printable
from mediaprint.cli.state import spark_for, state
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.pipelines.collisions.sweep.settings import DEFAULT_RECALL

if TYPE_CHECKING:
    from pyspark.sql import DataFrame

SHOWN_ROWS = 60
SHOW_HELP = "statistics, curve, buckets, hottest or bits; of a sweep, choices or radii."


def _forecast(text: str) -> Any:
    return typer.Option(help=text, rich_help_panel="Forecast")


def _sweeping(text: str, *names: str) -> Any:
    return typer.Option(*names, help=text, rich_help_panel="Sweep")


@with_options(output_and_report_options, into="destination")
def collisions(
    lake: options.LakePath,
    model: options.ModelName = DEFAULT_MODEL,
    collection: Annotated[str | None, typer.Option(help="Measure this collection, and not the whole lake.")] = None,
    probe: Annotated[str | None, typer.Option(help="The collection whose codewords are looked up.")] = None,
    against: Annotated[str | None, typer.Option(help="The unrelated collection that is added in steps.")] = None,
    keep_copies: Annotated[bool, typer.Option("--keep-copies", help="Count copies as collisions too.")] = False,
    show: Annotated[str | None, typer.Option(help=SHOW_HELP)] = None,
    lookup: Annotated[bool, typer.Option("--lookup", help="Instead, join --probe and --against on codewords.")] = False,
    forecast_hours: Annotated[float | None, _forecast("Forecast for this many hours of video.")] = None,
    forecast_images: Annotated[float | None, _forecast("Forecast for this many images.")] = None,
    forecast_times: Annotated[float | None, _forecast("Forecast for this many times the corpus.")] = None,
    sweep: Annotated[
        bool, _sweeping("Try methods and code lengths, and recommend one with its radius.", "--sweep")
    ] = False,
    features: Annotated[str | None, _sweeping("gradient or moments. Default: those of --model.")] = None,
    method: Annotated[list[str] | None, _sweeping("Some of random,iter,svd,robust. Default: all.")] = None,
    bits: Annotated[list[str] | None, _sweeping("The code lengths, such as 64,128,256.")] = None,
    recall: Annotated[float, _sweeping("The share of edited copies to find.")] = DEFAULT_RECALL,
    sample: Annotated[int | None, _sweeping("Default: 4,500 pictures, or 300 segments of video.")] = None,
    name: Annotated[str | None, _sweeping("Store the recommended model, with its radius, under this name.")] = None,
    *,
    destination: Destination,
) -> None:
    """Measure and forecast a model's collisions; or with --sweep, find how many bits and what radius to use."""
    from mediaprint.pipelines.collisions.operation import collisions

    if not all(length.isdecimal() for length in _items(bits)):
        raise typer.BadParameter(f"{','.join(bits or ())!r} is not a list such as 64,128.", param_hint="--bits")
    spark = spark_for(lake, destination.table)
    result = collisions(
        spark,
        lake,
        model=model,
        collection=collection,
        probe=probe,
        against=against,
        forecast_hours=forecast_hours,
        forecast_images=forecast_images,
        forecast_times=forecast_times,
        keep_copies=keep_copies,
        show=show,
        lookup=lookup,
        sweep=sweep,
        features=features,
        method=_items(method),
        bits=map(int, _items(bits)),
        recall=recall,
        sample=sample,
        name=name,
    )
    if destination.output:
        destination.emit(result)
    if not state.json:
        _print(result, with_rows=not destination.output)
    destination.write_report(spark, lake, "collisions")


def _items(values: list[str] | None) -> list[str]:
    return [item.strip() for value in values or () for item in value.split(",")]


def _print(result: "DataFrame", with_rows: bool) -> None:
    from mediaprint.pipelines.collisions.operation import listed
    from mediaprint.pipelines.collisions.sweep.operation import tabulated

    columns = result.columns
    if with_rows:
        form = tabulated if "advice" in columns else listed if "distinct_codewords" in columns else None
        print_table(form(result) if form else result.drop("correlations"), SHOWN_ROWS)
    if "advice" in columns:
        typer.echo("\n" * with_rows + printable(result.where("recommended").collect()[0].advice))
