"""What training learns of some files, or of some rows of a table."""

from __future__ import annotations

from dataclasses import dataclass, field

from mediaprint.projection.summary import Summary


@dataclass
class TrainingSet:
    contents: Summary = field(default_factory=Summary)
    changes: Summary = field(default_factory=lambda: Summary(sampled=False))  # what edits do to a vector
    files: int = 0
    skipped: int = 0
    first_skipped: str | None = None  # by name, with the cause
    fault: str | None = None  # travels as data, since Spark would wrap an exception in a long trace

    def absorb(self, other: TrainingSet) -> None:
        self.files += other.files
        self.skipped += other.skipped
        self.first_skipped = min(filter(None, (self.first_skipped, other.first_skipped)), default=None)
        self.fault = self.fault or other.fault
        if not self.fault:
            self.contents.absorb(other.contents)
            self.changes.absorb(other.changes)
