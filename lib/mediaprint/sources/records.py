"""Reading a table that a user hands us: Delta, Parquet, JSON Lines, or CSV as people and spreadsheets save it."""

import csv
import io
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TextIO

from pyspark.sql import DataFrame, SparkSession

from mediaprint.engine.rows import Row, map_rows
from mediaprint.errors import MediaprintError
from mediaprint.sources.store import canonical, find, literal_uri, spark_uri, store_of

JSON_TABLES = (".jsonl", ".ndjson")
TEXT_TABLES = (".csv", ".tsv", ".txt", *JSON_TABLES)
TITLE_LINES = 20


def is_delta(path: str) -> bool:
    return find(f"{path}/_delta_log") is not None


def read_table(spark: SparkSession, source: str, known_columns: Sequence[str]) -> DataFrame:
    """CSV columns are text. Its header is the first line that has a known column; with none, each line is a `path`."""
    path = canonical(source)
    if (entry := find(path)) is None:
        raise MediaprintError(f"{source} does not exist.")
    if entry.size is None and is_delta(path):
        return spark.read.format("delta").load(spark_uri(path))
    if entry.size is None or path.lower().endswith(".parquet"):
        return spark.read.parquet(literal_uri(path))
    if path.lower().endswith(JSON_TABLES):
        return spark.read.json(literal_uri(path), primitivesAsString=True, mode="FAILFAST")
    skipped, delimiter, names = _find_header(path, {name.lower() for name in known_columns if name})

    def rows(_: Iterator[Row]) -> Iterator[Row]:
        with _open_text(path) as file:
            for cells in csv.reader(islice(file, skipped, None), delimiter=delimiter):
                if any(cell.strip() for cell in cells):
                    yield {f"c{index}": cell for index, cell in enumerate(cells)}

    ddl = ", ".join(f"c{index} STRING" for index in range(len(names)))
    return map_rows(spark.range(0, 1, 1, 1), rows, ddl).toDF(*names)


def _open_text(path: str) -> TextIO:
    return io.TextIOWrapper(store_of(path).open(path), encoding="utf-8-sig", newline="")


def _find_header(path: str, known: set[str]) -> tuple[int, str, list[str]]:
    try:
        with _open_text(path) as file:
            lines = list(islice(file, TITLE_LINES))
    except UnicodeDecodeError:
        raise MediaprintError(f"{path} is not UTF-8 text: save it as UTF-8.") from None
    for number, line in enumerate(lines, start=1):
        for delimiter in ",;\t|":
            names = [name.strip() for name in next(csv.reader([line], delimiter=delimiter), [])]
            if known & {name.lower() for name in names}:
                return number, delimiter, names
    return 0, "\x1f", ["path"]
