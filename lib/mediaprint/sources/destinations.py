"""Which paths a result may be written to: never over a source, and never into a lake's or a table's own files."""

import re
from collections.abc import Iterable
from contextlib import suppress

from mediaprint.errors import MediaprintError
from mediaprint.media.sniff import HEAD_BYTES, is_media
from mediaprint.sources.globs import MAGIC, as_pattern, at_or_below, matcher
from mediaprint.storage import in_use
from mediaprint.storage.delta import open_table
from mediaprint.storage.entry import Entry
from mediaprint.storage.store import (
    DELTA_LOG,
    LAKE_MARKER,
    QUARANTINE_MARKER,
    canonical,
    find,
    folder_marked,
    is_s3,
    store_of,
)

FILE_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}
EXPORT_MARKER = "_mediaprint_export"
_LAKE_OWNS = (LAKE_MARKER, "writer.lease", "models", "cells", "frames", "scratch")  # and its Delta tables
# In the first line of one of our results, among its Parquet columns, or at the top of a report.
_OF_A_RESULT = re.compile(rb"\b(?:keeper_path|query_path|run_id|left_id|recall)\b|<title>[^<]*mediaprint")


def file_format(path: str) -> str:
    if found := FILE_FORMATS.get("." + path.lower().rpartition(".")[2]):
        return found
    raise MediaprintError(f"{path} must end in .csv, .jsonl or .parquet; for a folder, add --format parquet or delta.")


def check_destination(destination: str, table_format: str | None) -> None:
    """A table replaces its whole folder, so that must be new, empty, or an earlier export in the same format."""
    path = canonical(destination)
    entry = find(path)
    if table_format is None:
        file_format(destination)
        if entry and entry.size is None:
            raise MediaprintError(f"{destination} is a folder: name a file of its own.")
    elif table_format not in ("parquet", "delta"):
        raise MediaprintError(f"A table's format is parquet or delta, not {table_format!r}.")
    elif entry and not find(f"{path}/{EXPORT_MARKER}.{table_format}"):
        is_empty_folder = entry.size is None and not next(store_of(path).children(path), None)
        if not is_empty_folder:
            raise MediaprintError(
                f"{destination} holds something other than a {table_format} export: name a new folder."
            )
    refuse_overwrite(destination)


def refuse_overwrite(destination: object, sources: Iterable[str] = (), lakes: Iterable[str] = ()) -> None:
    """The sources and lakes that this process has already named count too."""
    path = canonical(destination)
    cause = _owner_of(path)
    if not cause and (entry := find(path)):
        cause = _use_of(entry, {*_canonical(sources), *in_use.sources}, {*_canonical(lakes), *in_use.lakes})
    if cause:
        raise MediaprintError(f"{destination} {cause}: write the result somewhere else.")


def _canonical(texts: Iterable[str]) -> Iterable[str]:
    for text in texts:
        with suppress(MediaprintError, OSError, ValueError, RuntimeError):  # not every argument is a path
            yield canonical(text)


def _owner_of(path: str) -> str | None:
    if path.endswith((f"/{LAKE_MARKER}", f"/{QUARANTINE_MARKER}")):
        return "has a name that mediaprint keeps for itself"
    if lake := folder_marked(path, LAKE_MARKER):
        top = path[len(lake) + 1 :].partition("/")[0]
        is_table = find(f"{lake}/{top}/{DELTA_LOG}") and not find(f"{lake}/{top}/{EXPORT_MARKER}.delta")
        if top in _LAKE_OWNS or is_table:
            return f"is part of the lake {lake}"
    if table := folder_marked(path, DELTA_LOG):
        return f"is inside the Delta table {table}"
    quarantine = folder_marked(f"{path}/", QUARANTINE_MARKER)
    return quarantine and f"is inside the quarantine {quarantine}"


def _use_of(entry: Entry, sources: set[str], lakes: set[str]) -> str | None:
    path = entry.path
    globs = [as_pattern(source) for source in sources if MAGIC.search(source) and is_s3(source) == is_s3(path)]
    if any(f"{source}/".startswith(f"{path}/") for source in sources):
        return "is a source" if path in sources else "holds a source"
    if entry.size is None:
        return next((f"holds the lake {lake}" for lake in lakes if f"{lake}/".startswith(f"{path}/")), None)
    head = _first_words(entry)
    if head is None:
        return "holds pictures or videos"
    if _OF_A_RESULT.search(head) or not entry.size:
        return None
    if matcher(*globs)(path):
        return "is a source"
    if any(path.startswith(f"{source}/") for source in sources) or at_or_below(*globs)(path):
        return "is a file of a source, and no earlier result"
    return next((f"is a source of the lake {lake}" for lake in sorted(lakes) if _lake_lists(lake, path)), None)


def _first_words(entry: Entry) -> bytes | None:
    """A text's first line, a page's start, or a Parquet file's column names. None if the file holds media."""
    head = store_of(entry.path).read(entry.path, 0, min(entry.size or 0, 4 * HEAD_BYTES))
    if is_media(head[:HEAD_BYTES]):
        return None
    if not head.startswith(b"PAR1"):
        return head if head.startswith(b"<") else head.partition(b"\n")[0]
    from mediaprint.sources.parquet_cells import columns_unless_media

    columns = columns_unless_media(entry.path)
    return None if columns is None else " ".join(columns).encode()


def _lake_lists(lake: str, path: str) -> bool:
    import pyarrow.compute as pc

    if (files := open_table(f"{lake}/files")) is None:
        return False
    is_media_there = (pc.field("container") == path) & pc.field("media_id").is_valid()
    return bool(files.to_pyarrow_dataset().head(1, ["root"], (pc.field("root") == path) | is_media_there))
