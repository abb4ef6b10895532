import json

from mediaprint.cli import options
from mediaprint.cli.option_groups import output_options, with_options
from mediaprint.cli.output import Destination, print_rows
from mediaprint.cli.state import spark_for, state
from mediaprint.storage.delta import suits_datafusion


@with_options(output_options, into="destination")
def status(lake: options.LakePath, *, destination: Destination) -> None:
    """Show what a lake holds, its models and its latest runs."""
    from mediaprint.lake.folder import LakeFolder
    from mediaprint.pipelines.upkeep.status import overview, status

    folder = LakeFolder(lake)
    if destination.output:
        destination.emit(status(spark_for(lake, destination.table), lake))
        return
    needs_engine = state.wants_apache_spark or not suits_datafusion(folder.path)
    parts = overview(folder, spark_for(lake) if needs_engine else None)
    if state.json:
        print(json.dumps(parts))
        return
    for rows in filter(None, parts.values()):
        print_rows(list(rows[0]), [list(row.values()) for row in rows], limit=1000)
        print()
