"""What `--drop` can be: the loosest relation to its keeper for which a file goes."""

from mediaprint.vocabulary import Relation

DROP_LEVELS = (Relation.IDENTICAL, Relation.SAME, Relation.EDITED, Relation.PARTIAL)


def looseness(relation: str) -> int:
    return DROP_LEVELS.index(Relation(relation))


def asks_only_for_pictures(drop: Relation) -> bool:
    """Then metadata and companions keep no file."""
    return looseness(drop) >= looseness(Relation.EDITED)
