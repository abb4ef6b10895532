"""Listing sources on the executors: one row per file, tar member or table row."""

from collections.abc import Iterator, Sequence
from functools import partial, reduce
from itertools import chain

from pyspark.sql import Column, DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.rows import map_rows
from mediaprint.engine.session import engine_of
from mediaprint.sources.delta_tables import TablesAround
from mediaprint.sources.frames import list_frame
from mediaprint.sources.globs import exclusion, matcher
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import Listed
from mediaprint.sources.listing_rows import CONTAINER_SUFFIXES, members_of, rows_of
from mediaprint.sources.roots import Root, Sources, resolve_roots
from mediaprint.sources.tables import list_table
from mediaprint.sources.walking import Walk, plan_walks
from mediaprint.storage.entry import LISTING

WALKS_PER_SLOT = 8


def list_sources(
    spark: SparkSession, sources: Sources, layout: Layout | None = None, exclude: Sequence[str] = ()
) -> DataFrame:
    """Every listed file once, with the LISTING columns. Lazy, so each action lists again."""
    layout = layout or Layout()
    listing = expand_containers(list_objects(spark, resolve_roots(sources), layout, exclude), layout)
    return listing.where(F.col("status").isNull()).dropDuplicates(["path"])


def list_objects(
    spark: SparkSession, roots: list[Root], layout: Layout, exclude: Sequence[str], frame_store: str | None = None
) -> DataFrame:
    """The files under the roots, with shards not yet opened. Rows of the NOT_FILES statuses speak of folders."""
    excluded, engine = tuple(map(exclusion, exclude)), engine_of(spark)
    tables, plain, around = list[DataFrame](), list[Root](), TablesAround()
    for root in roots:
        if root.frame is not None:
            tables.append(list_frame(spark, root.frame, layout, excluded, frame_store))
        elif (table := list_table(spark, root, layout, excluded, around)) is not None:
            tables.append(table)
        elif root.is_folder or not matcher(*excluded)(root.entry.path):
            plain.append(root)
    units: list[Walk | Root] = [
        *plan_walks(plain, WALKS_PER_SLOT * engine.slots, excluded),
        *(root for root in plain if not root.is_folder),
    ]
    shared = engine.share(units)

    def walk(numbers: Iterator[dict[str, int]]) -> Iterator[Listed]:
        return chain.from_iterable(rows_of(shared.value[number["id"]]) for number in numbers)

    walked = map_rows(spark.range(0, len(units), 1, max(1, min(len(units), engine.slots))), walk, LISTING)
    return reduce(DataFrame.unionByName, tables, walked)


def is_container() -> Column:
    suffixes = "|".join(suffix.replace(".", "[.]") for suffix in CONTAINER_SUFFIXES)
    return F.expr(f"container IS NULL AND status IS NULL AND path RLIKE '(?i)({suffixes})$'")


def expand_containers(objects: DataFrame, layout: Layout) -> DataFrame:
    """Replace each tar shard and Parquet file by its members."""
    spread = objects.repartition(engine_of(objects.sparkSession).slots)
    return map_rows(
        spread, lambda rows: chain.from_iterable(map(partial(members_of, layout, TablesAround()), rows)), LISTING
    )
