"""What the join is measured against. Both peers take too long to run in full, so they answer a sample of the codes."""

import time
from itertools import combinations

import faiss
import numpy as np
import pyarrow as pa

FAISS_SLICE = 1_000_000  # FAISS scans a longer index more slowly per code, which would flatter us
BANDS = 16


def faiss_self_join(codes, radius, sample):
    """The seconds for all codes, scaled from the first `sample`, and the (lower row, higher row, distance) of those."""
    seconds, found = 0.0, []
    for start in range(0, len(codes), FAISS_SLICE):
        index = faiss.IndexBinaryFlat(8 * codes.shape[1])
        index.add(codes[start : start + FAISS_SLICE])
        began = time.perf_counter()
        ends, distance, rows = index.range_search(codes[:sample], radius + 1)  # its radius is exclusive
        seconds += time.perf_counter() - began
        queries = np.repeat(np.arange(sample), np.diff(ends).astype(int))
        found.append(np.column_stack([queries, rows + start, distance.astype(int)]))
    pairs = np.vstack(found)
    return seconds * len(codes) / sample, {tuple(pair) for pair in pairs[pairs[:, 0] < pairs[:, 1]].tolist()}


def banded_self_join(spark, codes, radius, samples=(100, 500)):
    """The same for multi-index hashing in Spark SQL: equi-joins on 16-bit bands, probed with a few bits flipped.

    Only the time that each further code adds is scaled, and halved for symmetry. Start-up and reading count nothing.
    """
    words = {f"w{index}": column.astype(np.int64) for index, column in enumerate(codes.view(">i8").T)}
    table = spark.createDataFrame(pa.table({"id": np.arange(len(codes)), **words})).repartition(2).localCheckpoint()
    keys = ", ".join(f"{band << 16} + (shiftright(w{band // 4}, {16 * (band % 4)}) & 65535)" for band in range(BANDS))
    bands = table.selectExpr("*", f"posexplode(array({keys})) AS (band, key)")
    flips = spark.createDataFrame(pa.Table.from_pylist(list(_flips(radius))))
    distance = " + ".join(f"bit_count(a.{word} ^ b.{word})" for word in words)
    query = f"""
        WITH a AS (SELECT id, {", ".join(words)}, key ^ flip AS key FROM {{bands}} JOIN {{flips}} USING (band)
                   WHERE id < {{sample}})
        SELECT /*+ BROADCAST(a) */ DISTINCT a.id, b.id, {distance} FROM a JOIN {{bands}} b ON a.key = b.key
        WHERE a.id < b.id AND {distance} <= {{radius}}"""
    seconds = []
    for sample in (samples[0], *samples):  # the first run warms the JVM
        began = time.perf_counter()
        rows = spark.sql(query, sample=sample, radius=radius, bands=bands, flips=flips).collect()
        seconds.append(time.perf_counter() - began)
    return (seconds[2] - seconds[1]) / (samples[1] - samples[0]) * len(codes) / 2, set(map(tuple, rows))


def _flips(radius):
    """The fewest probes that lose no pair: one that escapes them all differs in more than `radius` bits."""
    for band in range(BANDS):
        for count in range((radius - band) // BANDS + 1):
            for bits in combinations(range(16), count):
                yield {"band": band, "flip": sum(1 << bit for bit in bits)}
