"""A lake: Delta tables and model files under one folder."""

from __future__ import annotations

import os
import uuid
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

from mediaprint.engine.rows import struct_of
from mediaprint.engine.sharing import runs_locally, with_settings
from mediaprint.errors import MediaprintError
from mediaprint.lake.delta_log import PROTOCOL, create_empty, latest_version, live_files
from mediaprint.lake.folder import LakeFolder
from mediaprint.lake.schemas import PARTITIONS, TABLES
from mediaprint.sources.roots import Walk, walk_files
from mediaprint.storage.store import Entry, literal_uri, spark_uri

if TYPE_CHECKING:
    from mediaprint.lake.run import Run

Location = str | os.PathLike[str]
LARGE_TABLE_BYTES = 4 << 20
# Parquet's reader skips whole pages, so short ones let a look-up read few thumbnails beside those that it wants.
# It holds a row group in memory, and a video's row alone can have megabytes.
SHORT_PAGES = {
    "parquet.page.row.count.limit": "100",
    "parquet.page.size.row.check.min": "4",
    "parquet.block.size": str(32 << 20),
}


class Lake(LakeFolder):
    def __init__(self, spark: SparkSession, location: Location, *, create: bool = False) -> None:
        super().__init__(location, create=create)
        self.spark = spark
        self.versions_read: dict[str, int] = {}
        self.check_lease: Callable[[], None] | None = None

    def run(self, command: str, **settings: Any) -> AbstractContextManager[Run]:
        """Hold the writer lease, and record the run. Every write happens inside one."""
        from mediaprint.lake.run import start_run

        return start_run(self, command, settings)

    def uri(self, table: str) -> str:
        return spark_uri(f"{self.path}/{table}")

    def sql_name(self, table: str) -> str:
        return f"delta.{quoted_name(self.uri(table))}"

    def version(self, table: str) -> int | None:
        return latest_version(f"{self.path}/{table}")

    def data_files(self, table: str) -> Iterator[Entry]:
        """The Parquet files in the table's folder, live or not."""
        files = walk_files(Walk("", f"{self.path}/{table}", ("**", "part-*.parquet")), into_tables=True)
        return (file for file in files if isinstance(file, Entry))

    def has_rows(self, table: str) -> bool:
        """Or had, in a version that is still stored."""
        return any(self.data_files(table))

    def is_large(self, table: str) -> bool:
        """Whether sparing it a shuffle is worth another Spark job."""
        return any(size > LARGE_TABLE_BYTES for size in accumulate(file.size or 0 for file in self.data_files(table)))

    def read(self, table: str) -> DataFrame:
        """The table as it is now, whatever is written later."""
        if (version := self.version(table)) is None or (files := live_files(f"{self.path}/{table}", version)) == []:
            return self.spark.sql(empty_query(table))
        self.versions_read[table] = version
        # A cluster's Spark may refuse to read a Delta table's files by themselves.
        if files is None or not runs_locally(self.spark):
            return self.spark.read.format("delta").option("versionAsOf", version).load(self.uri(table))
        reader = self.spark.read.schema(struct_of(TABLES[table])).option("basePath", self.uri(table))
        return reader.parquet(*map(literal_uri, files))

    def view(self, name: str) -> DataFrame:
        """One of the SQL names as it is now, without registering it in the session."""
        from mediaprint.lake.views import current_view

        return current_view(self, name)

    def append(self, table: str, rows: DataFrame) -> None:
        self._write(table, rows, "append")

    def replace(self, table: str, rows: DataFrame) -> None:
        self._write(table, rows, "overwrite")

    def upsert(self, table: str, rows: DataFrame, keys: list[str]) -> None:
        actions = "WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *"
        self._merge(table, conformed(rows, table), keys, actions)

    def delete(self, table: str, keys: DataFrame) -> None:
        """Delete the rows that agree with a row of `keys` in all of its columns."""
        if self.version(table) is not None:
            self._merge(table, keys, keys.columns, "WHEN MATCHED THEN DELETE")

    def change(self, table: str, statement: str, rest: str = "") -> None:
        """Run a statement that writes. Through Connect, `DeltaTable` would need a plug-in on the server."""
        with self._writing(table):
            self.spark.sql(f"{statement} {self.sql_name(table)} {rest}").collect()

    def _merge(self, table: str, rows: DataFrame, keys: list[str], actions: str) -> None:
        source = f"mediaprint_{uuid.uuid4().hex}"
        rows.createTempView(source)
        on = " AND ".join(f"old.{key} = new.{key}" for key in keys)
        try:
            self.change(table, "MERGE INTO", f"old USING {source} new ON {on} {actions}")
        finally:
            self.spark.catalog.dropTempView(source)

    def create_missing_tables(self) -> None:
        """Give each unwritten table its first log entry, so that views over it work. Spark would take a second each."""
        self._require_lease()
        for table, ddl in TABLES.items():
            if self.version(table) is None:
                create_empty(f"{self.path}/{table}", struct_of(ddl).json(), PARTITIONS.get(table, []))

    def _write(self, table: str, rows: DataFrame, mode: str) -> None:
        writer = conformed(rows, table).write.format("delta").mode(mode).partitionBy(PARTITIONS.get(table, []))
        if self.version(table) is None:
            writer = writer.options(**{f"delta.{key}": value for key, value in PROTOCOL.items()})
        try:
            with self._writing(table):
                writer.save(self.uri(table))
        except AnalysisException as error:
            raise explained(error) from error

    def _writing(self, table: str) -> AbstractContextManager[None]:
        self._require_lease()
        return with_settings(self.spark, SHORT_PAGES if table == "fingerprints" else {})

    def _require_lease(self) -> None:
        assert self.check_lease, "write inside `with lake.run(...)`"
        self.check_lease()


def conformed(rows: DataFrame, table: str) -> DataFrame:
    """Cast in SQL: a type sent through Connect names its collation, which delta-rs cannot read."""
    fields = struct_of(TABLES[table])
    return rows.selectExpr(
        *(f"CAST(`{field.name}` AS {field.dataType.simpleString()}) AS `{field.name}`" for field in fields)
    )


def empty_query(table: str) -> str:
    columns = (f"CAST(NULL AS {field.dataType.simpleString()}) AS {field.name}" for field in struct_of(TABLES[table]))
    return f"SELECT {', '.join(columns)} WHERE false"


def quoted_name(name: str) -> str:
    return "`" + name.replace("`", "``") + "`"


def explained(error: Exception) -> Exception:
    if "DELTA_CONFIGURE_SPARK_SESSION" in str(error) or "Failed to find the data source: delta" in str(error):
        return MediaprintError("This Spark session has no Delta Lake: start it with mediaprint.start_session().")
    return error
