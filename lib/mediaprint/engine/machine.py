"""How much of this machine a run may use."""

import os


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def engine_memory_bytes() -> int:
    """A sixth of the memory: pixels and the join's kernel live in Python, outside the engine."""
    return max(2 << 30, os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") // 6)
