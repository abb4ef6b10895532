"""The settings of a JVM that is both driver and executor, which must be known before it starts."""

import os
from pathlib import Path
from typing import Literal

Size = Literal["small", "medium", "large"]
# From the default sizes, Spark's start alone would set off several full collections.
MEMORY = ["-XX:+UseParallelGC", "-Xms1500m", "-XX:MetaspaceSize=256m", "-XX:+UseTransparentHugePages"]
# With its defaults, the optimising compiler takes as much of a few cores as the work does.
SPARING_COMPILER = [
    "-XX:Tier4InvocationThreshold=100000",
    "-XX:Tier4MinInvocationThreshold=20000",
    "-XX:Tier4CompileThreshold=200000",
    "-XX:Tier4BackEdgeThreshold=200000",
    "-XX:MaxInlineLevel=6",
    "-XX:InlineSmallCode=1000",
    "-XX:FreqInlineSize=150",
]


def local_jvm_settings(jars: list[Path], size: Size, archive_option: str) -> dict[str, str]:
    compiler = SPARING_COMPILER if size == "large" else ["-XX:TieredStopAtLevel=1"]
    return {
        "spark.driver.extraClassPath": os.pathsep.join(map(str, jars)),
        "spark.driver.defaultJavaOptions": " ".join([*MEMORY, archive_option, *compiler]),
        "spark.driver.memory": f"{_heap_gigabytes()}g",
    }


def _heap_gigabytes() -> int:
    """A sixth of the memory: pixels and the join's kernel live in Python, outside the heap."""
    return max(2, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 6 >> 30)
