"""What a store says of one name."""

from typing import NamedTuple

# A listed file, as `sources` gives it and `lake` keeps it. `sources.listed.Listed` says what each column means.
LISTING = """
    path STRING, root STRING, source_id STRING, attributes MAP<STRING, STRING>, size BIGINT, modified TIMESTAMP,
    stamp STRING, object_id STRING, container STRING, position BIGINT, status STRING, error STRING, folders STRING"""


class Entry(NamedTuple):
    """A file, or a folder when `size` is None."""

    path: str
    size: int | None = None
    modified_ns: int = 0
    stamp: str = ""  # changes when the content does
    object_id: str = ""  # equal for links to one physical object
    link_name: str = ""  # the name under which a folder listed it, if that is a link
    error: str = ""  # why nothing more is known of it

    @property
    def name(self) -> str:
        return self.link_name or self.path.rpartition("/")[2]
