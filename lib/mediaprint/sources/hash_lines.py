"""The layouts of hash lists that have no header."""

import re

from mediaprint.errors import MediaprintError
from mediaprint.sources.text_tables import DELIMITERS, TextLayout, split_line

LONGEST_HASH_DIGITS = 128
_HEX = re.compile(r"(?i)(0x)?[0-9a-f]{4,}")
_LONG_HEX = re.compile(r"(?i)(0x)?[0-9a-f]{16,}")
_QUALITY = re.compile(r"[\d.,Ee+]*")


def hash_list_layout(path: str, lines: list[str]) -> TextLayout:
    """One hash per line, Meta's `hash,quality,name`, or a hash and an id in either order."""
    if not lines:
        return TextLayout(("hash",))
    for delimiter in f"{DELIMITERS} ":
        cells = split_line(lines[0].strip(), delimiter)
        long = [bool(_LONG_HEX.fullmatch(cell)) for cell in cells]
        if len(cells) == 2 and all(long):
            raise MediaprintError(f"{path} has two columns that could be the hash: add a header line, such as id,hash.")
        if _HEX.fullmatch(cells[0]) and not any(cells[1:]):
            return TextLayout(("hash",), delimiter)
        if long[0] and (delimiter == " " or not any(cells[2:])):
            return TextLayout(("hash", "id"), delimiter)
        if long[0] and _QUALITY.fullmatch(cells[1]):
            return TextLayout(("hash", "quality", "id"), delimiter)
        if long[0]:
            raise MediaprintError(
                f"{path} has several columns that could be the id: add a header line that names one id."
            )
        if long == [False, True]:
            return TextLayout(("id", "hash"), delimiter)
    raise MediaprintError(
        f"{path} starts with {lines[0].strip()[:80]!r}, which is neither a hex hash nor a header with the hash column: "
        "correct that line, or name the column with --hash-column."
    )
