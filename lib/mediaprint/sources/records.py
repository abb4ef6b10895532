"""Reading a table that a user hands us: Delta, Parquet, JSON Lines, or CSV as people and spreadsheets save it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import islice

import pyarrow as pa
from more_itertools import chunked
from pyspark.sql import DataFrame, SparkSession

from mediaprint.engine.rows import struct_of
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.sources.delta_tables import table_around
from mediaprint.sources.json_lines import json_names, json_rows
from mediaprint.sources.roots import Root, roots_of
from mediaprint.sources.text_tables import Headless, find_layout, one_path_per_line, text_rows
from mediaprint.sources.walking import files_under
from mediaprint.storage.store import store_of

Rows = Iterator[tuple[int, Sequence[str | None]]]  # each with its line
JSON_TABLES = (".jsonl", ".ndjson")
TEXT_TABLES = (".csv", ".tsv", ".txt", *JSON_TABLES)
PLACE = "mediaprint place"
_BATCH_ROWS = 10_000


def read_table(spark: SparkSession, source: str, known_columns: Sequence[str]) -> DataFrame:
    """CSV columns are text. Its header is the first line that has a known column; with none, each line is a `path`."""
    return read_placed_table(spark, source, known_columns, one_path_per_line).drop(PLACE)


def read_placed_table(spark: SparkSession, source: str, known_columns: Sequence[str], headless: Headless) -> DataFrame:
    """A file, folder or glob. Rows of text get a column `PLACE`: their line, after the file if there are several."""
    roots = roots_of(source)
    first = roots[0].entry
    table = table_around(first.path) if first.size is None or _is_parquet(first.path) else None
    if table and (table != first.path or roots[0].patterns):
        raise MediaprintError(
            f"{source} is part of the Delta table {table}, and may hold deleted rows: name the table."
        )
    if len(roots) == 1 and first.size is None and not roots[0].patterns:
        if table == first.path:
            return spark.read.format("delta").load(engine_of(spark).table_uri(first.path))
        if not any(
            _has_suffix(entry.name, TEXT_TABLES) for entry in islice(store_of(source).children(first.path), 100)
        ):
            return spark.read.parquet(engine_of(spark).file_uri(first.path))
    files = sorted(path for root in roots for path in _files_of(root))
    if not files:
        raise MediaprintError(f"{source} matches no file.")
    if parquet := [path for path in files if _is_parquet(path)]:
        return spark.read.parquet(*map(engine_of(spark).file_uri, parquet))
    if _has_suffix(files[0], JSON_TABLES):
        names = json_names(files[0]) or (known_columns[-1],)
        return _read_lines(spark, files, names, partial(json_rows, names=names))
    names = find_layout(files[0], known_columns, headless).names

    def rows_of(path: str) -> Rows:
        if (layout := find_layout(path, known_columns, headless)).names != names:
            raise MediaprintError(f"{path} and {files[0]} have different columns.")
        return text_rows(path, layout)

    return _read_lines(spark, files, names, rows_of)


def _has_suffix(path: str, suffixes: tuple[str, ...]) -> bool:
    return path.lower().removesuffix(".gz").endswith(suffixes)


def _is_parquet(path: str) -> bool:
    return _has_suffix(path, (".parquet", ".parq", ".pq"))


def _files_of(root: Root) -> Iterator[str]:
    """Without what Spark and Hadoop leave beside a table's parts."""
    return (file.path for file in files_under(root) if not (root.is_folder and file.name.startswith((".", "_SUCCESS"))))


def _read_lines(
    spark: SparkSession, files: list[str], names: Sequence[str], rows_of: Callable[[str], Rows]
) -> DataFrame:
    def read(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for path in (files[number] for batch in numbers for number in batch["id"].to_pylist()):
            prefix = f"{path}:" if len(files) > 1 else ""
            for batch in chunked(rows_of(path), _BATCH_ROWS):
                columns = [[f"{prefix}{line}" for line, _ in batch], *zip(*(cells for _, cells in batch), strict=True)]
                yield pa.record_batch({f"c{at}": pa.array(column, pa.string()) for at, column in enumerate(columns)})

    schema = struct_of(", ".join(f"c{index} STRING" for index in range(len(names) + 1)))
    tasks = min(len(files), 2 * engine_of(spark).slots)
    return spark.range(0, len(files), 1, tasks).mapInArrow(read, schema).toDF(PLACE, *names)
