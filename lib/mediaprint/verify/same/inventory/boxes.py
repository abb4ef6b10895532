"""The boxes of which HEIC, AVIF, JPEG XL, MP4 and QuickTime files are made."""

import io
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from blake3 import blake3

from mediaprint.verify.same.inventory.items import Item, Kind

PADDING = {b"free", b"skip", b"wide"}
STRAY = b""  # the name given to bytes at the end that are no box
_BLOCK_BYTES = 4 << 20


class Box(NamedTuple):
    name: bytes
    file: BinaryIO
    start: int  # of what follows the name
    end: int

    @staticmethod
    def around(file: BinaryIO | bytes) -> "Box":
        file = io.BytesIO(file) if isinstance(file, bytes) else file
        return Box(STRAY, file, 0, file.seek(0, io.SEEK_END))

    def read(self, most: int = 64 * _BLOCK_BYTES) -> bytes:
        self.file.seek(self.start)
        return self.file.read(max(0, min(most, self.end - self.start)))

    def children(self, skip: int = 0) -> Iterator["Box"]:
        start = self.start + skip
        while start < self.end:
            self.file.seek(start)
            head = self.file.read(16)
            size, name, head_size = int.from_bytes(head[:4]), head[4:8], 8
            if size == 1:
                size, head_size = int.from_bytes(head[8:]), 16
            elif size == 0 and name.isalnum():
                size = self.end - start
            if size < head_size or start + size > self.end:
                yield Box(STRAY, self.file, start, self.end)
                return
            yield Box(name, self.file, start + head_size, start + size)
            start += size

    def find(self, *names: bytes) -> Iterator["Box"]:
        """The boxes at the end of that path."""
        for child in self.children():
            if child.name == names[0]:
                yield from child.find(*names[1:]) if names[1:] else [child]

    def counted(self, kind: Kind) -> list[Item]:
        """As an item that only equal bytes replace, unless it is all zeros."""
        digest, is_empty = blake3(), True
        for start in range(self.start, self.end, _BLOCK_BYTES):
            digest.update(block := self._replace(start=start).read(_BLOCK_BYTES))
            is_empty = is_empty and not block.strip(b"\0")
        return [] if is_empty else [Item(kind, self.name.hex(), digest.hexdigest(16))]
