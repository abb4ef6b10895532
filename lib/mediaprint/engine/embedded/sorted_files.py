"""Appending to a Delta table in sorted files of short pages, of which a look-up by key reads few."""

import pickle
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from operator import and_

import pyarrow as pa
import pyarrow.compute as pc
from deltalake.transaction import AddAction
from more_itertools import constrained_batches
from pyspark.sql import DataFrame

from mediaprint.engine.rows import struct_of
from mediaprint.storage.delta import open_table, write_data_file

FILE_BYTES, ROW_GROUP_BYTES = 96 << 20, 32 << 20
PAGE_ROWS = 64


def append_sorted(rows: DataFrame, table: str, partitions: Sequence[str], key: str) -> None:
    opened = open_table(table)
    assert opened
    schema = pa.schema(opened.schema().to_arrow())

    def write(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        for some in constrained_batches(batches, FILE_BYTES, get_len=lambda batch: batch.nbytes, strict=False):
            held = pa.Table.from_batches(some).select(schema.names).cast(schema)
            for action in _files(held, table, partitions, key) if len(held) else ():
                yield pa.record_batch({"action": [pickle.dumps(action)]})

    if added := [
        pickle.loads(row.action) for row in rows.coalesce(1).mapInArrow(write, struct_of("action BINARY")).collect()
    ]:
        opened.create_write_transaction(added, "append", opened.schema(), list(partitions) or None)


def _files(rows: pa.Table, table: str, partitions: Sequence[str], key: str) -> Iterator[AddAction]:
    parts = rows.group_by(list(partitions)).aggregate([]).to_pylist() if partitions else [{}]
    for values in parts:
        chosen = [pc.field(name) == value for name, value in values.items()]
        part = (rows.filter(reduce(and_, chosen)) if len(parts) > 1 else rows).drop_columns(list(values)).sort_by(key)
        yield write_data_file(
            table,
            part,
            values,
            row_group_size=max(1, len(part) * ROW_GROUP_BYTES // part.nbytes),
            data_page_size=2048,  # checked once a write batch, so a page of keys ends about there
            write_batch_size=PAGE_ROWS,
            use_dictionary=False,
            write_statistics=[key],
            write_page_index=True,
        )
