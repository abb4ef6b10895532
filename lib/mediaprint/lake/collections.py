"""Checking the collections that a user names."""

from collections.abc import Iterable

from mediaprint.errors import MediaprintError
from mediaprint.lake.lake import Lake
from mediaprint.lake.tables.index import QUERY_COLLECTION


def require_collections(lake: Lake, names: Iterable[str | None]) -> None:
    """A misspelt name would otherwise protect nothing, or match nothing, in silence."""
    if wanted := set(filter(None, names)):
        known = {row.collection for row in lake.read("files").select("collection").distinct().collect()}
        if unknown := sorted(wanted - known):
            has = ", ".join(sorted(known - {QUERY_COLLECTION})) or "none"
            raise MediaprintError(f"The lake has no collection {unknown[0]!r}; it has: {has}.")
