import sys
from typing import Annotated

import typer

PROPERTIES_HELP = "Print instead a --properties-file that gives a local spark-submit this command's JVM settings."


def jars(
    s3: Annotated[bool, typer.Option("--s3", help="Include the jars for a lake on S3.")] = False,
    properties: Annotated[bool, typer.Option("--properties", help=PROPERTIES_HELP)] = False,
) -> None:
    """Print Delta's jars, comma-separated, for spark-submit's --jars. Fetches them from Maven if need be."""
    from mediaprint.engine.spark.java import extra_jars
    from mediaprint.engine.spark.launch import local_jvm_settings

    found = extra_jars(s3)
    if not properties:
        print(",".join(map(str, found)))
        return
    settings = local_jvm_settings(found)
    settings |= {"spark.master": "local[*]", "spark.pyspark.python": sys.executable, "spark.log.level": "WARN"}
    for name, value in settings.items():
        print(name, value)
