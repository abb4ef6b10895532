"""How much of the user's media `evaluate` works on."""

from dataclasses import dataclass

from mediaprint.errors import MediaprintError

EDITS = ("all", "paper", "everyday", "partial")


@dataclass(frozen=True)
class Sample:
    images: int = 2000
    videos: int = 200
    edited_images: int = 100
    edited_videos: int = 20
    edits: str = "all"
    steps: int = 10  # of each of the paper's operations; fewer are spread out, and include the strongest

    def __post_init__(self) -> None:
        if self.edits not in EDITS:
            raise MediaprintError(f"The edits are {', '.join(EDITS)}, not {self.edits!r}.")
        if min(self.images, self.videos, self.edited_images, self.edited_videos) < 0:
            raise MediaprintError("A sample's size cannot be negative.")
        if not 1 <= self.steps <= 10:
            raise MediaprintError(f"An operation has from 1 to 10 steps, not {self.steps}.")

    def includes(self, family: str) -> bool:
        return self.edits in ("all", family)

    def chosen(self, steps: list[float]) -> list[float]:
        return [steps[(index + 1) * len(steps) // self.steps - 1] for index in range(self.steps)]
