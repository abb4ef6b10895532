"""Connected components, on the executors."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

EDGES_PER_TASK = 3_000_000


def components(
    edges: DataFrame, count: int, materialise: Callable[[DataFrame], DataFrame], task_edges: int = EDGES_PER_TASK
) -> DataFrame:
    """For `count` edges of two id columns: each `media_id` in them, with the least id that it connects to."""
    edges = edges.toDF("a", "b")
    if count <= task_edges:
        return edges.repartition(1).mapInArrow(_solve, "media_id STRING, component STRING")
    # Merge every node into its least neighbour. Ids are hashes, so a steady share of the nodes goes in each round.
    both_ways = edges.union(edges.select("b", "a"))
    merged = materialise(both_ways.groupBy(F.col("a").alias("media_id")).agg(F.min(F.least("a", "b")).alias("into")))
    for end in ("a", "b"):
        edges = edges.join(merged.toDF(end, "into"), end).drop(end).withColumnRenamed("into", end)
    smaller = materialise(
        edges.where("a != b").select(F.least("a", "b"), F.greatest("a", "b")).toDF("a", "b").distinct()
    )
    rest = components(smaller, smaller.count(), materialise, task_edges).toDF("into", "component")
    return merged.join(rest, "into", "left").select("media_id", F.coalesce("component", "into").alias("component"))


def _solve(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    if not (batches := list(batches)):
        return
    table = pa.Table.from_batches(batches)
    nodes = pa.chunked_array([*table["a"].chunks, *table["b"].chunks]).unique().sort()
    ends = tuple(pc.index_in(table[end], nodes).to_numpy() for end in ("a", "b"))
    _, labels = connected_components(coo_array((np.ones(len(table), bool), ends), (len(nodes),) * 2), directed=False)
    _, least = np.unique(labels, return_index=True)
    yield from pa.table({"media_id": nodes, "component": nodes.take(least[labels])}).to_batches(100_000)
