"""Serving the review page on this machine alone."""

import logging
import os
import threading
from types import TracebackType
from typing import Any, Self

from waitress import create_server, wasyncore

from mediaprint.errors import MediaprintError
from mediaprint.lake.folder import LakeFolder
from mediaprint.review.app import build_app
from mediaprint.review.guard import LOOPBACK_NAMES, Guard


class ReviewServer:
    """Open `url` in a browser. It serves until `close`, or the end of a `with` block."""

    def __init__(self, lake: str, port: int) -> None:
        self._guard, self._sockets = Guard(build_app(lake)), dict[int, Any]()
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a browser always asks for several things at once
        try:
            self._server: Any = create_server(self._guard, self._sockets, host=LOOPBACK_NAMES[0], port=port, threads=8)
        except OSError as error:
            raise MediaprintError(f"Cannot listen on port {port}: {error.strerror}.") from None
        origin = f"http://{LOOPBACK_NAMES[0]}:{self._server.effective_port}"
        self.url, self.one_time_url = f"{origin}/{self._guard.token}/", f"{origin}/{self._guard.ticket}"
        self._thread = threading.Thread(target=self._server.run, daemon=True)
        self._thread.start()

    def wait(self) -> None:
        self._thread.join()

    def close(self) -> None:
        """A verdict that is being saved is finished first."""
        if self._thread.is_alive():
            self._server.task_dispatcher.shutdown()
            self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._sockets))
            self._thread.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: type[BaseException] | BaseException | TracebackType | None) -> None:
        self.close()


def start_review(lake: str | os.PathLike[str], *, port: int = 0) -> ReviewServer:
    """Serve the review page of a lake in the background, by default on any free port."""
    return ReviewServer(LakeFolder(lake).path, port)
