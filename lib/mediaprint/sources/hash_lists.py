"""Tables and lists of hex hashes, checked and turned into codes."""

import logging
import os
from collections.abc import Sequence
from dataclasses import dataclass

from pyspark.sql import Column, DataFrame, Row, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.ddl import quoted_name
from mediaprint.engine.frames import checkpointed
from mediaprint.errors import MediaprintError
from mediaprint.sources.hash_lines import LONGEST_HASH_DIGITS, hash_list_layout
from mediaprint.sources.records import PLACE, read_placed_table
from mediaprint.sources.roots import resolve_roots

log = logging.getLogger(__name__)
HashSource = DataFrame | str | os.PathLike[str]
HASH_COLUMNS = ("hash", "pdq_hash", "pdq", "phash")
ID_COLUMNS = ("id", "path", "name", "file", "filename", "media_id")
_MALFORMED, _NO_ID, _TOO_LONG = -1, -2, -3


@dataclass(frozen=True)
class HashList:
    rows: DataFrame  # id, code
    bits: int  # four per hex digit; 0 if there are no rows
    count: int
    distinct: int  # codes, to within a few percent


def read_hash_list(
    spark: SparkSession, source: HashSource, id_column: str | None = None, hash_column: str | None = None
) -> HashList:
    """Checks every row, in one Spark job. Where a list gives no id, the line number is one."""
    hash_names = [hash_column] if hash_column else HASH_COLUMNS
    if isinstance(source, str | os.PathLike):
        label = os.fspath(source)
        resolve_roots(label)
        table = read_placed_table(spark, label, hash_names, hash_list_layout)
        if PLACE in table.columns:  # text is slow to parse, and a join reads its tables several times
            table = checkpointed(table)
    else:
        label, table = "The table", source
    hashes = _find_column(table, hash_names, label, "--hash-column")
    place = F.col(quoted_name(PLACE)) if PLACE in table.columns else F.lit(None).cast("string")
    ids = _ids(table, id_column, label, place).alias("id")
    rows = table.select(ids, place.alias("place"), _hex_digits(table, hashes, label).alias("hash"))
    # An odd last digit is the high half of its byte, so that bit 0 stays the first.
    code = F.unhex(F.when(F.octet_length("hash") % 2 == 1, F.concat("hash", F.lit("0"))).otherwise(F.col("hash")))
    rows = rows.withColumn("code", code).withColumn("digits", _digits_or_fault())
    census = rows.groupBy("digits").agg(F.count("*").alias("rows"), F.approx_count_distinct("code").alias("codes"))
    kinds = sorted(census.collect(), key=lambda kind: (-kind.rows, -kind.digits))
    if not kinds:
        log.warning("%s holds no hashes.", label)
        return HashList(rows.select("id", "code"), 0, 0, 0)
    if bad := next((kind for kind in kinds if kind.digits < 0), kinds[1] if len(kinds) > 1 else None):
        others = f" ({bad.rows:,} rows are like it)" if bad.rows > 1 else ""
        raise MediaprintError(f"{label}, {_describe_fault(rows, bad.digits, kinds[0].digits)}{others}.")
    return HashList(rows.select("id", "code"), 4 * kinds[0].digits, kinds[0].rows, min(kinds[0].rows, kinds[0].codes))


def _find_column(table: DataFrame, wanted: Sequence[str], label: str, option: str) -> str:
    for name in wanted:
        if found := [column for column in table.columns if column.lower() == name.lower()]:
            if len(found) > 1:
                raise MediaprintError(f"{label} has two columns named {name}: rename one.")
            return found[0]
    columns = ", ".join(column for column in table.columns if column != PLACE)
    raise MediaprintError(f"{label} has no column {wanted[0]} among {columns}: name the right one with {option}.")


def _ids(table: DataFrame, id_column: str | None, label: str, place: Column) -> Column:
    if PLACE in table.columns and len(list(filter(None, table.columns))) == 2 and not id_column:
        return place
    ids = F.col(quoted_name(_find_column(table, [id_column] if id_column else ID_COLUMNS, label, "--id-column")))
    return F.nullif(ids, F.lit("")) if PLACE in table.columns else ids


def _hex_digits(table: DataFrame, name: str, label: str) -> Column:
    column, kind = F.col(quoted_name(name)), dict(table.dtypes)[name]
    if kind == "binary":
        return F.hex(column)
    if kind == "bigint":
        return F.lpad(F.hex(column), 16, "0")
    if not kind.startswith(("string", "varchar", "char")):
        raise MediaprintError(f"{label} holds {name} as {kind}, but hashes are hex text, BINARY or BIGINT.")
    text = F.trim(column)
    return F.when(F.left(text, F.lit(2)).isin("0x", "0X"), F.substr(text, F.lit(3))).otherwise(text)


def _digits_or_fault() -> Column:
    return (
        F.when(F.coalesce(F.octet_length("code"), F.lit(0)) == 0, _MALFORMED)
        .when(F.octet_length("hash") > LONGEST_HASH_DIGITS, _TOO_LONG)
        .when(F.col("id").isNull(), _NO_ID)
        .otherwise(F.octet_length("hash"))
    )


def _describe_fault(rows: DataFrame, digits: int, usual_digits: int) -> str:
    def example(digits: int) -> Row:
        return rows.where(F.col("digits") == digits).head(1)[0]

    bad = example(digits)
    text = repr(bad.hash[:140]) if bad.hash else ""
    problem = {
        _MALFORMED: f"the hash {text} is not hexadecimal" if text else "the hash is missing",
        _NO_ID: f"the hash {text} has no id",
        _TOO_LONG: f"the hash is longer than {4 * LONGEST_HASH_DIGITS} bits",
    }.get(
        digits
    ) or f"the hash {text} has {digits} hex digits, but {_row_name(example(usual_digits))} has {usual_digits}"
    return f"{_row_name(bad)}: {problem}"


def _row_name(row: Row) -> str:
    if row.place is None:
        return "a row" if row.id is None else f"the row with id {row.id!r}"
    return f"line {row.place}" + ("" if row.id in (None, row.place) else f" (id {row.id!r})")
