"""Every option of a command is a keyword of its function.

The operations take shared options as small dataclasses, and leave writing the result to the command. `with_keywords`
reads both off an operation's signature, so a new field or group is a keyword at once.
"""

import inspect
from collections.abc import Callable, Iterator, Mapping
from dataclasses import MISSING, Field, fields, is_dataclass, replace
from difflib import get_close_matches
from functools import partial, wraps
from typing import Any, get_args, get_origin

from more_itertools import always_iterable

# Options that are spelt otherwise than the field or parameter that they set.
SPELLINGS = {
    "keep_column": "keep_columns",
    "timeout": "timeout_s",
    "section": "sections",
    "parameter": "parameters",
    "collection": "query_collection",
    "output": "path",
    "files": "sources",
}
PASSES_ON = {"evaluate": "evaluation_tables"}  # its other keywords
WITH_REPORT = ("dedup", "match", "collisions", "evaluate")
# What `--format` partitions a result by.
PARTITIONS = {"dedup": ("keep",), "match": ("relation",)}


def with_keywords(value: Any) -> Any:
    """A public function that also takes its command's options by name. Anything else is returned as it is."""
    if not inspect.isfunction(value):
        return value
    signature = _whole_signature(value)
    own = signature.parameters
    groups = {name: kind for name, each in own.items() if (kind := _group_in(each.annotation, value))}
    defaults = {name: default for kind in groups.values() for name, default in _leaves(kind()) if name not in own}
    writing = {name: default for name, default in _writing_defaults(value).items() if name not in own}
    known = [*own, *defaults, *writing]
    spellings = {option: name for option, name in SPELLINGS.items() if name in known and option not in known}
    if not (defaults or writing or spellings):
        return value

    @wraps(value)
    def call(*arguments: Any, **keywords: Any) -> Any:
        keywords = _respelt(value.__name__, keywords, spellings, known)
        given = {name: keywords.pop(name) for name in defaults if name in keywords}
        outputs = writing | {name: keywords.pop(name) for name in writing if name in keywords}
        bound = signature.bind(*arguments, **keywords).arguments
        for name, kind in groups.items() if given else ():
            bound[name] = _filled(bound.get(name) or kind(), given)
        return _run_and_write(value, bound, **outputs)

    as_options = {name: option for option, name in spellings.items()}
    added = {as_options.get(name, name): default for name, default in (defaults | writing).items()}
    extra = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=added[name]) for name in added]
    call.__signature__ = signature.replace(parameters=[*own.values(), *extra])  # type: ignore[attr-defined]
    call.keywords = {*known, *spellings}  # type: ignore[attr-defined]
    return call


def _whole_signature(function: Callable[..., Any]) -> inspect.Signature:
    signature = inspect.signature(function)
    if function.__name__ not in PASSES_ON:
        return signature
    inner = inspect.signature(function.__globals__[PASSES_ON[function.__name__]]).parameters
    named = {name: each for name, each in signature.parameters.items() if each.kind != each.VAR_KEYWORD}
    return signature.replace(parameters=list({**inner, **named}.values()))


def _group_in(annotation: Any, function: Callable[..., Any]) -> Any:
    """The dataclass of options, all with defaults, that a parameter takes."""
    if isinstance(annotation, str):  # its module has postponed annotations
        annotation = function.__globals__.get(annotation.partition(" ")[0])
    kinds = filter(is_dataclass, (annotation, *get_args(annotation)))
    return next((kind for kind in kinds if all(map(_has_default, fields(kind)))), None)


def _has_default(field: Field[Any]) -> bool:
    return field.default is not MISSING or field.default_factory is not MISSING


def _leaves(group: Any) -> Iterator[tuple[str, Any]]:
    for field in fields(group):
        value = getattr(group, field.name)
        yield from _leaves(value) if is_dataclass(value) else [(field.name, value)]


def _filled(group: Any, given: Mapping[str, Any]) -> Any:
    changes = {}
    for field in fields(group):
        if is_dataclass(inner := getattr(group, field.name)):
            changes[field.name] = _filled(inner, given)
        elif field.name in given:
            repeats = isinstance(inner, tuple) or get_origin(field.type) is tuple
            changes[field.name] = tuple(always_iterable(given[field.name])) if repeats else given[field.name]
    return replace(group, **changes)


def _respelt(function: str, keywords: dict[str, Any], spellings: dict[str, str], known: list[str]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for keyword, value in keywords.items():
        if (name := spellings.get(keyword, keyword)) not in known:
            hint = "".join(f" Did you mean {near!r}?" for near in get_close_matches(keyword, [*spellings, *known], 1))
            raise TypeError(f"{function}() has no keyword {keyword!r}.{hint}")
        if name in result:
            raise TypeError(f"{function}() got {name!r} in two spellings.")
        result[name] = value
    return result


def _writing_defaults(function: Callable[..., Any]) -> dict[str, Any]:
    """Whatever returns a DataFrame can write it, unless it has a `path` or an `output` of its own."""
    annotations = function.__annotations__
    returned = annotations.get("return")
    is_frame = getattr(returned, "__name__", returned) == "DataFrame"
    returns_rows = is_frame and not {"path", "output"} & annotations.keys()
    names = ["output", "format", "partition_by"] * returns_rows + ["report"] * (function.__name__ in WITH_REPORT)
    return dict.fromkeys(names)


def _run_and_write(
    function: Callable[..., Any],
    arguments: dict[str, Any],
    output: Any = None,
    format: str | None = None,
    partition_by: Any = None,
    report: Any = None,
) -> Any:
    name = function.__name__
    if not (output or format or report):
        return function(**arguments)
    from mediaprint.cli.output import Destination

    # As in the command, a bad destination is refused before the work.
    destination = Destination(output and str(output), format, report and str(report))  # type: ignore[arg-type]
    if report and name == "evaluate":  # whose page needs no lake
        function, destination = partial(_evaluate_and_report, report), replace(destination, report=None)
    result, explains = function(**arguments), arguments.get("explain")
    if output:
        usual = () if explains else PARTITIONS.get(name, ())
        destination.emit(result, partition_by=list(always_iterable(partition_by or usual)))
    if not explains:
        destination.write_report(arguments["spark"], arguments.get("lake", ""), name)
    return result


def _evaluate_and_report(report: Any, table: str = "edits", **arguments: Any) -> Any:
    from mediaprint.pipelines.evaluate.operation import evaluation_tables
    from mediaprint.report.operation import evaluation_report

    tables = evaluation_tables(**arguments)
    evaluation_report(tables, report)
    return getattr(tables, table)
