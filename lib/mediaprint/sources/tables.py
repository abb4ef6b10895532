"""Sources that are tables: a Delta table of media, or a manifest of paths."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.ddl import quoted_name
from mediaprint.engine.rows import map_rows
from mediaprint.engine.session import engine_of
from mediaprint.sources.delta_tables import LiveFile, TablesAround, live_files, snapshot
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import Listed
from mediaprint.sources.parquet_cells import media_column, schema_and_cell_size
from mediaprint.sources.records import TEXT_TABLES, read_table
from mediaprint.sources.roots import Root
from mediaprint.sources.table_rows import PATH_COLUMNS, Columns, columns_of, delta_rows, manifest_rows
from mediaprint.storage.entry import LISTING


def list_table(
    spark: SparkSession, root: Root, layout: Layout, exclude: tuple[str, ...], around: TablesAround
) -> DataFrame | None:
    """None if the source is no table. Only a file named by itself is a manifest: inside a folder it is just a file."""
    path, is_parquet = root.entry.path, root.entry.path.lower().endswith(".parquet")
    if (root.is_folder or is_parquet) and (table := around[path if root.is_folder else path.rpartition("/")[0]]):
        files = live_files(table, root.name)
        # Otherwise it is a folder of other files that someone keeps there.
        if files or is_parquet or path == table or "=" in path.removeprefix(table):
            return _list_delta(spark, root.name, table, files, layout, exclude)
    if root.is_folder or not (_lacks_media(path, layout) if is_parquet else path.lower().endswith(TEXT_TABLES)):
        return None
    rows = read_table(spark, root.name, known_columns=(layout.media_column or "", *PATH_COLUMNS))
    return list_paths(rows, root.name, path, columns_of(rows.columns, None, layout, root.name), exclude)


def list_paths(table: DataFrame, root: str, manifest: str, columns: Columns, exclude: tuple[str, ...]) -> DataFrame:
    records = records_of(table, columns).repartition(engine_of(table.sparkSession).slots)
    return map_rows(records, partial(manifest_rows, root, manifest, columns, exclude), LISTING)


def records_of(table: DataFrame, columns: Columns) -> DataFrame:
    return table.select([F.col(quoted_name(name)).alias(name) for name in columns.wanted])


def _lacks_media(file: str, layout: Layout) -> bool:
    try:
        return media_column(schema_and_cell_size(file)[0], layout, file) is None
    except pa.ArrowInvalid:  # the listing reports it
        return False


def _list_delta(
    spark: SparkSession, root: str, table: str, files: list[LiveFile], layout: Layout, exclude: tuple[str, ...]
) -> DataFrame:
    engine, now = engine_of(spark), snapshot(table)
    columns = columns_of(now.schema.names, media_column(now.schema, layout, root), layout, root)
    rows_of, shared = partial(delta_rows, root, table, now.stored_names, columns, exclude), engine.share(files)

    def rows(numbers: Iterator[dict[str, Any]]) -> Iterator[Listed]:
        return chain.from_iterable(rows_of(shared.value[number["id"]]) for number in numbers)

    return map_rows(spark.range(0, len(files), 1, max(1, min(len(files), engine.slots))), rows, LISTING)
