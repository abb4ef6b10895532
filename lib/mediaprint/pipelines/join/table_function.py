"""The Hamming join as the SQL table function `hamming_join`.

Spark lets a table function choose how its input is partitioned, but not copy a row to several partitions. So the join
is one task, unless the query first copies each row to its blocks with `LATERAL hamming_blocks(hash, parts)`.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import numpy as np
from pyspark.sql import Row
from pyspark.sql.types import IntegerType, StructType
from pyspark.sql.udtf import AnalyzeArgument, AnalyzeResult, PartitioningColumn

from mediaprint.engine.interface import Engine, SqlFunction
from mediaprint.errors import MediaprintError
from mediaprint.sources.hash_lines import LONGEST_HASH_DIGITS

# A block is an unordered pair of parts. `half` tells its two parts apart, and is 0 where a part meets itself.
_PART = "pmod(xxhash64(hash), parts)"
_BLOCKS = f"""(hash STRING, parts INT) RETURNS TABLE (block BIGINT, half INT)
    RETURN SELECT inline(transform(sequence(0, IF(parts > 0, parts - 1, raise_error('parts must be at least 1'))),
        other -> named_struct('block', least({_PART}, other) * parts + greatest({_PART}, other),
                              'half', CAST(sign({_PART} - other) AS INT))))"""


def register_join(engine: Engine) -> None:
    """Give the session `hamming_join(TABLE(t), radius)` and `hamming_blocks(hash, parts)`."""
    engine.create_table_function("hamming_join", HammingJoin)
    # Where the join is one task whatever the blocks, one block finds the same pairs with no copying.
    engine.create_function(SqlFunction("hamming_blocks", _BLOCKS, lambda: "SELECT 0L AS block, 0 AS half"), None)


class HammingJoin:
    """Joins a table of `id, hash` with itself, or with a `side` column, its 'left' rows with its 'right' rows."""

    def __init__(self) -> None:
        self.groups: dict[tuple[str | None, int], tuple[list[Any], bytearray]] = defaultdict(lambda: ([], bytearray()))
        self.columns: dict[str, int] = {}
        self.radius = self.digits = 0

    @staticmethod
    def analyze(rows: AnalyzeArgument, radius: AnalyzeArgument) -> AnalyzeResult:
        fields = rows.dataType.fields if rows.isTable and isinstance(rows.dataType, StructType) else []
        types = {field.name.lower(): field.dataType for field in fields}
        if not {"id", "hash"} <= types.keys() or types["hash"].typeName() != "string":
            raise MediaprintError("hamming_join needs TABLE(...) with a column `id` and a column `hash` of hex text.")
        if not isinstance(radius.value, int) or radius.value < 0:
            raise MediaprintError("hamming_join needs a radius that is a constant whole number, 0 or more.")
        schema = StructType().add("left_id", types["id"]).add("right_id", types["id"]).add("distance", IntegerType())
        if {"block", "half"} <= types.keys():
            return AnalyzeResult(schema, partitionBy=[PartitioningColumn("block")])
        return AnalyzeResult(schema, withSinglePartition=True)

    def eval(self, rows: Row, radius: int) -> None:
        if not self.columns:
            self.columns, self.radius = {name.lower(): at for at, name in enumerate(rows.__fields__)}, radius
        at = self.columns
        identity, side = rows[at["id"]], rows[at["side"]] if "side" in at else None
        if "side" in at and side not in ("left", "right"):
            raise MediaprintError(f"The row with id {identity!r} has the side {side!r}, not 'left' or 'right'.")
        ids, codes = self.groups[side, rows[at["half"]] if "half" in at and "block" in at else 0]
        ids.append(identity)
        codes += self._code(identity, rows[at["hash"]] or "")

    def terminate(self) -> Iterator[tuple[Any, Any, int]]:
        for side, half in list(self.groups):
            if side == "left" and ("right", -half) in self.groups:
                yield from self._pairs((side, half), ("right", -half))
            elif side is None and half >= 0 and (None, -half) in self.groups:
                pairs = self._pairs((None, half), (None, -half))
                yield from ((min(a, b), max(a, b), distance) for a, b, distance in pairs if a != b)

    def _code(self, identity: Any, text: str) -> bytes:
        self.digits = self.digits or len(text)
        try:
            code = bytes.fromhex(text + "0" * (len(text) % 2))
        except ValueError:
            code = b""
        if identity is None or not 0 < len(text) <= min(2 * len(code), LONGEST_HASH_DIGITS):
            raise MediaprintError(
                f"The row {identity!r}, {text[:140]!r} is not an id and a hex hash of up to 512 bits."
            )
        if len(text) != self.digits:
            raise MediaprintError(
                f"The row with id {identity!r} has {len(text)} hex digits, and another {self.digits}."
            )
        return code

    def _pairs(self, left: tuple[str | None, int], right: tuple[str | None, int]) -> Iterator[tuple[Any, Any, int]]:
        from mediaprint.hamming.kernel import near_pairs

        left_ids, right_ids = self.groups[left][0], self.groups[right][0]
        width = -(-self.digits // 2)
        left_codes, right_codes = (
            np.frombuffer(self.groups[key][1], np.uint8).reshape(-1, width) for key in (left, right)
        )
        for hits in near_pairs(left_codes, None if left == right else right_codes, self.radius):
            for first, second, distance in zip(*(column.tolist() for column in hits), strict=True):
                yield left_ids[first], right_ids[second], distance
