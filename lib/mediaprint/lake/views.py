"""Filling a view's SQL with its tables."""

import re
from collections.abc import Callable

_TABLE = re.compile(r"{(\w+)}")
_COMMITTED_LAST = ("files", "queries")
MODEL_FILES = "model_files"  # no Delta table, but the descriptions beside the models


def tables_in(query: str) -> list[str]:
    """A table that is committed last comes first, so that all it refers to is there when the others are read."""
    return sorted(set(_TABLE.findall(query)), key=lambda table: (table not in _COMMITTED_LAST, table))


def filled(query: str, source: Callable[[str], str]) -> str:
    sources = {table: source(table) for table in tables_in(query)}
    return _TABLE.sub(lambda table: sources[table[1]], query)
