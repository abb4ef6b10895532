import json
import sys
from typing import Annotated

import typer

from mediaprint.cli import options
from mediaprint.cli.output import printable
from mediaprint.models.catalog import DEFAULT_MODEL, load_model


def hash(
    files: Annotated[list[str], typer.Argument(metavar="FILE", help="Pictures, videos, folders or globs.")],
    model: options.ModelName = DEFAULT_MODEL,
    lake: options.OptionalLakePath = None,
) -> None:
    """Print fingerprints as JSON lines, without starting Spark."""
    from mediaprint.lake.folder import LakeFolder
    from mediaprint.pipelines.index.hashing import hash_files

    failed = False
    for row in hash_files(files, LakeFolder(lake).model(model) if lake else load_model(model)):
        if "hash" in row:
            print(json.dumps(row))
            continue
        if row["status"] == "blank":
            print(json.dumps({"path": row["path"], "time_s": None, "hash": None, "status": "blank"}))
        failed |= row["status"] not in ("blank", "damaged")
        print(printable(f"{row['path']}: {row['status']}: {row['error']}"), file=sys.stderr)
    raise typer.Exit(int(failed))
