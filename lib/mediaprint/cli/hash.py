import json
import sys
from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.output import printable
from mediaprint.models.catalog import DEFAULT_MODEL
from mediaprint.vocabulary import Status


def hash(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Pictures, videos, folders or globs.")],
    model: options.ModelName = DEFAULT_MODEL,
    lake: options.OptionalLakePath = None,
) -> None:
    """Print fingerprints as JSON lines, without starting Spark."""
    from mediaprint.pipelines.index.hashing import hash_files

    failed = False
    for row in hash_files(files, model, lake):
        if "hash" in row:
            print(json.dumps(row))
            continue
        if row["status"] == Status.BLANK:
            print(json.dumps({"path": row["path"], "time_s": None, "hash": None, "status": "blank"}))
        failed |= row["status"] not in (Status.BLANK, Status.DAMAGED)
        print(printable(f"{row['path']}: {row['status']}: {row['error']}"), file=sys.stderr)
    raise typer.Exit(int(failed))
