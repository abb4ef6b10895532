"""What a plan says of one file or sample, and what copying one source file came to."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from blake3 import blake3

from mediaprint.errors import MediaprintError


class Planned(NamedTuple):
    keep: bool
    media_id: str | None = None  # None where the content was never read
    is_media: bool = True


Plan = Mapping[str, Planned]  # by path


@dataclass
class Tally:
    """Samples of one shard or table file, or one plain file."""

    samples: int = 0  # that were written
    left_out: int = 0
    unplanned: int = 0  # left out too: the plan has no row for them
    held_back: int = 0  # marked for dropping, but written, since their sample has other media that is kept


class ContentCheck:
    """A plan names rows by their place, so in a rewritten file it would drop the wrong ones."""

    def __init__(self, path: str, planned: Planned) -> None:
        self.path, self.expected, self.digest = path, planned.media_id, blake3()

    def update(self, data: bytes | memoryview) -> "ContentCheck":
        self.digest.update(data)
        return self

    def finish(self) -> None:
        if self.expected and self.digest.hexdigest(16) != self.expected:
            raise changed(self.path)


def changed(path: str) -> MediaprintError:
    return MediaprintError(f"{path} has changed since the plan was made: run `dedup` again")
