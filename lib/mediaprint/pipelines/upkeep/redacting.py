"""Taking forgotten paths out of the record of runs, which holds them as they were typed."""

import json
import posixpath
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from mediaprint.errors import MediaprintError
from mediaprint.sources.globs import MAGIC, at_or_below, escaped, expand_braces
from mediaprint.storage.store import canonical

REDACTED = "(removed)"
_NAME_FILES = ("sources", "exclude", "unrelated")


@dataclass(frozen=True)
class Redactor:
    named: list[str]  # the canonical paths and globs that were given to `remove`
    emptied: Collection[str]  # the sources that it left without a file
    touched: Collection[str]  # the sources that lost any

    def redacted(self, run: dict[str, Any]) -> dict[str, Any]:
        settings = json.loads(run["settings"] or "{}")
        for key in settings.keys() & _NAME_FILES:
            settings[key] = [REDACTED if self._is_forgotten(source) else source for source in settings[key] or ()]
        places = (MAGIC.split(path)[0] for path in (*self.named, *self.touched))
        names_one = run["error"] and any(place in run["error"] for place in places)
        return run | {"settings": json.dumps(settings), "error": REDACTED if names_one else run["error"]}

    def _is_forgotten(self, source: str) -> bool:
        return any(map(self._names_forgotten, {source, *expand_braces(source)}))

    def _names_forgotten(self, source: str) -> bool:
        """The run may have started in another folder, so a relative path counts wherever it would fit."""
        tail = "/" + posixpath.normpath(source).replace("../", "").removeprefix("~/")
        if any(path.endswith(tail) for path in (*self.named, *self.emptied)):
            return True
        with suppress(MediaprintError):
            path = canonical(source)
            return path in self.emptied or at_or_below(*self.named, *map(escaped, self.named))(path)
        return False
