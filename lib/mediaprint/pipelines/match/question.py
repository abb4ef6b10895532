"""What a run of `match` asks about each query."""

import json
from dataclasses import asdict, dataclass, replace
from typing import Any

from mediaprint.models.catalog import LOCAL_MODEL
from mediaprint.pipelines.match.selection import Selection
from mediaprint.pipelines.settings import Searching
from mediaprint.sources.roots import Source

# With nothing to verify against, the radius alone decides: PDQ's 31 of 256 bits.
STRICT_DISTANCE = 31 / 256


@dataclass(frozen=True)
class Question:
    model: str
    against: list[str]
    hashes: Source | None
    partial_model: str | None
    selection: Selection
    searching: Searching

    def settings(self) -> dict[str, Any]:
        """For the record of the run."""
        own = {name: getattr(self, name) for name in ("model", "against", "hashes", "partial_model")}
        return own | asdict(self.selection) | asdict(self.searching)

    def reach(self, bits: int) -> Searching:
        is_strict = self.hashes and self.searching.radius is None
        return replace(self.searching, radius=round(STRICT_DISTANCE * bits)) if is_strict else self.searching

    def key(self, bits: int) -> str:
        """What `only_new` knows an earlier answer by. Defaults are left out, as they are in a released lake's keys."""
        key = {"model": self.model, "against": self.against, "hashes": self.hashes, "radius": self.reach(bits).radius}
        key |= {"partial_model": self.partial_model} if self.partial_model != LOCAL_MODEL else {}
        return json.dumps(key | (asdict(self.selection) if self.selection != Selection() else {}), default=str)
