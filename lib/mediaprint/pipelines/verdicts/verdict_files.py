"""Verdicts as people write them: in a file, with times as on a player."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mediaprint.errors import MediaprintError
from mediaprint.sources.result_files import Columns, read_records
from mediaprint.storage.store import canonical, find

CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d+)?|\.\d+)\s*s?")
CONTENT_ID = re.compile(r"[0-9a-f]{32}")


class Written(NamedTuple):
    verdict: str | None
    path: str | None
    other_path: str | None
    from_s: str | None
    to_s: str | None
    media_id: str | None
    other_media_id: str | None


COLUMNS = Columns(
    "a list of verdicts",
    required=("verdict", "path"),
    optional=Written._fields[2:],
    aliases={"from": "from_s", "to": "to_s", "a": "path", "b": "other_path", "other": "other_path"},
)


def read_verdicts(file: str) -> Iterator[Written]:
    folder = canonical(file).rpartition("/")[0]
    for record in read_records(file, COLUMNS):
        text = {name: "" if record.get(name) is None else str(record[name]) for name in Written._fields}
        paths = {name: _path(text[name], folder) for name in ("path", "other_path")}
        ids = {name: _content_id(text[name], file) for name in ("media_id", "other_media_id")}
        yield Written(**{name: value.strip() or None for name, value in text.items()} | paths | ids)


def seconds(time: float | str | None) -> float | None:
    """From 90, "90.5", "90,5" or "1:30"."""
    if not isinstance(time, str):
        return time
    if not (found := CLOCK.fullmatch(time.strip())):
        raise MediaprintError(f"{time!r} is not a time: write seconds, as in 90.5, or 1:30.5.")
    hours, minutes, rest = found.groups("0")
    return 3600 * int(hours) + 60 * int(minutes) + float(rest.replace(",", "."))


def _path(text: str, folder: str) -> str | None:
    """As in a manifest, a relative one starts at the file's folder. A last space counts if a file has it."""
    if not (path := text.lstrip()):
        return None
    if not path.startswith(("/", "~", "file:")) and "://" not in path:
        path = f"{folder}/{path}"
    return canonical(path if path == path.rstrip() or find(canonical(path)) else path.rstrip())


def _content_id(text: str, file: str) -> str | None:
    if (found := text.strip().lower()) and not CONTENT_ID.fullmatch(found):
        raise MediaprintError(f"{file}: {text!r} is not a media_id.")
    return found or None
