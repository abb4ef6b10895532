"""Files joined to what one model knows of their content."""

from dataclasses import dataclass

from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from mediaprint.lake.fingerprint_rows import INFO_COLUMNS
from mediaprint.lake.run import Run
from mediaprint.models.model import Model
from mediaprint.sources.content import LOCATION

NOT_INDEXED = "pending"


@dataclass(frozen=True)
class Size:
    """How much a set of contents brings to a join."""

    stills: int = 0
    still_codes: int = 0
    videos: int = 0
    video_codes: int = 0

    @property
    def contents(self) -> int:
        return self.stills + self.videos

    @property
    def codes(self) -> int:
        return self.still_codes + self.video_codes

    def __add__(self, other: "Size") -> "Size":
        return Size(*(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True)))


def fingerprints_of(run: Run, model: Model) -> DataFrame:
    return run.lake.read("fingerprints").where(F.col("model") == model.name).drop("model")


def with_content(files: DataFrame, prints: DataFrame) -> DataFrame:
    """Adds the content's kind, dimensions and `code_count`, and makes `status` and `error` speak of both."""
    verdict = F.struct("status", "error").alias("verdict")
    known = prints.select("media_id", verdict, *INFO_COLUMNS, F.size("variant").alias("code_count"))
    status = F.coalesce("status", "verdict.status", F.lit(NOT_INDEXED))
    joined = files.join(known.hint("merge"), "media_id", "left")
    return joined.withColumns({"status": status, "error": F.coalesce("error", "verdict.error")}).drop("verdict")


def coded_contents(files: DataFrame, *preferred: F.Column) -> DataFrame:
    """One row per content that has codes, with a place to read it again. `preferred` orders the places."""
    return (
        files.where("code_count > 0")
        .groupBy("media_id", "kind", "status", "code_count", "duration_s")
        .agg(F.min_by(F.struct(*LOCATION), F.struct(*preferred, "path")).alias("location"))
    )


def sizes_by(contents: DataFrame, flag: F.Column) -> dict[bool, Size]:
    """The sizes of the contents where `flag` is true and where it is false."""
    groups = contents.groupBy(flag.alias("flag"), "kind").agg(F.count("*"), F.sum("code_count")).collect()
    sizes = {True: Size(), False: Size()}
    for value, kind, count, codes in groups:
        sizes[value] += Size(count, codes) if kind == "image" else Size(videos=count, video_codes=codes)
    return sizes
