"""How far one run of `match` or `dedup` looks."""

from __future__ import annotations

from dataclasses import dataclass, replace

from mediaprint.errors import MediaprintError
from mediaprint.hamming.cells import Cells
from mediaprint.models.model import Model
from mediaprint.pipelines.contents import Size
from mediaprint.pipelines.settings import Searching

# A file has several codes near any one, and a video's own frames come first.
NEAREST_CODES_PER_FILE = 4
# Chance candidates grow with the pairs of pictures, and each costs a verification. From so many pairs on, the default
# radius shrinks to this share of itself.
NARROWING = {1e10: 0.88, 1e11: 0.77, 1e13: 0.7}


@dataclass(frozen=True)
class Search:
    model: Model
    searching: Searching
    radius: int
    explaining: bool = False  # then nothing but samples is compared
    cells: Cells | None = None

    @staticmethod
    def of(model: Model, searching: Searching, explaining: bool = False) -> Search:
        radius = model.radius if searching.radius is None else searching.radius
        if not 0 <= radius < model.bits / 2:
            raise MediaprintError(f"The radius must be under half of the model's {model.bits} bits.")
        return Search(model, searching, radius, explaining)

    @property
    def nearest(self) -> int:
        """How many codes a probe may find."""
        return NEAREST_CODES_PER_FILE * self.searching.budget

    def narrowed(self, queries: Size, references: Size) -> Search:
        if self.searching.radius is not None:
            return self
        shares = [share for pairs, share in NARROWING.items() if queries.stills * references.stills >= pairs]
        return replace(self, radius=round(self.model.radius * min(shares, default=1)))
