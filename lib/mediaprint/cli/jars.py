from typing import Annotated

import typer


def jars(s3: Annotated[bool, typer.Option("--s3", help="Include the jars for a lake on S3.")] = False) -> None:
    """Print Delta's jars, comma-separated, for spark-submit's --jars. Fetches them from Maven if need be."""
    from mediaprint.engine.java import extra_jars

    print(",".join(map(str, extra_jars(s3))))
