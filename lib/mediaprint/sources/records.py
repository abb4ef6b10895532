"""Reading a table that a user hands us: Delta, Parquet, JSON Lines, or CSV as people and spreadsheets save it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession

from mediaprint.engine.rows import struct_of
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.sources.roots import DELTA_LOG, Root, Walk, resolve_roots, walk_files
from mediaprint.sources.text_tables import Headless, TextLayout, find_layout, one_path_per_line, text_rows
from mediaprint.storage.store import Entry, find, store_of

JSON_TABLES = (".jsonl", ".ndjson")
TEXT_TABLES = (".csv", ".tsv", ".txt", *JSON_TABLES)
PLACE = "mediaprint place"
_BATCH_ROWS = 10_000


def is_delta(path: str) -> bool:
    return find(f"{path}/{DELTA_LOG}") is not None


def read_table(spark: SparkSession, source: str, known_columns: Sequence[str]) -> DataFrame:
    """CSV columns are text. Its header is the first line that has a known column; with none, each line is a `path`."""
    return read_placed_table(spark, source, known_columns, one_path_per_line).drop(PLACE)


def read_placed_table(spark: SparkSession, source: str, known_columns: Sequence[str], headless: Headless) -> DataFrame:
    """A file, folder or glob. Rows of text get a column `PLACE`: their line, after the file if there are several."""
    roots = resolve_roots(source)
    first = roots[0].entry
    if len(roots) == 1 and first.size is None and not roots[0].patterns:
        if is_delta(first.path):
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
        return _read_json(spark, source, files)
    return _read_text(spark, files, known_columns, headless)


def _has_suffix(path: str, suffixes: tuple[str, ...]) -> bool:
    return path.lower().removesuffix(".gz").endswith(suffixes)


def _is_parquet(path: str) -> bool:
    return _has_suffix(path, (".parquet", ".parq", ".pq"))


def _files_of(root: Root) -> Iterator[str]:
    if root.entry.size is not None:
        yield root.entry.path
        return
    for found in walk_files(Walk(root.name, root.entry.path, root.patterns)):
        if not isinstance(found, Entry):
            raise MediaprintError(" ".join(found))
        if not found.name.startswith((".", "_SUCCESS")):  # what Spark and Hadoop leave beside a table's parts
            yield found.path


def _read_json(spark: SparkSession, source: str, files: list[str]) -> DataFrame:
    try:
        return spark.read.json(list(map(engine_of(spark).file_uri, files)), primitivesAsString=True, mode="FAILFAST")
    except Exception as error:  # Spark reports it as a failed job
        if fault := re.search(r"(?:Json(?:Parse|EOF)Exception|Json error): ([^(\n]*)", str(error)):
            raise MediaprintError(f"{source} needs one JSON object on each line: {fault[1].strip()}.") from None
        raise


def _read_text(spark: SparkSession, files: list[str], known_columns: Sequence[str], headless: Headless) -> DataFrame:
    names = find_layout(files[0], known_columns, headless).names

    def read(numbers: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for path in (files[number] for batch in numbers for number in batch["id"].to_pylist()):
            layout = find_layout(path, known_columns, headless)
            if layout.names != names:
                raise MediaprintError(f"{path} and {files[0]} have different columns.")
            yield from _text_batches(path, layout, f"{path}:" if len(files) > 1 else "")

    schema = struct_of(", ".join(f"c{index} STRING" for index in range(len(names) + 1)))
    return spark.range(0, len(files), 1, len(files)).mapInArrow(read, schema).toDF(PLACE, *names)


def _text_batches(path: str, layout: TextLayout, prefix: str) -> Iterator[pa.RecordBatch]:
    rows = text_rows(path, layout)
    while batch := list(islice(rows, _BATCH_ROWS)):
        columns = [[f"{prefix}{line}" for line, _ in batch], *zip(*(cells for _, cells in batch), strict=True)]
        yield pa.record_batch({f"c{index}": pa.array(column, pa.string()) for index, column in enumerate(columns)})
