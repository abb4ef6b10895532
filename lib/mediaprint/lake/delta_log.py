"""What can be done with a Delta table's log without Spark, which takes a second or more to replay one."""

import json
import re
import time
import uuid
from contextlib import suppress
from urllib.parse import unquote

from mediaprint.sources.roots import DELTA_LOG
from mediaprint.storage.store import store_of, write_bytes

# The oldest protocol that has all we need, which delta-rs and DuckDB read. Spark's own default may be newer.
PROTOCOL = {"minReaderVersion": 1, "minWriterVersion": 2}
COMMIT_FILE = re.compile(r"(\d{20})\.json")


def latest_version(table: str) -> int | None:
    """None if there is no table yet."""
    with suppress(FileNotFoundError):
        names = (entry.name for entry in store_of(table).children(f"{table}/{DELTA_LOG}"))
        return max((int(found[1]) for name in names if (found := COMMIT_FILE.fullmatch(name))), default=None)
    return None


def live_files(table: str, version: int) -> list[str] | None:
    """A version's Parquet files, where they alone make up the table and its checksum file lists them (up to 50)."""
    with suppress(FileNotFoundError):
        checksum = json.loads(store_of(table).read(f"{table}/{DELTA_LOG}/{version:020}.crc"))
        if checksum["protocol"] == PROTOCOL and "allFiles" in checksum:
            names = [file["path"] for file in checksum["allFiles"]]
            if not any(":" in name for name in names):  # a clone's files lie elsewhere
                return [f"{table}/{unquote(name)}" for name in names]
    if version == 0:  # `create_empty` writes no checksum file
        actions = store_of(table).read(f"{table}/{DELTA_LOG}/{0:020}.json").splitlines()
        if not any("add" in json.loads(action) for action in actions):
            return []
    return None


def create_empty(table: str, schema_json: str, partitions: list[str]) -> None:
    metadata = {
        "id": str(uuid.uuid4()),
        "format": {"provider": "parquet", "options": {}},
        "schemaString": schema_json,
        "partitionColumns": partitions,
        "configuration": {},
        "createdTime": int(time.time() * 1000),
    }
    lines = "\n".join(map(json.dumps, ({"protocol": PROTOCOL}, {"metaData": metadata})))
    write_bytes(f"{table}/{DELTA_LOG}/{0:020}.json", lines.encode())
