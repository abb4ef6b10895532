"""The rows of a command that starts no engine."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any

from more_itertools import chunked, consume

from mediaprint.cli.output import SHOWN_ROWS, print_rows
from mediaprint.cli.state import state
from mediaprint.sources.destinations import check_destination, file_format
from mediaprint.storage.store import canonical, store_of


def emit_rows(
    rows: Iterable[Any], ddl: str, output: str | None, shown: Sequence[str] = (), limit: int = SHOWN_ROWS
) -> None:
    """Write all of the named tuples to a file, or print the first. Either way, all are drawn."""
    rows = iter(rows)
    if output:
        _write(rows, ddl, output)
        return
    first = list(islice(rows, limit + 1))
    consume(rows)
    if first and not state.json:
        names = shown or first[0]._fields
        print_rows(names, [[getattr(row, name) for name in names] for row in first], limit)


def _write(rows: Iterable[Any], ddl: str, output: str) -> None:
    import pyarrow as pa

    from mediaprint.engine.ddl import arrow_schema
    from mediaprint.pipelines.query.files import write_rows

    check_destination(output, None)
    schema, path = arrow_schema(ddl), canonical(output)
    batches = (pa.RecordBatch.from_pylist([row._asdict() for row in some], schema) for some in chunked(rows, 2048))
    with store_of(path).create(path) as file:
        write_rows(file, file_format(output), schema, batches)
