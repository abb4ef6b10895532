"""The log of a copied Delta table. Its data files are rewritten like any Parquet file, under their old names."""

import json
import posixpath
import time
import uuid
from datetime import datetime
from typing import Any
from urllib.parse import quote

from mediaprint.pipelines.copying.places import Places
from mediaprint.pipelines.copying.planned import Plan, changed
from mediaprint.sources.delta_tables import snapshot, table_around
from mediaprint.storage.delta import open_table
from mediaprint.storage.store import DELTA_LOG, find, store_of

# What the schema or the data files depend on. The other features describe the old table's history and upkeep.
READER_FEATURES = ("columnMapping", "timestampNtz", "typeWidening", "variantType")
WRITER_FEATURES = ("appendOnly", "invariants", "checkConstraints", "generatedColumns", "identityColumns")
CARRIED_PROPERTIES = ("delta.columnMapping.", "delta.constraints.", "delta.appendOnly")


def commit_copy(table: str, places: Places) -> None:
    """Version 0 of the new table, with every data file that was written."""
    target, source, old = places.target(table), snapshot(table), open_table(table)
    now, commit = int(time.time() * 1000), f"{target}/{DELTA_LOG}/{0:020}.json"
    with store_of(commit).create(commit) as log:
        for action in ({"protocol": _protocol(old)}, {"metaData": _metadata(old, now)}):
            log.write(json.dumps(action).encode() + b"\n")
        for file in source.files.values():
            if entry := find(copy := places.target(file.path)):
                values = {
                    source.stored_names.get(name, name): _as_text(value) for name, value in file.partition.items()
                }
                add: dict[str, Any] = {
                    "path": quote(posixpath.relpath(f"/{copy}", f"/{target}"), "/="),
                    "partitionValues": values,
                }
                add |= {"size": entry.size, "modificationTime": now, "dataChange": True}
                log.write(json.dumps({"add": add}).encode() + b"\n")


def require_live(file: str, plan: Plan) -> None:
    """A Delta table keeps its old files, so rows that were deleted since the plan could still be read."""
    if table := table_around(file):
        live, rows = snapshot(table).files.get(file), (int(path.rpartition("/")[2]) for path in plan if path != file)
        if live is None or not live.deleted.isdisjoint(rows):
            raise changed(table)


def _protocol(table: Any) -> dict[str, Any]:
    old = table.protocol()
    if old.writer_features is None:
        return {"minReaderVersion": old.min_reader_version, "minWriterVersion": old.min_writer_version}
    names = [_feature_name(feature) for feature in old.writer_features]
    reading = [name for name in READER_FEATURES if name in names]
    writing = [name for name in (*READER_FEATURES, *WRITER_FEATURES) if name in names]
    readers = {"minReaderVersion": 3, "readerFeatures": reading} if reading else {"minReaderVersion": 1}
    return readers | {"minWriterVersion": 7, "writerFeatures": writing}


def _metadata(table: Any, now: int) -> dict[str, Any]:
    old = table.metadata()
    carried = (
        name for name in old.configuration if not name.startswith("delta.") or name.startswith(CARRIED_PROPERTIES)
    )
    return {
        "id": str(uuid.uuid4()),
        "description": old.description,
        "format": {"provider": "parquet", "options": {}},
        "schemaString": table.schema().to_json(),
        "partitionColumns": old.partition_columns,
        "configuration": {name: old.configuration[name] for name in carried},
        "createdTime": now,
    }


def _feature_name(feature: str) -> str:
    return "timestampNtz" if feature == "TimestampWithoutTimezone" else feature[:1].lower() + feature[1:]


def _as_text(value: Any) -> str | None:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%dT%H:%M:%S.%fZ}" if value.tzinfo else f"{value:%Y-%m-%d %H:%M:%S.%f}"
    return None if value is None else str(value).lower() if isinstance(value, bool) else str(value)
