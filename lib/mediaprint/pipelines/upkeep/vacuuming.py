"""Deleting the files of old table versions."""

import math
import time

from mediaprint.lake.delta import table_of

# These are appended to without the lease, so a file that their log does not name yet may be about to be committed.
UNLEASED_TABLES = ("verdicts",)


def vacuum(lake: str, table: str, hours: float) -> None:
    """Keep what any version of the last `hours` needs. A part of an hour counts as a whole one.

    Safe at any age for writers, since the caller holds the lease. A reader of an older version loses it.
    """
    if (opened := table_of(lake, table)) is None:
        return
    hours, kept = math.ceil(hours), None
    if hours:
        # A checkpoint forgets the removals of over a week ago, and their files would then be judged by their own age.
        times = {commit["version"]: commit.get("timestamp", 0) / 1000 for commit in opened.history()}
        earlier = [version for version, at in times.items() if at <= time.time() - 3600 * hours]
        kept = [max(earlier, default=min(times, default=opened.version()))]
    full = bool(hours) or table not in UNLEASED_TABLES
    opened.vacuum(hours, dry_run=False, enforce_retention_duration=False, full=full, keep_versions=kept)
