from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.state import spark_for
from mediaprint.pipelines.settings import RETAINED_HOURS


def compact(
    lake: options.LakePath,
    retain_hours: Annotated[
        float, typer.Option(help="Keep older table versions this long for readers.", min=0)
    ] = RETAINED_HOURS,
) -> None:
    """Merge small files, and delete unused fingerprints and old table versions."""
    from mediaprint.pipelines.upkeep.operations import compact

    compact(spark_for(lake), lake, retain_hours=retain_hours)
