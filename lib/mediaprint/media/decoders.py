"""Which reader judged a file. A failure stands only as long as the reader is the same."""

from functools import cache
from importlib.metadata import version

# Raise it when a file that failed, or a shard that was listed, could now give another result.
READER_VERSION = 2
DECODER_PACKAGES = ("pillow", "pillow-heif", "av", "imagecodecs", "rawpy")


@cache
def reader_stamp() -> str:
    return " ".join([str(READER_VERSION), *(f"{name}={version(name)}" for name in DECODER_PACKAGES)])
