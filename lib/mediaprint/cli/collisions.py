from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.option_groups import output_options, with_options
from mediaprint.cli.output import Destination
from mediaprint.cli.state import spark_for
from mediaprint.models.catalog import DEFAULT_MODEL

SHOWN_ROWS = 50


@with_options(output_options, into="destination")
def collisions(
    lake: options.LakePath,
    model: options.ModelName = DEFAULT_MODEL,
    collection: Annotated[str | None, typer.Option(help="Measure this collection, and not the whole lake.")] = None,
    probe: Annotated[str | None, typer.Option(help="The collection whose codewords are looked up.")] = None,
    against: Annotated[str | None, typer.Option(help="The unrelated collection that is added in steps.")] = None,
    forecast_hours: Annotated[float | None, typer.Option(help="Forecast for this many hours of video.")] = None,
    forecast_images: Annotated[float | None, typer.Option(help="Forecast for this many images.")] = None,
    show: Annotated[str | None, typer.Option(help="statistics, curve, buckets, hottest or bits.")] = None,
    lookup: Annotated[bool, typer.Option("--lookup", help="Instead, join --probe and --against on codewords.")] = False,
    *,
    destination: Destination,
) -> None:
    """Measure how a model's codewords collide, and forecast that for a larger corpus."""
    from mediaprint.pipelines.collisions.equal_codes import lookup_codewords
    from mediaprint.pipelines.collisions.operation import collisions, listed

    if lookup and (collection or forecast_hours or forecast_images or show):
        raise typer.BadParameter("it takes only --probe and --against.", param_hint="--lookup")
    spark = spark_for(lake, destination.table)
    if lookup:
        result = lookup_codewords(spark, lake, model=model, probe=probe or "", against=against or "")
    else:
        result = collisions(
            spark,
            lake,
            model=model,
            collection=collection,
            probe=probe,
            against=against,
            forecast_hours=forecast_hours,
            forecast_images=forecast_images,
            show=show,
        )
    if not destination.output:
        result = listed(result) if "distinct_codewords" in result.columns else result.drop("correlations")
    destination.emit(result, rows=SHOWN_ROWS)
