"""Closing the server's port behind our own connection. It has no authentication, and runs any code that it is sent."""

import os
import socket
import stat
from collections.abc import Iterator
from contextlib import suppress

from mediaprint.errors import MediaprintError

Address = tuple[str, int]


def seal(address: Address) -> None:
    """Refuse every later connection, and cut and report any earlier one that is not from this process."""
    for descriptor, found in _own_sockets():
        if _end(found) == address and _peer(found) is None:
            # An idle socket takes the listener's place. Closing that, or shutting it down, makes the server spin.
            with socket.socket(socket.AF_UNIX) as idle:
                os.dup2(idle.fileno(), descriptor, inheritable=False)
            break
    else:
        raise MediaprintError("The embedded engine's port could not be closed: use --master 'local[*]' instead.")
    ours, strangers = {_end(found) for _, found in _own_sockets() if _peer(found) == address}, 0
    for _, found in _own_sockets():
        if _end(found) == address and _peer(found) not in ours:
            strangers += 1
            with suppress(OSError):
                found.shutdown(socket.SHUT_RDWR)
    if strangers:
        raise MediaprintError("Another process connected to the embedded engine as it started, and was cut off.")


def _own_sockets() -> Iterator[tuple[int, socket.socket]]:
    for descriptor in map(int, os.listdir("/dev/fd")):  # noqa: PTH208
        try:
            if not stat.S_ISSOCK(os.fstat(descriptor).st_mode):
                continue
            found = socket.socket(fileno=os.dup(descriptor))
        except OSError:  # closed since the listing
            continue
        with found:
            if found.family in (socket.AF_INET, socket.AF_INET6):
                yield descriptor, found


def _peer(found: socket.socket) -> Address | None:
    with suppress(OSError):
        return _plain(found.getpeername())
    return None


def _end(found: socket.socket) -> Address:
    return _plain(found.getsockname())


def _plain(address: Address) -> Address:
    """gRPC reaches an IPv4 address through an IPv6 socket."""
    return address[0].removeprefix("::ffff:"), address[1]
