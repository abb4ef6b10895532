"""A list of paths again, once the files are copied: the rows whose file is in the copy, pointing at it there."""

import csv
import io
import json
import posixpath
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import TextIO

import pyarrow as pa

from mediaprint.errors import MediaprintError
from mediaprint.pipelines.copying.parquet_files import rewrite
from mediaprint.pipelines.copying.places import Places
from mediaprint.sources.locating import manifest_path
from mediaprint.sources.records import JSON_TABLES
from mediaprint.sources.table_rows import PATH_COLUMNS
from mediaprint.sources.text_tables import find_layout, one_path_per_line, text_rows
from mediaprint.storage.store import find, store_of

# From a cell's path to the one that the copy should hold, or None to leave its row out.
Relink = Callable[[str], str | None]


def relinking(manifest: str, places: Places) -> Relink:
    """An absolute path stays absolute, and a relative one relative."""
    folder = posixpath.dirname(places.target(manifest))

    def relink(cell: str) -> str | None:
        try:
            target = places.target(manifest_path(manifest, cell))
        except (OSError, ValueError, MediaprintError):
            return None
        if not cell.strip() or not _is_file(target):
            return None
        if cell.strip().startswith(("/", "~", "file:")) or "://" in cell:
            return target
        relative = posixpath.relpath(f"/{target}", f"/{folder}")
        return cell if posixpath.normpath(cell.strip()) == relative else relative

    return relink


def if_beside(target: str) -> Relink:
    """For an image folder's metadata file, whose names stay as they are."""
    return lambda cell: cell if _is_file(f"{posixpath.dirname(target)}/{cell.removeprefix('./')}") else None


def _is_file(path: str) -> bool:
    return (entry := find(path)) is not None and entry.size is not None


def copy_manifest(manifest: str, target: str, relink: Relink, column: str | None, must_have_rows: bool) -> None:
    """With `must_have_rows`, files were copied for it, so finding none means that the wrong column was read."""
    written = 0

    def counted(cell: object) -> str | None:
        nonlocal written
        result = None if cell is None else relink(str(cell))
        written += result is not None
        return result

    def confirm() -> None:
        if must_have_rows and not written:
            raise _no_path_column(manifest)

    if manifest.lower().endswith(".parquet"):
        rewrite(manifest, target, lambda batch, _: _relinked_batch(batch, counted, column, manifest), confirm)
    else:
        with _texts(manifest, target) as (lines, output):
            is_json = manifest.lower().endswith(JSON_TABLES)
            output.writelines((_json_lines if is_json else _delimited_lines)(lines, counted, column, manifest))
            confirm()


class NoPathColumn(MediaprintError):
    pass


def _no_path_column(manifest: str) -> NoPathColumn:
    return NoPathColumn(f"{manifest} has its paths in a column of an unusual name: give it with --media-column")


def path_column(names: Iterable[str], column: str | None, manifest: str) -> str:
    for wanted in ([column.lower()] if column else [], PATH_COLUMNS):
        if found := next((name for name in names if name.lower() in wanted), None):
            return found
    raise _no_path_column(manifest)


def _relinked_batch(batch: pa.RecordBatch, relink: Relink, column: str | None, manifest: str) -> pa.RecordBatch:
    field = batch.schema.field(path_column(batch.schema.names, column, manifest))
    paths = pa.array(map(relink, batch[field.name].to_pylist()), pa.string()).cast(field.type)
    return batch.set_column(batch.schema.get_field_index(field.name), field, paths).filter(paths.is_valid())


def _json_lines(lines: TextIO, relink: Relink, column: str | None, manifest: str) -> Iterator[str]:
    name = None
    for line in filter(str.strip, lines):
        record = json.loads(line.removeprefix("\ufeff"))
        name = name or path_column(record, column, manifest)
        if (path := relink(record.get(name))) is not None:
            yield line if path == record[name] else json.dumps(record | {name: path}, ensure_ascii=False) + "\n"


def _delimited_lines(lines: TextIO, relink: Relink, column: str | None, manifest: str) -> Iterator[str]:
    """Titles, comments and every row whose path still holds keep their very bytes."""
    layout = find_layout(manifest, (column or "", *PATH_COLUMNS), one_path_per_line)
    place, done = layout.names.index(path_column(layout.names, column, manifest)), 0
    for first, cells in text_rows(manifest, layout, trim=False):
        yield from islice(lines, first - 1 - done)
        own = list(islice(lines, 1 + sum(map(_line_breaks, cells))))
        done = first - 1 + len(own)
        if (path := relink(cells[place])) == cells[place]:
            yield from own
        elif path is not None:
            row, ending = io.StringIO(), "\r\n" if own[-1].endswith("\r\n") else "\n"
            writer = csv.writer(row, delimiter=layout.delimiter, lineterminator=ending)
            writer.writerow([*cells[:place], path, *cells[place + 1 :]])
            yield row.getvalue()
    yield from lines


def _line_breaks(cell: str) -> int:
    return cell.count("\n") + cell.count("\r") - cell.count("\r\n")


@contextmanager
def _texts(manifest: str, target: str) -> Iterator[tuple[TextIO, TextIO]]:
    with store_of(manifest).open(manifest) as source, store_of(target).create(target) as file:
        output = io.TextIOWrapper(file, encoding="utf-8", newline="")
        yield io.TextIOWrapper(source, encoding="utf-8", newline=""), output
        output.flush()
        output.detach()
