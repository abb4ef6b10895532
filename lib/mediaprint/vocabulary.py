"""The words that results use for files and for pairs of them. Tables hold their values."""

from enum import StrEnum, auto


class Status(StrEnum):
    """What reading a file showed."""

    OK = auto()
    BLANK = auto()
    DAMAGED = auto()
    CORRUPT = auto()
    EMPTY = auto()
    NOT_MEDIA = auto()
    NO_VIDEO = auto()
    UNSUPPORTED = auto()
    TOO_LARGE = auto()
    TIMEOUT = auto()
    CRASHED = auto()
    UNAVAILABLE = auto()  # the store did not deliver it, so the next run tries again
    UNLISTED = auto()  # a folder or shard whose files are unknown
    PENDING = auto()  # the model has not read it yet


class Relation(StrEnum):
    """How two files are related, from the closest to the loosest."""

    IDENTICAL = auto()
    SAME = auto()
    EDITED = auto()
    PARTIAL = auto()
    UNVERIFIED = auto()
    MARKED = auto()  # only a verdict relates them
