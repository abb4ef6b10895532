"""A Parquet file again with some of its rows: every column, its metadata, its compression and its row groups."""

from collections.abc import Callable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from mediaprint.pipelines.copying.delta_tables import require_live
from mediaprint.pipelines.copying.planned import ContentCheck, Plan, Tally, changed
from mediaprint.storage.store import store_of

BATCH_ROWS, BATCH_BYTES = 4096, 8 << 20
LARGEST_ROW_GROUP_BYTES = 128 << 20
CODECS = {"UNCOMPRESSED": "NONE", "LZ4_RAW": "LZ4"}

# From a batch and the number of its first row to the rows that stay.
Choice = Callable[[pa.RecordBatch, int], pa.RecordBatch]


def copy_cells(file: str, target: str, plan: Plan) -> Tally:
    """A row stays when the plan keeps it. Its cells are named `file#column/row`."""
    require_live(file, plan)
    cells: dict[int, list[tuple[str, str]]] = {}
    for path in plan.keys() - {file}:
        column, _, row = path[len(file) + 1 :].rpartition("/")
        cells.setdefault(int(row), []).append((column, path))
    tally = Tally()

    def stays(batch: pa.RecordBatch, index: int, row: int) -> bool:
        named = cells.pop(row, [])
        for column, path in named:
            if column not in batch.schema.names:
                raise changed(file)
            ContentCheck(path, plan[path]).update(_bytes_of(batch[column][index].as_py())).finish()
        kept = sum(plan[path].keep for _, path in named)
        tally.samples += bool(kept)
        tally.held_back += kept and len(named) - kept
        tally.left_out += bool(named) and not kept
        tally.unplanned += not named
        return bool(kept)

    def choose(batch: pa.RecordBatch, start: int) -> pa.RecordBatch:
        return batch.filter(pa.array([stays(batch, index, start + index) for index in range(len(batch))], pa.bool_()))

    def confirm() -> None:
        if cells:  # the plan names rows beyond the last
            raise changed(file)

    rewrite(file, target, choose, confirm)
    return tally


def rewrite(file: str, target: str, choose: Choice, confirm: Callable[[], None]) -> None:
    """`confirm` may raise after the last row, and then no file appears."""
    with store_of(file).open(file) as stream, store_of(target).create(target) as output:
        source = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False, coerce_int96_timestamp_unit="us")
        with pq.ParquetWriter(output, source.schema_arrow, **_like(source)) as writer:
            for group in _row_groups(source, choose):
                writer.write_table(group, row_group_size=len(group))
            # Pairs that a writer added beside the Arrow schema are no part of it.
            known = {b"ARROW:schema", *(source.schema_arrow.metadata or ())}
            if extra := {key: value for key, value in (source.metadata.metadata or {}).items() if key not in known}:
                writer.add_key_value_metadata(extra)
        confirm()


def _row_groups(source: pq.ParquetFile, choose: Choice) -> Iterator[pa.Table]:
    start = 0
    for group in range(source.num_row_groups):
        held, size = [], 0
        for batch in source.iter_batches(_batch_rows(source.metadata.row_group(group)), [group], use_threads=False):
            chosen, start = choose(batch, start), start + len(batch)
            if len(chosen):
                held.append(chosen)
                size += chosen.nbytes
            if size > LARGEST_ROW_GROUP_BYTES:
                yield pa.Table.from_batches(held)
                held, size = [], 0
        if held:
            yield pa.Table.from_batches(held)


def _batch_rows(group: pq.RowGroupMetaData) -> int:
    return max(1, min(BATCH_ROWS, BATCH_BYTES * group.num_rows // max(1, group.total_byte_size)))


def _like(source: pq.ParquetFile) -> dict[str, Any]:
    columns = [source.schema.column(index) for index in range(len(source.schema))]
    chunks = source.metadata.row_group(0) if source.num_row_groups else None
    codecs = {chunks.column(index).compression for index in range(len(columns))} if chunks else set()
    codec = min(codecs - {"UNCOMPRESSED"}, default="UNCOMPRESSED")
    return {
        "compression": CODECS.get(codec, codec),
        # Spark's default for timestamps. As anything else they would no longer fit their table's other files.
        "use_deprecated_int96_timestamps": any(column.physical_type == "INT96" for column in columns),
        "write_page_index": True,
    }


def _bytes_of(cell: Any) -> bytes:
    return (cell["bytes"] if isinstance(cell, dict) else cell) or b""
