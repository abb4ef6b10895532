"""A seekable file over anything that can be read by range."""

import io
from collections.abc import Callable
from typing import Any


class RangeFile(io.RawIOBase):
    """`fetch` takes an offset and a length that lie within `size`."""

    def __init__(self, fetch: Callable[[int, int], bytes], size: int) -> None:
        self.fetch, self.size, self.position = fetch, size, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self.position = max(0, offset + (0, self.position, self.size)[whence])
        return self.position

    def readall(self) -> bytes:
        return self.read(max(0, self.size - self.position)) or b""

    def readinto(self, buffer: Any) -> int:
        data = self.fetch(self.position, max(0, min(len(buffer), self.size - self.position)))
        buffer[: len(data)] = data
        self.position += len(data)
        return len(data)
