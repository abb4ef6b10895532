"""The counting behind `collisions`, all in Spark SQL. Nothing here sends the driver more than a bounded result."""

import math
from dataclasses import dataclass

import numpy as np
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.rows import Row
from mediaprint.engine.session import engine_of

CODEWORDS_PER_TASK = 500_000  # few enough for a task to count in memory
SAMPLE_CODEWORDS = 16_000
HOTTEST, FILES_PER_HOT_CODEWORD = 20, 10


@dataclass(frozen=True)
class Corpus:
    prints: DataFrame  # of one model
    members: DataFrame  # one row per content: media_id, path, step, and its size

    def occurrences(self, having: Column | None = None) -> DataFrame:
        contents = self.prints if having is None else self.prints.where(having)
        contents = contents.join(self.members.select("media_id", "path", "step"), "media_id")
        return plain_codewords(contents.withColumn("file", F.xxhash64("media_id")), "file", "path", "step")


def plain_codewords(prints: DataFrame, *kept: str) -> DataFrame:
    """One row per code of the whole picture. Crops of one picture are meant to be alike, so they are left out."""
    each = F.inline(F.arrays_zip("codes", "time_s", "variant")).alias("code", "time_s", "variant")
    return prints.select(*kept, each).where("variant = 0").drop("variant")


def repeated_codewords(corpus: Corpus, codewords: int, steps: int) -> DataFrame:
    """Each codeword that occurs more than once. With long codes that is few, and the rest follow from the total."""
    engine = engine_of(corpus.prints.sparkSession)
    tasks = max(engine.slots, math.ceil(codewords / CODEWORDS_PER_TASK))
    spread = engine.spread(corpus.occurrences().select("code", "file", "step"), tasks, "code")
    per_file, count = spread.groupBy("code", "file", "step").count(), F.col("count")
    until = [F.sum(F.when(F.col("step") <= step, count).otherwise(0)).alias(f"until_{step}") for step in range(steps)]
    sums = F.sum(count).alias("size"), F.count("*").alias("files"), F.sum(count * (count - 1)).alias("within")
    return per_file.groupBy("code").agg(*sums, *until).where("size > 1")


def bucket_totals(repeated: DataFrame, steps: int) -> list[Row]:
    """Sums per bucket size. N codewords have at most sqrt(2N) different sizes."""
    sums = {"buckets": F.count("*"), "within": F.sum("within"), "shared": F.count_if(F.col("files") > 1)}
    if steps:
        in_probe = F.col("until_0")
        sums["probed"] = F.count_if(in_probe > 0)
        for step in range(steps):
            links = F.col(f"until_{step}")
            sums[f"links_{step}"] = F.sum(F.when(in_probe > 0, links).otherwise(0))
            sums[f"cost_{step}"] = F.sum(in_probe * links)
    totals = repeated.groupBy("size").agg(*(column.alias(name) for name, column in sums.items()))
    return sorted(totals.toArrow().to_pylist(), key=lambda row: row["size"])


def hottest_codewords(corpus: Corpus, repeated: DataFrame) -> list[Row]:
    """The largest buckets, each with the files that put most into it and where it first occurs in them."""
    top = repeated.select("code", "size", "files").orderBy(F.desc("size"), "code").limit(HOTTEST).collect()
    if not top:
        return []
    codes = [F.lit(bytes(row.code)) for row in top]
    found = corpus.occurrences(F.arrays_overlap("codes", F.array(*codes))).where(F.col("code").isin(*codes))
    per_file = found.groupBy("code", "path").agg(F.count("*").alias("count"), F.min("time_s").alias("time_s"))
    rank = F.expr("row_number() OVER (PARTITION BY code ORDER BY count DESC, path)")
    places = per_file.withColumn("rank", rank).where(F.col("rank") <= FILES_PER_HOT_CODEWORD).collect()
    return [
        {"hash": bytes(code).hex(), "occurrences": size, "files": files}
        | {"path": place.path, "occurrences_in_file": place["count"], "time_s": place.time_s}
        for code, size, files in top
        for place in sorted(places, key=lambda place: place.rank)
        if place.code == code
    ]


def sampled_codewords(corpus: Corpus, codewords: int) -> tuple[np.ndarray, np.ndarray]:
    """Codes and their files: all of a small corpus, else those whose place hashes lowest."""
    place = F.xxhash64("file", "time_s")
    # The generous first cut spares the sort nearly every row.
    likely = corpus.occurrences().where(place <= min(2**63 - 1, -(2**63) + 2**65 * SAMPLE_CODEWORDS // codewords))
    sample = likely.orderBy(place).limit(SAMPLE_CODEWORDS).select("code", "file").toArrow()
    codes = np.frombuffer(b"".join(sample["code"].to_pylist()), np.uint8)
    return codes.reshape(len(sample), -1), sample["file"].to_numpy()
