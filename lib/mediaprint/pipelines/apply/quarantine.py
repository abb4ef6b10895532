"""A quarantine: the moved files under their old paths, and a journal entry for each that is written before it moves.

An entry says only where a file may be. Which of the two places holds it is always asked of the store.
"""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from mediaprint.errors import MediaprintError
from mediaprint.lake.lease import writer_lease
from mediaprint.pipelines.apply.attributes import Attributes, local
from mediaprint.pipelines.apply.moving import clear_unfinished, content_id, delete, exists, move, write_durably
from mediaprint.storage.store import LAKE_MARKER, QUARANTINE_MARKER, canonical, find, is_s3, store_of

JOURNAL = "journal"


class Held(NamedTuple):
    """A journal entry."""

    path: str
    media_id: str
    place: str  # below the quarantine, which may so be moved as a whole
    attributes: Attributes


class Quarantine:
    def __init__(self, location: str | os.PathLike[str]) -> None:
        self.path = canonical(location)
        self._marker = f"{self.path}/{QUARANTINE_MARKER}"

    def is_one(self) -> bool:
        """Raises for a folder that is something else. One that is new or empty can become a quarantine."""
        if find(self._marker):
            return True
        if (entry := find(self.path)) and (entry.size is not None or any(self._visible_names())):
            raise MediaprintError(f"{self.path} is neither empty nor a quarantine.")
        for folder in map(str, PurePosixPath(self.path).parents) if not is_s3(self.path) else ():
            if find(f"{folder}/{LAKE_MARKER}") or find(f"{folder}/{QUARANTINE_MARKER}"):
                raise MediaprintError(f"{self.path} is inside {folder}: give the quarantine a folder of its own.")
        return False

    @contextmanager
    def opened(self) -> Iterator[None]:
        """Make it if need be, and keep other runs out."""
        if not self.is_one():
            write_durably(self._marker, json.dumps({"format_version": 1}).encode())
        with self.locked():
            # The folders that kept a file private do not come along.
            for name in () if is_s3(self.path) else ("files", "s3", JOURNAL):
                local(f"{self.path}/{name}").mkdir(0o700, exist_ok=True)
            yield

    def locked(self) -> AbstractContextManager[object]:
        return writer_lease(self.path)

    def contains(self, path: str) -> bool:
        return canonical(path).startswith(f"{self.path}/")

    def has_taken(self, path: str, media_id: str) -> bool:
        """Whether an earlier run moved this file here."""
        if (held := self._entry(self._entry_path(path, media_id))) and exists(self.place_of(held)):
            clear_unfinished(path)
            return True
        return False

    def take(self, path: str, media_id: str, attributes: Attributes) -> None:
        entry = self._entry_path(path, media_id)
        held = Held(path, media_id, self._free_place(path, media_id, entry), attributes)
        write_durably(entry, json.dumps(held._asdict()).encode())
        clear_unfinished(self.place_of(held))
        try:
            move(path, self.place_of(held), media_id, attributes)
        except OSError:
            with suppress(OSError):
                if not exists(self.place_of(held)):
                    delete(entry)
            raise

    def give_back(self, held: Held) -> bool:
        """False if the file never left. The entry goes last. Raises OSError."""
        for path in (held.path, self.place_of(held)):
            clear_unfinished(path)
        if is_here := exists(self.place_of(held)):
            move(self.place_of(held), held.path, held.media_id, held.attributes)
        elif not exists(held.path):
            raise FileNotFoundError("it is no longer in the quarantine")
        delete(self._entry_path(held.path, held.media_id))
        return is_here

    def entries(self) -> Iterator[Held]:
        store = store_of(self.path)
        with suppress(FileNotFoundError):
            for folder in [one for one in store.children(f"{self.path}/{JOURNAL}") if one.size is None]:
                names = sorted(one.path for one in store.children(folder.path) if one.name.endswith(".json"))
                yield from filter(None, map(self._entry, names))

    def place_of(self, held: Held) -> str:
        return f"{self.path}/{held.place}"

    def tidy(self) -> None:
        """Remove the empty folders, and entries that a kill left half written."""
        for folder, _, names in () if is_s3(self.path) else os.walk(local(self.path), topdown=False):
            with suppress(OSError):
                for name in names if Path(folder).parent == local(self.path) / JOURNAL else ():
                    if name.endswith(".partial"):
                        Path(folder, name).unlink()
                Path(folder).rmdir()

    def _visible_names(self) -> Iterator[str]:
        names = (child.name for child in store_of(self.path).children(self.path))
        return (name for name in names if not name.startswith((".", "lost+found")))

    def _entry_path(self, path: str, media_id: str) -> str:
        key = hashlib.sha256(f"{media_id} {path}".encode()).hexdigest()[:32]
        return f"{self.path}/{JOURNAL}/{key[:2]}/{key}.json"

    def _entry(self, entry: str) -> Held | None:
        try:
            return Held(**json.loads(store_of(entry).read(entry)))
        except FileNotFoundError:
            return None
        except (ValueError, TypeError):
            raise MediaprintError(f"{entry} is damaged: move it out of the journal to go on without it.") from None

    def _free_place(self, path: str, media_id: str, entry: str) -> str:
        """The old path below `files/` or `s3/`. A later file of that path gets a mark before its suffix."""
        parts = path.removeprefix("s3://").removeprefix("file://").removeprefix("/").split("/")
        safe = (f"%{part}" if part in ("", ".", "..") else part for part in parts)  # S3 allows these in a key
        place = PurePosixPath("s3" if is_s3(path) else "files", *safe)
        taken = f"{self.path}/{place}"
        if not exists(taken) or (exists(entry) and content_id(taken) == media_id):
            return str(place)
        return str(place.with_stem(f"{place.stem[:60]}~{PurePosixPath(entry).stem[:8]}"))
