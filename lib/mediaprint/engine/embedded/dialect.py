"""Documented SQL, spelt so that Sail answers them as Spark does."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import accumulate, pairwise
from typing import Any

from pyspark.sql import Row
from pyspark.sql.udtf import AnalyzeArgument, AnalyzeResult

PRIVATE_PREFIX = "mediaprint_one_task_"
_AGGREGATE = re.compile(
    r"\b(count(_if)?|sum|avg|mean|median|m(in|ax)(_by)?|first|last|any_value|collect_\w+|array_agg|bool_\w+|std\w*"
    r"|var_\w+|variance|approx_\w+|percentile\w*|corr|mode) \("
)
_TOKEN = re.compile(r"""--.*|/\*(?s:.*?)\*/|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|\w+|\S""")


def translated(
    query: str, functions: Collection[str], table_functions: Collection[str], laterals: Mapping[str, str]
) -> str:
    """Sail's functions have no database, and it calls a table function once for each partition of its input.

    So that input is gathered into one row. It has no GROUP BY ALL either.
    """
    tokens = [token for token in _TOKEN.finditer(query) if not token[0].startswith(("--", "/*"))]
    words = [token[0].lower().strip("`") for token in tokens]
    edits: list[tuple[int, int, str]] = []
    for at, word in enumerate(words):
        if word in functions and words[at + 1 : at + 2] == ["("] and words[at - 1] == ".":
            edits.append((tokens[at - 2].start(), tokens[at].start(), ""))
        if word in table_functions and (table := _table_argument(words, at + 1)):
            opening, closing = tokens[table[0]].end(), tokens[table[1]].start()
            is_name = all(dot == "." for dot in words[table[0] + 2 : table[1] : 2])
            edits.append((tokens[at].start(), tokens[at].end(), PRIVATE_PREFIX + word))
            edits.append((opening, opening, "SELECT collect_list(struct(*)) AS gathered FROM " + "(" * (not is_name)))
            edits.append((closing, closing, ")" * (not is_name)))
        if word in laterals and words[at - 1] == "lateral" and (end := _closing(words, at + 1)):
            edits.append((tokens[at - 1].start(), tokens[end].end(), f"({laterals[word]})"))
        if words[at : at + 3] == ["group", "by", "all"] and (keys := _grouping_keys(words[:at])):
            edits.append((*tokens[at + 2].span(), ", ".join(keys)))
    for start, end, text in sorted(edits, reverse=True):
        query = query[:start] + text + query[end:]
    return query


def _grouping_keys(words: list[str]) -> list[str]:
    """The places of the items with no aggregate in the SELECT that these words end in. A wrong guess fails loudly."""
    depths = list(accumulate((word == "(") - (word == ")") for word in words))
    own = [at for at, depth in enumerate(depths) if depth == depths[-1]]
    start = max((at for at in own if words[at] == "select"), default=0)
    end = min((at for at in own if at > start and words[at] == "from"), default=start)
    edges = [start, *(at for at in own if start < at < end and words[at] == ","), end]
    items = [" ".join(words[first + 1 : last]) for first, last in pairwise(edges)]
    return [str(place) for place, item in enumerate(items, start=1) if not _AGGREGATE.search(item)]


def _closing(words: list[str], opening: int) -> int | None:
    depths = accumulate((word == "(") - (word == ")") for word in words[opening:])
    return next((opening + at for at, depth in enumerate(depths) if at and not depth), None)


def _table_argument(words: list[str], start: int) -> tuple[int, int] | None:
    """The places of the brackets of `TABLE(...)`, among the arguments that open at `start`."""
    for at in range(start + 1, _closing(words, start) or 0):
        if words[at - 1 : at + 1] == ["table", "("] and (closing := _closing(words, at)):
            return at, closing
    return None


def on_gathered_rows(handler: type) -> type:
    """The table function `handler(rows, ...)`, for the one row of a translated call."""

    class Gathered(handler):
        @staticmethod
        def analyze(rows: AnalyzeArgument, *others: Any, **named: Any) -> AnalyzeResult:
            one_row = rows.dataType.fields[0].dataType.elementType  # type: ignore[attr-defined]
            return AnalyzeResult(handler.analyze(replace(rows, dataType=one_row), *others, **named).schema)  # type: ignore[attr-defined]

        def eval(self, rows: Row, *others: Any, **named: Any) -> Iterator[Any]:
            for row in rows[0]:
                yield from super().eval(row, *others, **named) or ()

    return Gathered
