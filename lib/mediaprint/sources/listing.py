"""Listing sources on the executors: one row per file, tar member or table row."""

import tarfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial, reduce
from gzip import BadGzipFile
from itertools import chain

import pyarrow as pa
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

from mediaprint.engine.rows import Row, map_rows
from mediaprint.engine.session import engine_of
from mediaprint.errors import MediaprintError
from mediaprint.lake.tables.index import LISTING
from mediaprint.sources.content import TAR_SUFFIXES
from mediaprint.sources.layout import Layout
from mediaprint.sources.listed import UNLISTED, as_member, file_row
from mediaprint.sources.parquet_cells import list_cells
from mediaprint.sources.roots import Root, Sources, Walk, plan_walks, resolve_roots, walk_files
from mediaprint.sources.tables import is_table, list_table
from mediaprint.sources.tar_shards import list_members
from mediaprint.storage.store import Entry

CONTAINER_SUFFIXES = (*TAR_SUFFIXES, ".parquet")
WALKS_PER_SLOT = 8


def list_sources(spark: SparkSession, sources: Sources, layout: Layout | None = None) -> DataFrame:
    """Every listed file once, with the LISTING columns. Lazy, so each action lists again."""
    layout = layout or Layout()
    listing = expand_containers(list_objects(spark, resolve_roots(sources), layout), layout)
    return listing.where(F.col("status").isNull()).dropDuplicates(["path"])


def list_objects(spark: SparkSession, roots: list[Root], layout: Layout) -> DataFrame:
    """The files under the roots, with shards not yet opened. A folder that failed has the status `unlisted`."""
    tables = [root for root in roots if is_table(root, layout)]
    others = [root for root in roots if root not in tables]
    slots = engine_of(spark).slots
    units: list[Walk | Root] = [
        *plan_walks(others, WALKS_PER_SLOT * slots),
        *(root for root in others if root.entry.size is not None),
    ]
    shared = engine_of(spark).share(units)

    def walk(rows: Iterator[Row]) -> Iterator[Row]:
        return chain.from_iterable(_rows_of(shared.value[row["id"]]) for row in rows)

    walked = map_rows(spark.range(0, len(units), 1, max(1, min(len(units), slots))), walk, LISTING)
    return reduce(DataFrame.unionByName, (list_table(spark, root, layout) for root in tables), walked)


def is_container() -> F.Column:
    suffixes = "|".join(suffix.replace(".", r"\.") for suffix in CONTAINER_SUFFIXES)
    return F.col("container").isNull() & F.col("status").isNull() & F.col("path").rlike(f"(?i)({suffixes})$")


def expand_containers(objects: DataFrame, layout: Layout) -> DataFrame:
    """Replace each tar shard and Parquet file by its members."""
    spread = objects.repartition(engine_of(objects.sparkSession).slots)
    return map_rows(spread, lambda rows: chain.from_iterable(map(partial(_members_of, layout), rows)), LISTING)


def _rows_of(unit: Walk | Root) -> Iterator[Row]:
    if isinstance(unit, Root):
        yield file_row(unit.name, unit.entry)
        return
    for found in walk_files(unit):
        if isinstance(found, Entry):
            yield file_row(unit.root, found)
        else:
            yield {"root": unit.root, "path": found[0], "status": UNLISTED, "error": found[1]}


def _members_of(layout: Layout, file: Row) -> Iterator[Row]:
    name = file["path"].lower()
    if file["container"] or file["status"] or not name.endswith(CONTAINER_SUFFIXES):
        yield file
        return
    members: Callable[[str, Layout], Iterator[Row]] = list_cells if name.endswith(".parquet") else list_members
    found: list[Row] = []
    verdict = {"path": file["path"], "position": 0}
    try:
        found.extend(members(file["path"], layout))
    except (tarfile.TarError, EOFError, zlib.error, BadGzipFile, pa.ArrowInvalid) as error:
        found.append(verdict | {"status": "corrupt", "error": f"the shard is damaged: {str(error).splitlines()[0]}"})
    except (OSError, MediaprintError) as error:  # part of a shard must not pass for all of it
        yield file | {"status": UNLISTED, "error": f"could not be listed: {error}"}
        return
    for member in found or [verdict | {"status": "not_media", "error": "the shard holds no media"}]:
        yield as_member(file, member, layout)
