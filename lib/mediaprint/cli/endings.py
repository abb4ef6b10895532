"""How a command ends when it fails."""

import re

from mediaprint.errors import MediaprintError

OUT_OF_MEMORY = re.compile(
    r"OutOfMemoryError|Resources exhausted|Failed to allocate|Not enough memory|^MemoryError", re.MULTILINE
)
MORE_MEMORY = (
    "The engine ran out of memory. What was committed stays. Give it more, with MEDIAPRINT_MEMORY_GB or on a cluster "
    "with Spark's memory settings, and run it again."
)


def explain(error: Exception) -> str:
    """One message in place of a traceback through Python and the engine."""
    if isinstance(error, MediaprintError):
        return str(error)
    text = _text_of(error)
    if isinstance(error, MemoryError) or OUT_OF_MEMORY.search(text + _spark_log()):
        return MORE_MEMORY
    if isinstance(error, OSError):
        return text
    if ours := re.search(r"^mediaprint\.errors\.\w+: (.*)", text, re.MULTILINE):  # raised in a task
        return ours[1]
    causes = re.findall(r"^(?:Caused by: |: )?(?:\w+\.)*\w*(?:Error|Exception): (.+)", text, re.MULTILINE)
    cause = causes[-1] if causes else text.partition("JVM stacktrace")[0].strip()
    return f"{cause[:2000]}\n({type(error).__name__}; MEDIAPRINT_TRACEBACK=1 shows where.)"


def _text_of(error: Exception) -> str:
    try:
        return str(error)
    except Exception:  # Spark's errors ask the JVM for their text, and it may be gone
        return "Spark's JVM ended in the middle of the run."


def _spark_log() -> str:
    """A JVM that dies of memory says so only there."""
    from mediaprint.engine.spark.java import log_file

    return log_file().read_text(errors="replace") if log_file().exists() else ""
