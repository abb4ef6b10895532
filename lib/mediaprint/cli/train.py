import json
from contextlib import suppress
from typing import Annotated, Any

import typer

from mediaprint.cli import options
from mediaprint.cli.option_groups import summary_options, with_options
from mediaprint.cli.output import Destination
from mediaprint.cli.state import spark_for

METHODS = "Methods"


def _tuning(text: str, **settings: Any) -> Any:
    return typer.Option(help=text, rich_help_panel=METHODS, **settings)


@with_options(summary_options, into="destination")
def train(
    lake: options.LakePath,
    name: Annotated[str, typer.Option(help="The new model's name, for --model.")],
    sources: options.OptionalSources = None,
    features: Annotated[
        str, typer.Option(help="gradient, moments, tensor, pdq, or local for partial copies.")
    ] = "gradient",
    method: Annotated[
        str | None, typer.Option(help="random, iter, svd or robust. Default: robust for gradient, svd for moments.")
    ] = None,
    bits: Annotated[int | None, typer.Option(help="Code length. Default: 256 for gradient, 64 for moments.")] = None,
    parameter: Annotated[list[str] | None, typer.Option(help="NAME=VALUE, for the features. Repeatable.")] = None,
    radius: Annotated[int | None, typer.Option(help="How many bits a candidate may differ by.")] = None,
    save: Annotated[str | None, typer.Option(help="Also write the model to this .npz file.")] = None,
    key: Annotated[str, _tuning("Seeds the random matrices.", envvar="MEDIAPRINT_KEY", show_default=False)] = "",
    threshold: Annotated[float, _tuning("iter: projections must correlate below this.")] = 0.2,
    smoothing: Annotated[float | None, _tuning("random, iter: sigma of the matrices' low-pass filter.")] = None,
    leading_bits: Annotated[str | None, _tuning("svd: bits for the first projections, such as 3,2,2.")] = None,
    media_column: options.MediaColumn = None,
    *,
    destination: Destination,
) -> None:
    """Fit a model to your media, and store it in the lake."""
    from mediaprint.pipelines.train.operation import train
    from mediaprint.sources.layout import Layout

    leading, parameters = _whole_numbers(leading_bits), dict(map(_parameter, parameter or ()))
    summary = train(
        spark_for(*sources or (), lake),
        sources,
        lake,
        name=name,
        features=features,
        method=method,
        bits=bits,
        key=key,
        threshold=threshold,
        smoothing=smoothing,
        leading_bits=leading,
        radius=radius,
        parameters=parameters,
        save=save,
        layout=Layout(media_column),
    )
    destination.emit(summary)


def _whole_numbers(text: str | None) -> list[int]:
    try:
        return [int(number) for number in text.split(",")] if text else []
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a list such as 3,2,2.", param_hint="--leading-bits") from None


def _parameter(setting: str) -> tuple[str, Any]:
    name, equals, value = setting.partition("=")
    if not equals:
        raise typer.BadParameter(f"{setting!r} is not NAME=VALUE.", param_hint="--parameter")
    with suppress(ValueError):
        value = json.loads(value)
    return name.replace("-", "_"), value
