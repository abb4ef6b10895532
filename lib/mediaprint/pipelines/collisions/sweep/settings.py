"""What a sweep is asked."""

from dataclasses import dataclass

from mediaprint.errors import MediaprintError
from mediaprint.projection.recipe import METHODS, Recipe

DEFAULT_RECALL = 0.95
USUAL_BITS = {"gradient": (32, 64, 128, 256, 512), "moments": (22, 36, 64, 128)}
LONGEST_CODE = 512  # that can be joined
FEWEST_FILES = 6


@dataclass(frozen=True)
class Sweep:
    features: str | None = None  # by default the model's
    methods: tuple[str, ...] = ()
    bits: tuple[int, ...] = ()
    recall: float = DEFAULT_RECALL
    sample: int | None = None
    name: str | None = None  # under which the recommended model is stored

    def __post_init__(self) -> None:
        if self.features not in (None, *USUAL_BITS):
            raise MediaprintError(f"A sweep trains on {' or '.join(USUAL_BITS)} features, not {self.features!r}.")
        if not 0 < self.recall <= 1:
            raise MediaprintError(f"Recall is a share above 0 and at most 1, such as 0.95, not {self.recall:g}.")
        if self.sample is not None and self.sample < FEWEST_FILES:
            raise MediaprintError(f"A sweep needs a sample of at least {FEWEST_FILES}, and does better with thousands.")
        if wrong := [bits for bits in self.bits if not 1 <= bits <= LONGEST_CODE]:
            raise MediaprintError(f"A sweep tries codes of 1 to {LONGEST_CODE} bits, not {wrong[0]}.")
        for method in self.methods:
            Recipe(method, 1)

    def recipes(self, features: str) -> tuple[tuple[str, ...], tuple[int, ...]]:
        """The methods and lengths. Features that are bits already leave only the radius to choose."""
        if features in USUAL_BITS:
            return self.methods or METHODS, self.bits or USUAL_BITS[features]
        if self.methods or self.bits:
            raise MediaprintError(f"{features} features are bits already: they take no method or length.")
        return (), ()
