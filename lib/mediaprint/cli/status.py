import json

from mediaprint.cli import options
from mediaprint.cli.option_groups import output_options, with_options
from mediaprint.cli.output import Destination, print_table
from mediaprint.cli.state import spark_for, state

SHOWN_RUNS = 5


@with_options(output_options, into="destination")
def status(lake: options.LakePath, *, destination: Destination) -> None:
    """Show what a lake holds, its models and its latest runs."""
    from mediaprint.lake.folder import LakeFolder
    from mediaprint.lake.lake import Lake
    from mediaprint.pipelines.upkeep.operations import status

    LakeFolder(lake)  # a wrong path needs no JVM to tell
    spark = spark_for(lake, destination.table)
    if destination.output:
        destination.emit(status(spark, lake))
        return
    opened = Lake(spark, lake)
    runs = opened.read("runs").orderBy("run_id", ascending=False).limit(SHOWN_RUNS)
    parts = {
        "media": status(spark, lake),
        "models": opened.view("models").select("name", "version", "features", "bits", "radius"),
        "runs": runs.select("run_id", "command", "status", "seconds"),
    }
    if state.json:
        print(json.dumps({name: [row.asDict() for row in part.collect()] for name, part in parts.items()}))
        return
    for part in parts.values():
        print_table(part, limit=1000)
        print()
