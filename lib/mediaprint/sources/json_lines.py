"""JSON Lines as a table of text."""

import json
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from mediaprint.errors import MediaprintError
from mediaprint.sources.text_tables import open_text

SAMPLED_LINES = 10_000


def json_names(path: str) -> tuple[str, ...]:
    """The keys of its first lines."""
    return tuple(dict.fromkeys(name for _, record in islice(_records(path), SAMPLED_LINES) for name in record))


def json_rows(path: str, names: Sequence[str]) -> Iterator[tuple[int, list[str | None]]]:
    for line, record in _records(path):
        values = map(record.get, names)
        yield line, [value if isinstance(value, str | None) else json.dumps(value) for value in values]


def _records(path: str) -> Iterator[tuple[int, dict[str, Any]]]:
    with open_text(path) as file:
        for line, text in enumerate(file, start=1):
            try:
                record = json.loads(text, object_pairs_hook=_unique) if text.strip() else {}
                if not isinstance(record, dict):
                    raise ValueError("this is another kind of value")
            except ValueError as error:
                cause = getattr(error, "msg", error)
                raise MediaprintError(f"{path} needs one JSON object on each line: line {line}: {cause}.") from None
            if record:
                yield line, record


def _unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(record := dict(pairs)) < len(pairs):
        raise ValueError("a key is given twice")
    return record
