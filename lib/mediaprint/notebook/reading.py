"""`read`: the bytes behind any path of a result."""

import os

from mediaprint.errors import MediaprintError
from mediaprint.sources.content import Content, read_failure
from mediaprint.sources.locating import locate


def read(path: str | os.PathLike[str]) -> bytes:
    """The content of a file, an S3 object, `shard.tar#member.jpg` or `table.parquet#image/344`. Needs no session."""
    try:
        with Content(locate(os.fspath(path))).open() as file:
            return file.read()
    except FileNotFoundError:
        raise MediaprintError(f"{path} does not exist.") from None
    except (OSError, MediaprintError) as error:
        raise MediaprintError(f"{path} {read_failure(error) if isinstance(error, OSError) else error}") from None
