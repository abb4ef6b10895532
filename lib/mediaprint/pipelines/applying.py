"""Python's `apply`, which like the command acts either on the sources or on a copy."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING

from mediaprint.errors import MediaprintError
from mediaprint.pipelines.apply import operation
from mediaprint.pipelines.apply.operation import Applied, Location

if TYPE_CHECKING:
    from pyspark.sql import DataFrame


def apply(
    plan: Location | DataFrame,
    *,
    quarantine: Location | None = None,
    link: bool = False,
    copy_to: Location | None = None,
    lake: Location | None = None,
    dry_run: bool = False,
    collection: str | Sequence[str] = (),
    media_column: str | None = None,
) -> Applied | DataFrame:
    """Move the dropped files to `quarantine`, or `link` the identical ones to their keepers, or both. Asks nothing.

    With `lake`, verdicts that are newer than the plan count, and the lake follows. A `dry_run` reads no content, so it
    cannot see every reason to skip a file. `copy_to` writes the kept files instead, and gives a one-row summary.
    """
    if (quarantine or link or dry_run) if copy_to else collection:
        raise MediaprintError("`copy_to` takes `collection`, and goes without `quarantine`, `link` and `dry_run`.")
    if not copy_to:
        return operation.apply(plan, quarantine=quarantine, link=link, lake=lake, dry_run=dry_run)
    from mediaprint.engine.session import start_session
    from mediaprint.pipelines.copying.operation import copy_kept

    spark = start_session() if isinstance(plan, str | os.PathLike) else plan.sparkSession
    return copy_kept(spark, plan, copy_to, collection=collection, media_column=media_column, lake=lake)
