"""The look-up of local codes as the lake grows, on one core and without an engine.

python benchmarks/partial_scale.py WORK --references 1000000

WORK is a corpus from partial_corpus.py. The references beyond its own are made up: each takes the places of one of its
pictures and the codes of others, with a tenth of their bits flipped. They fill the cells as real codes do, but hold no
look-alikes. A source counts as found if `match` would get to check it before giving up on the wrong candidates.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from mediaprint.media.stills import Still
from mediaprint.media.thumbnails import make_thumbnail
from mediaprint.models.catalog import LOCAL_MODEL, builtin_model
from mediaprint.pipelines.local_codes.describing import pictures_of_file, stored_pictures
from mediaprint.pipelines.partial.judging import MISSES, MISSES_IN_A_PLACING
from mediaprint.pipelines.partial.scanning import Scan, best_candidates
from mediaprint.pipelines.settings import DEFAULT_BUDGET

MODEL, BATCH = builtin_model(LOCAL_MODEL), 10_000


def real_references(files):
    rows = (
        {"media_id": path, "kind": "image", "thumbnail": make_thumbnail(Still(Path(path).read_bytes()))}
        for path in files.path
    )
    pictures = pa.RecordBatch.from_pylist([picture for row in rows for picture in stored_pictures(MODEL, row)])
    return pictures.set_column(1, "time_s", pa.nulls(len(pictures), pa.float64()))


def made_up(real, number):
    rng = np.random.default_rng(number)
    pool = np.frombuffer(b"".join(real["codes"].to_pylist()), np.uint64).reshape(-1, 2)
    rows = real.take(rng.integers(len(real), size=BATCH))
    ends = np.cumsum([0, *map(len, rows["codes"].to_pylist())], dtype=np.int32)
    a, b, c, d, e = rng.integers(0, 2**64, (5, ends[-1] // 16, 2), np.uint64)
    codes = pool[rng.integers(len(pool), size=len(a))] ^ (a & b & c & (d | e))
    codes = pa.Array.from_buffers(pa.binary(), BATCH, [None, pa.py_buffer(ends), pa.py_buffer(codes)])
    names = pa.array([f"{number}-{row}" for row in range(BATCH)])
    return rows.set_column(0, "media_id", names).set_column(3, "codes", codes)


def is_reached(candidates, source):
    ahead = candidates[: np.argmax(candidates.reference_id == source)]
    own = candidates[candidates.reference_id == source].placing
    misses = ahead.placing.value_counts().clip(upper=MISSES_IN_A_PLACING)
    return len(own) > 0 and misses.sum() < MISSES and misses.get(own.iloc[0], 0) < MISSES_IN_A_PLACING


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--references", type=int, default=1_000_000)
    parser.add_argument("--queries", type=int, default=240)
    arguments = parser.parse_args()
    files = pd.read_csv(arguments.work / "files.csv")
    references = files[files.side == "references"]
    sources = references[references.kind == "photo"].set_index("shows").path
    queries = files[(files.side == "queries") & files.shows.isin(sources.index)].head(arguments.queries)
    rows = ((Still(Path(path).read_bytes()), {"media_id": path, "query_id": path}) for path in queries.path)
    described = pa.Table.from_pylist([picture for row in rows for picture in pictures_of_file(MODEL, *row)])
    scan = Scan(MODEL, described.set_column(1, "query_s", pa.nulls(len(described), pa.float64())), DEFAULT_BUDGET)
    real, found, size, seconds = real_references(references), [], 0, 0.0
    list(scan.candidates([real[:1]]))  # loads the kernel
    for target in (len(real), arguments.references // 10, arguments.references):
        batches = [made_up(real, start) if start else real for start in range(size, target, BATCH)]
        began = time.process_time()
        found = list(best_candidates([*found, *scan.candidates(batches)], DEFAULT_BUDGET))
        size, seconds = size + sum(map(len, batches)), seconds + time.process_time() - began
        by_query = dict(list(found[0].to_pandas().groupby("query_id")))
        reached = [
            row.path in by_query and is_reached(by_query[row.path], sources[row.shows]) for row in queries.itertuples()
        ]
        print(f"{size:>9,} references: {1000 * seconds / len(queries):5.1f} ms a query, {np.mean(reached):.3f} found")


if __name__ == "__main__":
    main()
