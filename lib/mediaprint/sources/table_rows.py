"""Which columns of a table matter, and what a listing task makes of its rows."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from mediaprint.errors import MediaprintError
from mediaprint.sources.content import overlapped, read_failure
from mediaprint.sources.delta_tables import LiveFile, live_records
from mediaprint.sources.globs import at_or_below
from mediaprint.sources.layout import ID_COLUMNS, Described, Layout
from mediaprint.sources.listed import Listed, Member, as_member, file_row
from mediaprint.sources.locating import manifest_path
from mediaprint.sources.mounts import FolderMarks
from mediaprint.sources.parquet_cells import cell_path, require_columns, schema_and_cell_size
from mediaprint.storage.store import store_of
from mediaprint.vocabulary import Status

PATH_COLUMNS = ("path", "uri", "file", "filename", "file_name", "file_path", "filepath", "url")
Record = Mapping[str, Any]


class Columns(NamedTuple):
    """As the table spells them, which may differ in case from how the layout does."""

    media: str
    holds_bytes: bool  # or else paths
    id: str | None
    kept: dict[str, str]  # by the layout's names
    layout: Layout

    @property
    def describing(self) -> list[str]:
        return list(dict.fromkeys([*filter(None, [self.id]), *self.kept.values()]))

    @property
    def wanted(self) -> list[str]:
        return list(dict.fromkeys([self.media, *self.describing]))

    def described(self, record: Record) -> Described:
        return self.layout.described({**record, **{name: record[own] for name, own in self.kept.items()}}, self.id)


def columns_of(names: Sequence[str], binary: str | None, layout: Layout, table: str) -> Columns:
    """`binary` is its column of media, if it has one."""

    def spelt(name: str | None) -> str | None:
        return name if name in names else next((own for own in names if own.lower() == (name or "?").lower()), None)

    asked = (layout.media_column, layout.id_column, *layout.keep_columns)
    require_columns([*names, *(name for name in asked if name and spelt(name))], layout, table)
    media = binary or spelt(layout.media_column) or next((own for own in names if own.lower() in PATH_COLUMNS), None)
    if media is None:
        raise MediaprintError(f"{table} has no media or paths among {', '.join(names)}: name it with --media-column.")
    id_column = next(filter(None, map(spelt, [layout.id_column] if layout.id_column else ID_COLUMNS)), None)
    return Columns(media, bool(binary), id_column, {name: spelt(name) or name for name in layout.keep_columns}, layout)


def manifest_rows(
    root: str, manifest: str, columns: Columns, exclude: tuple[str, ...], records: Iterable[Record]
) -> Iterator[Listed]:
    marks, is_excluded = FolderMarks(), at_or_below(*exclude)

    def listed(record: Record) -> Listed:
        return {**_named_file(root, manifest, str(record[columns.media]), marks), **columns.described(record)}

    rows = overlapped(listed, (record for record in records if str(record[columns.media] or "").strip()))
    return (row for row in rows if not is_excluded(row["path"]))


def delta_rows(
    root: str, table: str, stored_names: dict[str, str], columns: Columns, exclude: tuple[str, ...], live: LiveFile
) -> Iterator[Listed]:
    try:
        if not columns.holds_bytes:
            records = (record for _, record in live_records(live, stored_names, columns.wanted))
            yield from manifest_rows(root, table, columns, exclude, records)
        elif not at_or_below(*exclude)(live.path):
            yield from _cells(root, live, stored_names, columns)
    except (OSError, ValueError) as error:
        yield {"root": root, "path": live.path, "status": Status.UNLISTED, "error": read_failure(error)}


def _cells(root: str, live: LiveFile, stored_names: dict[str, str], columns: Columns) -> Iterator[Listed]:
    schema, size = schema_and_cell_size(live.path)
    if (column := stored_names[columns.media]) not in schema.names:  # it was added after this file was written
        return
    file = file_row(root, store_of(live.path).stat(live.path), FolderMarks().of(live.path))
    file["stamp"] += "#delta"  # which keeps a file's live rows from passing for a listing of the whole file
    for row, record in live_records(live, stored_names, columns.describing):
        cell: Member = {"path": cell_path(live.path, column, row), "position": row, "size": size}
        yield as_member(file, {**cell, **columns.described(record)}, columns.layout)


def _named_file(root: str, manifest: str, cell: str, marks: FolderMarks) -> Listed:
    path = cell.strip()
    try:
        path = manifest_path(manifest, cell)
        entry = store_of(path).stat(path)
        if entry.size is None:
            raise MediaprintError("is a folder")
    except (OSError, ValueError, MediaprintError) as error:
        path = path.partition("?")[0] if "://" in path else path  # a signed URL's query is a credential
        return {"root": root, "path": path, "status": Status.UNAVAILABLE, "error": read_failure(error)}
    return file_row(root, entry, marks.of(path))
