"""The settings that several operations, or an operation and its command, share."""

from dataclasses import dataclass, field

from mediaprint.sources.layout import Layout

TIMEOUT_S = 120
DEFAULT_BUDGET = 32
RETAINED_HOURS = 168
REPORT_SECTIONS = ("dedup", "match", "collisions", "evaluate")
DEFAULT_SAMPLE, LARGEST_SAMPLE = 24, 500


@dataclass(frozen=True)
class Reading:
    """How sources are read, wherever a command takes them."""

    layout: Layout = field(default_factory=Layout)
    thumbnails: bool | None = None  # None keeps the lake's earlier choice, which starts as True
    timeout_s: int = TIMEOUT_S
    retry_failed: bool = False
    max_failed: float = 1.0  # the run fails if a larger share of the listed files does
    batch_files: int | None = None  # by default, batches are sized by bytes
    exclude: tuple[str, ...] = ()  # globs of files and folders to leave out


@dataclass(frozen=True)
class Searching:
    """How far and how hard `match` and `dedup` look."""

    radius: int | None = None  # by default the model's
    budget: int = DEFAULT_BUDGET  # candidates verified per picture, and per minute of video
    exact: bool = False  # never partition the join, however large
