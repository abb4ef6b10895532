"""Groups of options, declared once for every command that takes them."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from functools import wraps
from typing import Any

from more_itertools import always_iterable

from mediaprint.cli import options
from mediaprint.cli.output import Destination
from mediaprint.pipelines.settings import DEFAULT_BUDGET, TIMEOUT_S, Reading, Searching
from mediaprint.sources.destinations import refuse_overwrite
from mediaprint.sources.layout import Layout

_COLLECTIONS = {"collection", "query_collection", "against", "only", "protect"}
_NAME_NO_SOURCE = {"output", "report", "lake", "query", "where", "exclude", *_COLLECTIONS}


def with_options(builder: Callable[..., Any], into: str | None = None) -> Callable[[Any], Any]:
    """Add the builder's options to a command, which gets what the builder returns as its argument `into`."""
    added = inspect.signature(builder, eval_str=True).parameters

    def decorate(command: Callable[..., None]) -> Any:
        @wraps(command)
        def run(**arguments: Any) -> None:
            _refuse_overwrites(arguments)
            built = builder(**{name: arguments.pop(name) for name in added})
            command(**arguments, **({into: built} if into else {}))

        own = inspect.signature(command, eval_str=True).parameters
        parameters = [*(parameter for name, parameter in own.items() if name != into), *added.values()]
        run.__signature__ = inspect.Signature([one.replace(kind=one.KEYWORD_ONLY) for one in parameters])  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _refuse_overwrites(arguments: dict[str, Any]) -> None:
    """Before the work starts: no argument that names a file may also be where a result goes."""
    given = {name: value for name, value in arguments.items() if isinstance(value, str | list | tuple)}
    inputs = [text for name in given.keys() - _NAME_NO_SOURCE for text in always_iterable(given[name])]
    for name in given.keys() & {"output", "report"}:
        refuse_overwrite(given[name], map(str, inputs), always_iterable(given.get("lake")))


def reading_options(
    media_column: options.MediaColumn = None,
    id_column: options.IdColumn = None,
    keep_column: options.KeepColumns = None,
    exclude: options.Exclude = None,
    thumbnails: options.Thumbnails = None,
    timeout: options.Timeout = TIMEOUT_S,
    retry_failed: options.RetryFailed = False,
    max_failed: options.MaxFailed = 1.0,
    batch_files: options.BatchFiles = None,
) -> Reading:
    layout = Layout(media_column, id_column, tuple(keep_column or ()))
    return Reading(layout, thumbnails, timeout, retry_failed, max_failed, batch_files, tuple(exclude or ()))


def searching_options(
    radius: options.Radius = None, budget: options.Budget = DEFAULT_BUDGET, exact: options.Exact = False
) -> Searching:
    return Searching(radius, budget, exact)


def summary_options(output: options.Output = None) -> Destination:
    return Destination(output)


def output_options(output: options.Output = None, table_format: options.Format = None) -> Destination:
    return Destination(output, table_format)


def output_and_report_options(
    output: options.Output = None, table_format: options.Format = None, report: options.Report = None
) -> Destination:
    return Destination(output, table_format, report)
