"""How a dataset names its things."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from typing import Any, TypedDict

ID_COLUMNS = ("source_id", "id", "key", "uid")


class Described(TypedDict):
    """What a dataset says of one of its files."""

    source_id: str | None
    attributes: dict[str, str | None] | None


@dataclass(frozen=True)
class Layout:
    """Columns of a table or manifest, or fields of a tar sample's JSON. By default they are found by name or type."""

    media_column: str | None = None  # the bytes, or a manifest's paths
    id_column: str | None = None
    keep_columns: tuple[str, ...] = ()

    def stamp(self, container_stamp: str) -> str:
        """A member's stamp, which changes with its container and with what is asked of it."""
        return f"{container_stamp}#{hashlib.sha256(repr(astuple(self)).encode()).hexdigest()[:8]}"

    def id_among(self, columns: Any) -> str | None:
        return self.id_column or next((name for name in ID_COLUMNS if name in columns), None)

    def described(self, record: Mapping[str, Any], id_column: str | None) -> Described:
        attributes = {name: _as_text(record.get(name)) for name in self.keep_columns}
        return {"source_id": _as_text(record.get(id_column or "")), "attributes": attributes or None}


def _as_text(value: Any) -> str | None:
    if isinstance(value, dict | list | bool):
        return json.dumps(value, default=str)
    return None if value is None else str(value)
