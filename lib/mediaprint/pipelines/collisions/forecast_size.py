"""The corpus that a forecast is for."""

import math
from dataclasses import astuple, dataclass

from mediaprint.errors import MediaprintError


@dataclass(frozen=True)
class ForecastSize:
    hours: float | None = None
    images: float | None = None
    times: float | None = None

    def __post_init__(self) -> None:
        given = [size for size in astuple(self) if size is not None]
        if len(given) > 1 or not all(0 < size < math.inf for size in given):
            raise MediaprintError("A forecast is for one size over 0: in hours, in images, or in times the corpus.")

    def scale(self, files: int, hours: float, images: int) -> float | None:
        """How many times this corpus the named size is."""
        wanted, have = (self.hours, hours) if self.hours else (self.images, images) if self.images else (self.times, 1)
        if not wanted:
            return None
        if not have or files < 2:
            unit = "" if have else f", and some of them from {'video' if self.hours else 'images'}"
            raise MediaprintError(f"That forecast needs codewords of at least two files{unit}.")
        return wanted / have
