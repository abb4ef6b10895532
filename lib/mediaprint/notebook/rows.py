"""The first rows of a Spark or pandas frame, as plain dicts."""

from typing import Any

import pandas as pd
import pyarrow as pa
from more_itertools import map_reduce, take, unique_everseen

Record = dict[str, Any]  # a user's frame may have any columns
MOST_ROWS = 20_000


def first_rows(frame: Any, count: int) -> list[Record]:
    if isinstance(frame, pd.DataFrame):
        return [{name: _plain(value) for name, value in row.items()} for row in frame.head(count).to_dict("records")]
    table: pa.Table = frame.limit(count).toArrow()
    return table.to_pylist(maps_as_pydicts="lossy")


def first_groups(frame: Any, count: int) -> list[list[Record]]:
    """The rows of the first `count` groups, wherever in the frame they lie."""
    is_pandas = isinstance(frame, pd.DataFrame)
    grouped = frame[frame["group_id"].notna() if is_pandas else frame["group_id"].isNotNull()]
    ids = take(count, unique_everseen(row["group_id"] for row in first_rows(grouped[["group_id"]], MOST_ROWS)))
    rows = first_rows(grouped[grouped["group_id"].isin(ids)], MOST_ROWS) if ids else []
    members = map_reduce(rows, lambda row: row["group_id"])
    return [members[group] for group in ids if group in members]


def _plain(value: Any) -> Any:
    """pandas spells a missing value in several ways, and a map from Parquet as a list of pairs."""
    if isinstance(value, list) and all(isinstance(entry, tuple) and len(entry) == 2 for entry in value):
        return dict(value)
    if hasattr(value, "asDict"):
        return value.asDict()
    return None if pd.api.types.is_scalar(value) and pd.isna(value) else value
