"""Delta tables through delta-rs, which needs no engine."""

from __future__ import annotations

from typing import TYPE_CHECKING
from urllib.parse import quote

from mediaprint.storage.store import find, is_s3

if TYPE_CHECKING:
    from deltalake import DeltaTable


def open_table(path: str) -> DeltaTable | None:
    """None if there is no table yet. A store that fails raises."""
    from deltalake import DeltaTable
    from deltalake.exceptions import TableNotFoundError

    if not find(f"{path}/_delta_log"):
        return None
    try:
        return DeltaTable(url_of(path), storage_options=storage_options(path))
    except TableNotFoundError:  # a writer was killed before its first commit
        return None


def url_of(path: str) -> str:
    return path if path.startswith("file:") else quote(path, "/:=") if is_s3(path) else f"file://{quote(path)}"


def storage_options(path: str) -> dict[str, str] | None:
    """The credentials come from the usual AWS chain."""
    if not is_s3(path):
        return None
    from mediaprint.storage.s3 import endpoint

    return {"aws_endpoint_url": url, "allow_http": "true"} if (url := endpoint()) else {}


def suits_datafusion(path: str) -> bool:
    """The queries and writers of delta-rs panic at these characters. Its log and its vacuum work with any."""
    return not set(path) & set("[]^|")
