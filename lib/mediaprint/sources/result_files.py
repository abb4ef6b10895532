"""Reading back a result that a person may have edited, a row at a time and without an engine."""

import gzip
import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from mediaprint.errors import MediaprintError
from mediaprint.sources.roots import roots_of
from mediaprint.sources.text_tables import find_layout, one_path_per_line, text_rows
from mediaprint.sources.walking import files_under
from mediaprint.storage.delta import open_table
from mediaprint.storage.store import DELTA_LOG, canonical, find, store_of

PARQUET, JSON_LINES = (".parquet", ".parq", ".pq"), (".jsonl", ".ndjson", ".json")
TEXT = (".csv", ".tsv", ".txt", *JSON_LINES)
BATCH_ROWS = 8192

Record = Mapping[str, Any]  # the wanted columns of a row, with the values as its file spells them


@dataclass(frozen=True)
class Columns:
    of: str
    required: tuple[str, ...]
    optional: tuple[str, ...] = ()
    aliases: Mapping[str, str] = field(default_factory=dict)

    def among(self, names: Collection[str]) -> dict[str, str]:
        """Those that a table has, each with the table's own spelling."""
        plain = {name.strip().lower().replace(" ", "_").replace("-", "_"): name for name in names}
        found = {self.aliases[name]: plain[name] for name in plain if name in self.aliases} | plain
        if missing := [name for name in self.required if name not in found]:
            raise MediaprintError(f"This is not {self.of}: it lacks the columns {', '.join(missing)}.")
        return {name: found[name] for name in (*self.required, *self.optional) if name in found}


def read_records(source: str, wanted: Columns) -> Iterator[Record]:
    """Of a CSV, JSON Lines or Parquet file, a folder or glob of those, or a Delta table. No cell is trimmed."""
    if find(f"{canonical(source)}/{DELTA_LOG}"):
        return _delta_records(canonical(source), wanted)
    return (record for file in _files(source) for record in _records(file, wanted))


def is_text(source: str) -> bool:
    entry = find(canonical(source))
    if entry and entry.size is None:
        return any(_ends(child.name, TEXT) for child in islice(store_of(entry.path).children(entry.path), 100))
    return not _ends(source, PARQUET)


def _ends(path: str, suffixes: tuple[str, ...]) -> bool:
    return path.lower().removesuffix(".gz").endswith(suffixes)


def _files(source: str) -> list[str]:
    files = [
        found.path
        for root in roots_of(source)
        for found in files_under(root)
        if found == root.entry or not found.name.startswith((".", "_"))  # what engines leave beside a table's parts
    ]
    if not files:
        raise MediaprintError(f"{source} holds no file.")
    return sorted(files)


def _records(file: str, wanted: Columns) -> Iterator[Record]:
    if _ends(file, PARQUET):
        return _parquet_records(file, wanted)
    return _json_records(file, wanted) if _ends(file, JSON_LINES) else _csv_records(file, wanted)


def _csv_records(file: str, wanted: Columns) -> Iterator[Record]:
    layout = find_layout(file, wanted.required, one_path_per_line)
    places = {column: layout.names.index(name) for column, name in wanted.among(layout.names).items()}
    for _, cells in text_rows(file, layout, trim=False):
        yield {column: cells[place] for column, place in places.items()}


def _json_records(file: str, wanted: Columns) -> Iterator[Record]:
    with store_of(file).open(file) as stored:
        for number, line in enumerate(gzip.GzipFile(fileobj=stored) if file.endswith(".gz") else stored, start=1):
            if line.strip():
                try:
                    record = json.loads(line)
                    # Spark leaves out the keys of nulls, such as the keeper of a file that is alone.
                    record = dict.fromkeys(wanted.required[2:]) | record
                except (ValueError, TypeError):
                    raise MediaprintError(f"{file}, line {number}: each line must hold one JSON object.") from None
                yield {column: record[name] for column, name in wanted.among(record).items()}


def _parquet_records(file: str, wanted: Columns) -> Iterator[Record]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    # A partitioned plan has `keep` in the names of its folders.
    partition = dict(part.split("=", 1) for part in file.split("/") if part.startswith("keep="))
    with store_of(file).open(file) as stored:
        try:
            table = pq.ParquetFile(stored)
        except pa.ArrowInvalid:
            raise MediaprintError(f"{file} is not a Parquet file.") from None
        columns = wanted.among([*partition, *table.schema_arrow.names])
        for batch in table.iter_batches(BATCH_ROWS, columns=list(columns.values())):
            for record in batch.to_pylist():
                record = partition | record
                yield {column: record[name] for column, name in columns.items()}


def _delta_records(table: str, wanted: Columns) -> Iterator[Record]:
    if not (opened := open_table(table)):
        raise MediaprintError(f"{table} is an empty Delta table.")
    rows = opened.to_pyarrow_dataset()
    columns = wanted.among(rows.schema.names)
    for batch in rows.to_batches(columns=list(columns.values()), batch_size=BATCH_ROWS):
        yield from batch.rename_columns(list(columns)).to_pylist()
