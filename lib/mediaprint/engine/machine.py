"""How much of this machine a run may use."""

import os
import re

from mediaprint.errors import MediaprintError


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def engine_memory_bytes() -> int:
    """By default a sixth of the memory: pixels and the join's kernel live in Python, outside the engine."""
    if given := os.environ.get("MEDIAPRINT_MEMORY_GB"):
        if not re.fullmatch(r"\d*\.?\d+", given):
            raise MediaprintError(f"MEDIAPRINT_MEMORY_GB is a number of gigabytes, such as 8, not {given!r}.")
        return int(float(given) * 2**30)
    return max(2 << 30, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 6)
