"""Sources that are tables: a Delta table of media, or a manifest of paths."""

from collections.abc import Iterator
from functools import cache, partial
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq
from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from mediaprint.engine.ddl import quoted_name
from mediaprint.engine.rows import Row, map_rows
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.tables.index import LISTING
from mediaprint.sources.content import overlapped, read_failure
from mediaprint.sources.layout import ID_COLUMNS, Layout
from mediaprint.sources.listed import UNAVAILABLE, as_member, file_row
from mediaprint.sources.parquet_cells import cell_path, media_column, require_columns
from mediaprint.sources.records import TEXT_TABLES, is_delta, read_table
from mediaprint.sources.roots import Root
from mediaprint.storage.store import canonical, is_s3, store_of

PATH_COLUMNS = ("path", "uri", "file", "filename", "file_name", "file_path", "filepath", "url")


def is_table(root: Root, layout: Layout) -> bool:
    """Only a source named by itself is a manifest: a CSV file inside a folder is just a file."""
    path = root.entry.path
    if root.entry.size is None:
        return not root.patterns and is_delta(path)
    if path.lower().endswith(".parquet"):
        try:
            with store_of(path).open(path) as file:
                return media_column(pq.read_schema(file), layout, path) is None
        except pa.ArrowInvalid:  # the listing reports it
            return False
    return path.lower().endswith(TEXT_TABLES)


def list_table(spark: SparkSession, root: Root, layout: Layout) -> DataFrame:
    table = read_table(spark, root.name, known_columns=(layout.media_column or "", *PATH_COLUMNS))
    # Spark finds a column in any case, so a header may spell these as it likes.
    folded = {name.lower() for name in table.columns}
    asked = (layout.media_column, layout.id_column, *layout.keep_columns, *ID_COLUMNS)
    names = list(dict.fromkeys([*table.columns, *(name for name in asked if name and name.lower() in folded)]))
    require_columns(names, layout, root.name)
    id_column = layout.id_among(names)
    wanted = [F.col(quoted_name(name)).alias(name) for name in {*filter(None, [id_column]), *layout.keep_columns}]
    record = F.struct(F.lit(0).alias(" "), *wanted).alias("record")
    if column := media_column(to_arrow_schema(table.schema, timezone="UTC"), layout, root.name):
        # Spark says which rows are live; their bytes are read from the Parquet files, outside the JVM.
        cells = _numbered(table, record)
        return map_rows(cells, partial(_cells, root.name, column, id_column, layout), LISTING)
    column = layout.media_column or next((name for name in table.columns if name.lower() in PATH_COLUMNS), None)
    if column is None:
        raise MediaprintError(
            f"{root.name} has no media or paths among {', '.join(table.columns)}: name it with --media-column."
        )
    paths = table.select(record, F.col(quoted_name(column)).cast("string").alias("path")).where("trim(path) != ''")

    def stat(rows: Iterator[Row]) -> Iterator[Row]:
        return overlapped(partial(_manifest_row, root.name, id_column, layout), rows)

    return map_rows(paths.repartition(engine_of(spark).slots), stat, LISTING)


def _numbered(table: DataFrame, record: F.Column) -> DataFrame:
    """Each live row with its file and its number there. Delta gives the number only where rows can be missing."""
    if "row_index" in table.select("_metadata.*").columns:
        return table.select(record, "_metadata.file_path", "_metadata.row_index")
    rows = table.select(
        record, "_metadata.file_path", "_metadata.file_block_start", F.monotonically_increasing_id().alias("n")
    )
    in_file = Window.partitionBy("file_path").orderBy("file_block_start", "n")
    return rows.select("record", "file_path", (F.row_number().over(in_file) - 1).alias("row_index"))


def _cells(root: str, column: str, id_column: str | None, layout: Layout, rows: Iterator[Row]) -> Iterator[Row]:
    @cache
    def file_at(uri: str) -> Row:
        path = canonical(unquote(uri) if is_s3(uri) else uri)
        with store_of(path).open(path) as stream:
            cells = max(1, pq.read_metadata(stream).num_rows)
        file = file_row(root, store_of(path).stat(path))
        # The mark keeps a file's live rows from passing for a listing of the whole file.
        return file | {"size": file["size"] // cells, "stamp": file["stamp"] + "#delta"}

    for row in rows:
        file = file_at(row["file_path"])
        cell = {"path": cell_path(file["path"], column, row["row_index"]), "position": row["row_index"]}
        yield as_member(file, cell | layout.described(row["record"], id_column), layout)


def _manifest_row(manifest: str, id_column: str | None, layout: Layout, row: Row) -> Row:
    path = row["path"].strip()
    described = layout.described(row["record"], id_column)
    if not path.startswith(("/", "~", "file:")) and "://" not in path:
        path = f"{manifest.rpartition('/')[0]}/{path}"
    try:
        path = canonical(path)
        entry = store_of(path).stat(path)
        if entry.size is None:
            raise MediaprintError("is a folder")
    except (OSError, ValueError, MediaprintError) as error:
        path = path.partition("?")[0] if "://" in path else path  # a signed URL's query is a credential
        return {"root": manifest, "path": path, "status": UNAVAILABLE, "error": read_failure(error)} | described
    return file_row(manifest, entry) | described
