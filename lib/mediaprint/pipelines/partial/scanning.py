"""One task of the search for partial copies: stored local codes stream past a batch of queries. It imports no Spark."""

from __future__ import annotations

import pickle
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mediaprint.models.local_codes import unpack_places
from mediaprint.models.model import Model
from mediaprint.verify.stills.voting import Ballot, Stored, shortlist

CANDIDATE = """
    query_id STRING, query_s DOUBLE, reference_id STRING, reference_s DOUBLE, query BIGINT, votes BIGINT,
    placing BIGINT, rank BIGINT"""
_PICTURES_AT_ONCE = 2048
_SPARE_ROWS = 100_000  # candidates that may pile up before the poorer ones are dropped


@dataclass(frozen=True)
class Scan:
    model: Model
    queries: pa.Table  # `query_id`, `query_s` and `described`
    most: int  # candidates for each picture

    def candidates(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """From rows of `local_codes` to each query's best, with the CANDIDATE columns."""
        return best_candidates(self._votes(batches), self.most)

    def _votes(self, batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        ballot, queries = None, self.queries.select(["query_id", "query_s"]).combine_chunks().to_batches()[0]
        for batch in batches:
            for start in range(0, len(batch), _PICTURES_AT_ONCE):
                ballot = ballot or Ballot(self.model, list(map(pickle.loads, self.queries["described"].to_pylist())))
                stored = batch.slice(start, _PICTURES_AT_ONCE)
                found = ballot.votes(_stored(stored, self.model.code_bytes))
                asking, voted = queries.take(found.query), stored.select(["media_id", "time_s"]).take(found.reference)
                columns = *asking.columns, *voted.columns, found.query, found.votes, found.placing, found.query * 0
                names = "query_id", "query_s", "reference_id", "reference_s", "query", "votes", "placing", "rank"
                rows = pa.record_batch(list(columns), names=names)
                yield rows.filter(pc.not_equal(rows["query_id"], rows["reference_id"]))


def best_candidates(batches: Iterable[pa.RecordBatch], most: int) -> Iterator[pa.RecordBatch]:
    """The same rows however the candidates were split among batches and tasks, with each query's `rank` ascending."""
    held: list[pa.RecordBatch] = []
    spare = _SPARE_ROWS
    for batch in batches:
        held.append(batch)
        if (spare := spare - len(batch)) < 0:
            held, spare = [_shortlisted(held, most)], _SPARE_ROWS
    if any(map(len, held)):
        yield _shortlisted(held, most)


def _shortlisted(batches: list[pa.RecordBatch], most: int) -> pa.RecordBatch:
    rows = pa.concat_batches(batches).sort_by(
        [(key, "ascending") for key in ("reference_id", "reference_s", "placing")]
    )
    query, placing, votes = (rows[name].to_numpy() for name in ("query", "placing", "votes"))
    rows = rows.take(shortlist(query, placing, votes, most))
    query = rows["query"].to_numpy()
    return rows.drop_columns("rank").append_column(
        "rank", pa.array(np.arange(len(rows)) - np.searchsorted(query, query))
    )


def _stored(rows: pa.RecordBatch, code_bytes: int) -> Stored:
    codes, places = (np.frombuffer(b"".join(rows[name].to_pylist()), np.uint8) for name in ("codes", "places"))
    starts = np.cumsum(np.append(0, pc.binary_length(rows["places"]).to_numpy() // 4))
    return Stored(
        codes.reshape(-1, code_bytes), unpack_places(places.reshape(-1, 4)), starts, rows["aspect"].to_numpy()
    )
