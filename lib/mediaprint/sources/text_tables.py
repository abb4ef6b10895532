"""Delimited text as people and spreadsheets save it. Every cell stays text, and every row knows its line."""

import csv
import gzip
import io
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from mediaprint.errors import MediaprintError
from mediaprint.storage.store import store_of

DELIMITERS = ",;\t|"
WHOLE_LINE = "\x1f"  # a delimiter that no line holds
TITLE_LINES = 50
_LONGEST_TITLE = 1 << 16


@dataclass(frozen=True)
class TextLayout:
    """Without a header, `#` starts a comment, and the last column takes the rest of the line."""

    names: tuple[str, ...]
    delimiter: str = WHOLE_LINE
    header_line: int = 0


Headless = Callable[[str, list[str]], TextLayout]  # the layout of a file with no header, from its path and first lines


def one_path_per_line(_path: str, _lines: list[str]) -> TextLayout:
    return TextLayout(("path",))


def find_layout(path: str, known_columns: Collection[str], headless: Headless) -> TextLayout:
    """The header is the first line that has a known column."""
    known = {name.lower() for name in known_columns if name}
    with open_text(path) as file:
        lines = [file.readline(_LONGEST_TITLE) for _ in range(TITLE_LINES)]
    for number, line in enumerate(lines, start=1):
        for delimiter in DELIMITERS:
            names = split_line(line, delimiter)
            if found := [name.lower() for name in names if name.lower() in known]:
                if len(set(found)) < len(found):
                    raise MediaprintError(f"{path}, line {number}: two columns have one name: rename one.")
                return TextLayout(tuple(names), delimiter if len(names) > 1 else WHOLE_LINE, number)
    return headless(path, [line for line in lines if line.strip(f"{DELIMITERS} \r\n") and not _is_comment(line)])


def split_line(line: str, delimiter: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]


def text_rows(path: str, layout: TextLayout, trim: bool = True) -> Iterator[tuple[int, list[str]]]:
    """The line number and cells of each row. Empty rows and repeats of the header are left out."""
    header, line = list(layout.names), layout.header_line
    with open_text(path) as file:
        lines = islice(file, line, None) if line else ("" if _is_comment(text) else text for text in file)
        padded = bool(line) or layout.delimiter == " "
        reader = csv.reader(lines, delimiter=layout.delimiter, skipinitialspace=padded, strict=True)
        try:
            for raw in reader:
                cells = raw if len(raw) == len(header) else _fitted(raw, layout)
                trimmed = list(map(str.strip, cells))
                if any(trimmed) and trimmed != header:
                    yield line + 1, trimmed if trim else cells
                line = layout.header_line + reader.line_num
        except csv.Error as error:
            raise MediaprintError(f"{path}, line {line + 1}: {error}: check its quotes.") from None


def _fitted(cells: list[str], layout: TextLayout) -> list[str]:
    count = len(layout.names)
    if not "".join(cells[count:]).strip():
        return (cells + [""] * count)[:count]
    if layout.header_line:
        raise csv.Error(f"{len(cells)} cells under a header of {count}")
    return [*cells[: count - 1], layout.delimiter.join(cells[count - 1 :])]


def _is_comment(line: str) -> bool:
    return line.lstrip().startswith(("#", "sep="))


@contextmanager
def open_text(path: str) -> Iterator[TextIO]:
    with store_of(path).open(path) as file:
        content = gzip.GzipFile(fileobj=file) if path.lower().endswith(".gz") else file
        try:
            yield io.TextIOWrapper(content, encoding="utf-8-sig", newline="")
        except UnicodeDecodeError:
            raise MediaprintError(f"{path} is not UTF-8 text: save it as CSV in UTF-8.") from None
