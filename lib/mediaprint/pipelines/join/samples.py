"""Repeatable samples of codes and of their true pairs, of a size that does not grow with the tables."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.hamming.code_arrays import from_arrow, to_arrow
from mediaprint.pipelines.join.near_codes import near_codes
from mediaprint.pipelines.join.plan import JoinSize, scanning_plan

_MOST_PAIRS = 50_000
_HASH_RANGE = 1 << 62


class PairSample(NamedTuple):
    left: np.ndarray
    right: np.ndarray
    total: int  # about how many pairs these were drawn from


def sample_codes(codes: DataFrame, width: int, rows: int, count: int) -> np.ndarray:
    """Up to `count` codes in an arbitrary but fixed order. Spark applies the filter before any `distinct`."""
    draw = F.pmod(F.xxhash64("code"), F.lit(_HASH_RANGE))
    likely = codes.select("code").where(draw < int(_HASH_RANGE * min(1.0, 4 * count / max(1, rows))))
    return from_arrow(likely.orderBy(draw).limit(count).toArrow()["code"], width)


def sample_pairs(
    probes: np.ndarray, left: DataFrame, right: DataFrame | None, size: JoinSize, nearest: int | None
) -> PairSample:
    """An even sample of the pairs that these left codes have in the whole of the other side, found exactly."""
    few = left.sparkSession.createDataFrame(pa.table({"code": to_arrow(probes)}))
    plan = scanning_plan(replace(size, left_rows=len(probes), right_rows=size.right_rows or size.left_rows))
    pairs = near_codes(few, left if right is None else right, plan=plan, nearest=nearest)
    if right is None:
        pairs = pairs.where("distance > 0")
    draw = F.pmod(F.xxhash64("left_code", "right_code"), F.lit(_HASH_RANGE))
    table = pairs.withColumn("draw", draw).orderBy("draw").limit(_MOST_PAIRS).toArrow()
    total = len(table) if len(table) < _MOST_PAIRS else _MOST_PAIRS * _HASH_RANGE // table["draw"][-1].as_py()
    width = size.code_bytes
    return PairSample(from_arrow(table["left_code"], width), from_arrow(table["right_code"], width), total)
