"""What a run did and how long it took: its progress, its summary and its row in `runs`."""

import json
import logging
import platform
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from typing import Any

from mediaprint.errors import MediaprintError
from mediaprint.lake.delta import append_rows

log = logging.getLogger(__name__)
# Codes drift by a few bits between decoder versions.
RECORDED_PACKAGES = (
    "mediaprint",
    "pyspark",
    "pysail",
    "opencv-python-headless",
    "pillow",
    "pillow-heif",
    "av",
    "numpy",
)


class RunLog:
    def __init__(self, command: str, settings: dict[str, Any]) -> None:
        self.command, self.settings = command, settings
        self.started = datetime.now(UTC)
        self.id = f"{self.started:%Y%m%dT%H%M%S.%f}"[:-3] + f"-{uuid.uuid4().hex[:4]}"
        self.summary: dict[str, Any] = {}
        self.timings: dict[str, float] = {}

    @contextmanager
    def phase(self, name: str, activity: str, items: int | None = None) -> Iterator[None]:
        """Time a step, and name it on the progress bar. `items` is how many the decoding processes will get."""
        log.info(activity, extra={"phase": name, "items": items})
        started = time.monotonic()
        yield
        self.timings[name] = round(self.timings.get(name, 0) + time.monotonic() - started, 3)

    def record(self, lake: str, error: BaseException | None, versions_read: Mapping[str, int]) -> None:
        seconds = round((datetime.now(UTC) - self.started).total_seconds(), 3)
        row = {
            "run_id": self.id,
            "command": self.command,
            "status": "failed" if error else "ok",
            # Only our own messages are known to hold no secret.
            "error": error and (str(error) if isinstance(error, MediaprintError) else type(error).__name__),
            "started": self.started,
            "seconds": seconds,
            "settings": json.dumps(self.settings, default=str),
            "summary": json.dumps(self.summary, default=str),
            "timings": self.timings,
            "versions": _versions(),
            "tables_read": versions_read,
        }
        append_rows(lake, "runs", [row])
        summary = {"run_id": self.id, "command": self.command, **self.summary, "seconds": seconds}
        if self.summary or not error:
            log.info("%s", summary, extra={"summary": summary})


@cache
def _versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in RECORDED_PACKAGES}
