"""The lake's SQL names in a session, and read-only queries over them."""

import re
from collections.abc import Iterable

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession

from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Lake, Location, quoted_name
from mediaprint.lake.views import FUNCTIONS, VIEWS, view_query

JOIN_FUNCTION = "hamming_join"


def register(spark: SparkSession, lake: Location, *, database: str | None = None) -> None:
    """Give the session the lake's views and functions. With `database`, they go into its catalog, for everyone."""
    _register(Lake(spark, lake), [*VIEWS, *FUNCTIONS, JOIN_FUNCTION], database)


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
        return spark.sql(query)
    explain = re.match(r"(?i)explain\s+((extended|formatted|cost|codegen)\s+)?", query)
    try:
        # Spark's grammar allows only a query here, and nothing runs.
        spark.sql(f"DESCRIBE QUERY {query[explain.end() if explain else 0 :]}")
    except AnalysisException as error:
        message = error.getMessage() or str(error)
        if type(error).__name__ == "ParseException":
            message = f"`sql` is read-only and takes one query. {message}"
        if error.getCondition() == "TABLE_OR_VIEW_NOT_FOUND":
            name = (error.getMessageParameters() or {}).get("relationName")
            message = f"There is no table {name}. The lake has {', '.join(sorted(VIEWS))}."
        raise MediaprintError(message.partition("\nJVM stacktrace")[0].partition(";\n")[0]) from None
    return spark.sql(query)


def _register(lake: Lake, names: Iterable[str], database: str | None) -> None:
    scope, prefix = "TEMPORARY", ""
    if database:
        scope, prefix = "", "".join(f"{quoted_name(part)}." for part in database.split("."))
        lake.spark.sql(f"CREATE DATABASE IF NOT EXISTS {prefix[:-1]}")
    for name in names:
        if name in VIEWS:
            lake.spark.sql(f"CREATE OR REPLACE {scope} VIEW {prefix}{name} AS {view_query(lake, name)}")
        elif name in FUNCTIONS:
            lake.spark.sql(f"CREATE OR REPLACE {scope} FUNCTION {prefix}{name}{FUNCTIONS[name]}")
        elif name == JOIN_FUNCTION:
            from mediaprint.pipelines.join.table_function import register_join

            register_join(lake.spark)
