"""Which paths a result may be written to."""

from mediaprint.errors import MediaprintError
from mediaprint.storage.store import LAKE_MARKER, canonical, find, store_of

FILE_FORMATS = {".csv": "csv", ".jsonl": "jsonl", ".ndjson": "jsonl", ".json": "jsonl", ".parquet": "parquet"}
EXPORT_MARKER = "_mediaprint_export"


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
        if path.endswith(f"/{LAKE_MARKER}") or (entry and entry.size is None):
            raise MediaprintError(f"{destination} is a folder or part of a lake: name a file of its own.")
    elif table_format not in ("parquet", "delta"):
        raise MediaprintError(f"A table's format is parquet or delta, not {table_format!r}.")
    elif entry and not find(f"{path}/{EXPORT_MARKER}.{table_format}"):
        is_empty_folder = entry.size is None and not next(store_of(path).children(path), None)
        if not is_empty_folder:
            raise MediaprintError(
                f"{destination} holds something other than a {table_format} export: name a new folder."
            )
