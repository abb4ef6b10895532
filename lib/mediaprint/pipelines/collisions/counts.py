"""The counting behind `collisions`, all in Spark SQL. Nothing here sends the driver more than a bounded result."""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypedDict

import numpy as np
from pyspark.sql import Column, DataFrame
from pyspark.sql import functions as F

from mediaprint.engine.session import engine_of

CODEWORDS_PER_TASK = 500_000  # few enough for a task to count in memory
SAMPLE_CODEWORDS = 16_000
HOTTEST, FILES_PER_HOT_CODEWORD = 20, 10


class Buckets(NamedTuple):
    """Sums over the codewords that occur `size` times."""

    size: int
    buckets: int
    within: int = 0  # ordered pairs inside one file
    shared: int = 0  # buckets that several files share
    probed: int = 0  # buckets with a codeword of the probe
    links: tuple[int, ...] = ()  # their occurrences, up to each step of the growth curve
    costs: tuple[int, ...] = ()  # the same, counted once for each occurrence in the probe


class HotPlace(TypedDict):
    hash: str
    occurrences: int
    files: int
    path: str
    occurrences_in_file: int
    time_s: float


class CodeSample(NamedTuple):
    codes: np.ndarray
    files: np.ndarray  # a hash of each code's media_id
    is_video: np.ndarray
    steps: np.ndarray

    def without(self, files: set[int]) -> "CodeSample":
        rest = ~np.isin(self.files, list(files))
        return CodeSample(*(column[rest] for column in self))


@dataclass(frozen=True)
class Corpus:
    prints: DataFrame  # of one model
    members: DataFrame  # one row per content: media_id, path, step, and its size

    def occurrences(self, having: Column | None = None) -> DataFrame:
        contents = self.prints if having is None else self.prints.where(having)
        contents = contents.join(self.members.select("media_id", "path", "step"), "media_id")
        return plain_codewords(contents.withColumn("file", F.xxhash64("media_id")), "file", "path", "step", "kind")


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


def bucket_totals(repeated: DataFrame, steps: int) -> list[Buckets]:
    """Sums per bucket size. N codewords have at most sqrt(2N) different sizes."""
    sums = [F.count("*"), F.sum("within"), F.count_if(F.col("files") > 1)]
    if steps:
        until = [F.col(f"until_{step}") for step in range(steps)]
        sums.append(F.count_if(until[0] > 0))
        sums.append(F.array(*(F.sum(F.when(until[0] > 0, links).otherwise(0)) for links in until)))
        sums.append(F.array(*(F.sum(until[0] * links) for links in until)))
    named = (column.alias(name) for name, column in zip(Buckets._fields[1:], sums, strict=False))
    return sorted(Buckets(*row) for row in repeated.groupBy("size").agg(*named).collect())


def hottest_codewords(corpus: Corpus, repeated: DataFrame) -> list[HotPlace]:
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
        HotPlace(
            hash=bytes(code).hex(),
            occurrences=size,
            files=files,
            path=place.path,
            occurrences_in_file=place["count"],
            time_s=place.time_s,
        )
        for code, size, files in top
        for place in sorted(places, key=lambda place: place.rank)
        if place.code == code
    ]


def sampled_codewords(corpus: Corpus, codewords: int) -> CodeSample:
    """Codes and their files: all of a small corpus, else those whose place hashes lowest."""
    place = F.xxhash64("file", "time_s")
    # The generous first cut spares the sort nearly every row.
    likely = corpus.occurrences().where(place <= min(2**63 - 1, -(2**63) + 2**65 * SAMPLE_CODEWORDS // codewords))
    sample = likely.orderBy(place).limit(SAMPLE_CODEWORDS).select("code", "file", "kind", "step").toArrow()
    codes = np.frombuffer(b"".join(sample["code"].to_pylist()), np.uint8)
    is_video = sample["kind"].to_numpy() == "video"
    return CodeSample(codes.reshape(len(sample), -1), sample["file"].to_numpy(), is_video, sample["step"].to_numpy())
