"""The lake's SQL names in a session, and read-only queries over them."""

import re
from collections.abc import Collection
from functools import cache

from pyspark.errors import (
    AnalysisException,
    IllegalArgumentException,
    ParseException,
    PySparkException,
    UnsupportedOperationException,
)
from pyspark.sql import DataFrame, SparkSession

from mediaprint.engine.ddl import qualified_name
from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Lake, Location
from mediaprint.lake.schemas import VIEWS
from mediaprint.lake.views import filled
from mediaprint.pipelines.query.functions import FUNCTIONS

JOIN_FUNCTION = "hamming_join"


def register(spark: SparkSession, lake: Location, *, database: str | None = None) -> None:
    """Give the session the lake's views and functions. With `database`, they go into its catalog, for everyone."""
    _register(Lake(spark, lake), [*VIEWS, *(function.name for function in FUNCTIONS), JOIN_FUNCTION], database)


def sql(spark: SparkSession, query: str, lake: Location, *, once: bool = False) -> DataFrame:
    """Run one query over the lake. A statement that would write is refused before it runs.

    The names that it uses stay in the session. With `once` they no longer follow the lake, which starts quicker.
    """
    query, opened = query.strip().rstrip("; \t\r\n"), Lake(spark, lake)
    shown = re.fullmatch(r"(?i)show\s+(tables|views)|desc(?:ribe)?\s+(?:table\s+)?(\w+)", query)
    names = set(VIEWS if shown and shown[1] else re.findall(r"\w+", query.lower()))
    current = names & VIEWS.keys() if once else set()
    for name in current:
        opened.view(name).createOrReplaceTempView(name)
    _register(opened, names - current, None)
    if shown:
        return spark.sql(f"DESCRIBE TABLE {shown[2]}" if shown[2] else query)
    explain = re.match(r"(?i)explain\s+((extended|formatted|cost|codegen)\s+)?", query)
    try:
        # The grammar allows only a query in these brackets, and nothing runs.
        _ = spark.sql(f"SELECT 1 FROM (\n{query[explain.end() if explain else 0 :]}\n)").schema
        return spark.sql(query)
    except (AnalysisException, IllegalArgumentException, UnsupportedOperationException) as error:
        raise MediaprintError(_cause(error)) from None


def _cause(error: PySparkException) -> str:
    message = str(error).partition("\nJVM stacktrace")[0].partition(";\n")[0].partition("\n== SQL")[0]
    if table := re.search(r"TABLE_OR_VIEW_NOT_FOUND.*(?:view `(\S+)` cannot|not found: (\w\S*))", message):
        return f"There is no table `{table[1] or table[2]}`. The lake has {', '.join(sorted(VIEWS))}."
    is_syntax = isinstance(error, ParseException | IllegalArgumentException)
    return "`sql` is read-only and takes one query. " * is_syntax + message


def _register(lake: Lake, names: Collection[str], database: str | None) -> None:
    if database:
        lake.spark.sql(f"CREATE DATABASE IF NOT EXISTS {qualified_name(database, '')[:-1]}")
    source = cache(lake.live_source)
    for name in VIEWS.keys() & names:
        lake.engine.create_view(name, filled(VIEWS[name], source), database)
    for function in FUNCTIONS:
        if function.name in names:
            lake.engine.create_function(function, database)
    if JOIN_FUNCTION in names:
        from mediaprint.pipelines.join.table_function import register_join

        register_join(lake.engine)
