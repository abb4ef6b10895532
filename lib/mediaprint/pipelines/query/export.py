"""Writing a result as one file or as a partitioned table."""

from collections.abc import Sequence

from pyspark.sql import DataFrame
from pyspark.sql import functions as F
from pyspark.sql.pandas.types import to_arrow_schema

from mediaprint.engine.ddl import quoted_name
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Location
from mediaprint.pipelines.query.files import write_rows
from mediaprint.sources.destinations import EXPORT_MARKER, check_destination, file_format
from mediaprint.storage.store import canonical, store_of, write_bytes


def export(result: DataFrame, output: Location, format: str | None = None, partition_by: Sequence[str] = ()) -> None:
    """One CSV, JSON Lines or Parquet file, by extension; or with `format`, a folder that executors write."""
    check_destination(str(output), format)
    if len(set(result.columns)) < len(result.columns):
        raise MediaprintError(f"Two columns have one name ({', '.join(result.columns)}): rename one with AS.")
    path, engine = canonical(output), engine_of(result.sparkSession)
    if format:
        # As in the lake's tables, no collation may reach the schema.
        texts = [name for name, kind in result.dtypes if kind == "string"]
        result = result.withColumns({name: F.expr(f"CAST({quoted_name(name)} AS STRING)") for name in texts})
        writer = result.write.format(format).mode("overwrite").option("overwriteSchema", True)
        writer.partitionBy(*partition_by).save(engine.table_uri(path))
        write_bytes(f"{path}/{EXPORT_MARKER}.{format}", b"")
        return
    with store_of(path).create(path) as file:
        schema = to_arrow_schema(result.schema, timezone="UTC")
        write_rows(file, file_format(str(output)), schema, engine.stream(result))
