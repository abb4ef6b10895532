"""One writer per lake. Delta alone does not make two safe on a local disk or on S3."""

import logging
import os
import threading
import time
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from mediaprint.errors import MediaprintError
from mediaprint.storage import s3
from mediaprint.storage.store import is_s3

log = logging.getLogger(__name__)
RENEW_EVERY_S = 3.0
EXPIRES_AFTER_S = 30.0
FREE = b"free"


@contextmanager
def writer_lease(lake: str) -> Iterator[Callable[[], None]]:
    """Wait for the lake, then yield a check that raises once the lease is lost."""
    lease = _S3Lease(f"{lake}/writer.lease") if is_s3(lake) else _LocalLease(f"{lake}/writer.lease")
    patience = float(os.environ.get("MEDIAPRINT_LEASE_WAIT_S", 600))
    deadline = time.monotonic() + patience
    if not lease.take():
        log.warning("Another run is writing to %s: waiting for up to %g s.", lake, patience)
        while not lease.take():
            if time.monotonic() > deadline:
                raise MediaprintError(f"Another run is writing to {lake}: try again when it has finished.")
            time.sleep(0.5)
    try:
        yield lease.check
    finally:
        lease.release()


class _LocalLease:
    """A kernel lock, which ends with its process."""

    def __init__(self, path: str) -> None:
        self.lock = FileLock(path)

    def take(self) -> bool:
        with suppress(Timeout):
            self.lock.acquire(blocking=False)
        return self.lock.is_locked

    def check(self) -> None:
        if not self.lock.is_locked:
            raise MediaprintError("This run no longer holds the lake.")

    def release(self) -> None:
        self.lock.release()


class _S3Lease:
    """An object that its holder keeps rewriting with conditional puts. Expiry needs no agreement between clocks."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.holder = uuid.uuid4().hex.encode()  # starts every body that this run writes
        self.etag: str | None = None
        self.seen_at = self.renewed_at = time.monotonic()
        self.ended = threading.Event()
        self.renewer = threading.Thread(target=self._renew, daemon=True)

    def take(self) -> bool:
        etag, body = self._current()
        if etag != self.etag:
            self.etag, self.seen_at = etag, time.monotonic()
        if body != FREE and time.monotonic() - self.seen_at < EXPIRES_AFTER_S:
            return False
        try:
            self._put(self.holder + uuid.uuid4().hex.encode())
        except FileExistsError:
            return False
        self.renewer.start()
        return True

    def check(self) -> None:
        if time.monotonic() - self.renewed_at > EXPIRES_AFTER_S - RENEW_EVERY_S:
            raise MediaprintError(f"This run could not renew {self.path} and stopped writing: run it again.")

    def release(self) -> None:
        self.ended.set()
        self.renewer.join()
        with suppress(OSError):  # then it expires
            self._put(FREE)

    def _renew(self) -> None:
        while not self.ended.wait(RENEW_EVERY_S):
            with suppress(OSError):
                self._put(self.holder + uuid.uuid4().hex.encode())

    def _current(self) -> tuple[str | None, bytes]:
        with suppress(FileNotFoundError), s3.as_os_errors(self.path):
            found = s3.S3Store().get(self.path)
            return found["ETag"], found["Body"].read()
        return None, FREE

    def _put(self, body: bytes) -> None:
        sent_at = time.monotonic()
        try:
            self.etag = self._replace(self.etag, body)
        except FileExistsError:
            # A put whose reply was lost makes its own retry, or the next renewal, fail the condition.
            etag, found = self._current()
            if not found.startswith(self.holder):
                raise
            self.etag = etag if found == body else self._replace(etag, body)
        self.renewed_at = sent_at

    def _replace(self, etag: str | None, body: bytes) -> str:
        condition = {"IfMatch": etag} if etag else {"IfNoneMatch": "*"}
        with s3.as_os_errors(self.path):
            return s3.client().put_object(**s3.address(self.path), Body=body, **condition)["ETag"]
