"""The folder that a copy goes to. A marker ties it to one plan, so that a later run can finish it and no other can."""

import json
import os
import re
from collections.abc import Iterable
from pathlib import Path

from mediaprint.errors import MediaprintError
from mediaprint.storage.local import native_path
from mediaprint.storage.store import LAKE_MARKER, find, folder_marked, is_s3, store_of, write_bytes

MARKER = ".mediaprint-copy"
UNFINISHED_FILE = re.compile(r"\..+\.\d+\.partial")


def claim(destination: str, plan_id: str, source_folders: Iterable[str]) -> None:
    """It must be new, empty, or the copy that an earlier run began of this plan."""
    if inside := next((folder for folder in source_folders if f"{destination}/".startswith(f"{folder}/")), None):
        raise MediaprintError(f"{destination} lies in the source {inside}: copy to a folder outside it.")
    marker = f"{destination}/{MARKER}"
    if lake := folder_marked(marker, LAKE_MARKER):
        raise MediaprintError(f"{destination} lies in the lake {lake}: copy to a folder outside it.")
    if find(marker):
        if json.loads(store_of(marker).read(marker))["plan"] != plan_id:
            raise MediaprintError(f"{destination} holds the copy of another plan: name a new folder.")
        _delete_unfinished_files(destination)
        return
    entry = find(destination)
    if entry and (entry.size is not None or next(store_of(destination).children(destination), None)):
        raise MediaprintError(f"{destination} is not empty: name a new folder.")
    mark(destination, plan_id, complete=False)


def mark(destination: str, plan_id: str, *, complete: bool) -> None:
    write_bytes(f"{destination}/{MARKER}", json.dumps({"plan": plan_id, "complete": complete}).encode())


def _delete_unfinished_files(destination: str) -> None:
    """What a killed run was writing. On S3 an unfinished upload is no object."""
    for folder, _, names in () if is_s3(destination) else os.walk(native_path(destination)):
        for name in filter(UNFINISHED_FILE.fullmatch, names):
            Path(folder, name).unlink()
