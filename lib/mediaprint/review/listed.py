"""The files that the lake lists. The page can see no other."""

from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from mediaprint.lake.delta import table_of
from mediaprint.lake.snapshot import Snapshot
from mediaprint.pipelines.verdicts.verdict import File
from mediaprint.sources.content import LOCATION


class ListedFiles:
    def __init__(self, lake: str) -> None:
        self.lake = lake
        self.table = Snapshot(lake, "files").read(["media_id", *LOCATION])

    def location(self, file: File) -> dict[str, Any] | None:
        paths, start = self.table["path"], 0
        while (place := pc.index(paths, file.path, start=start, end=len(paths)).as_py()) >= 0:
            (row,), start = self.table.slice(place, 1).to_pylist(), place + 1
            if row["media_id"] == file.media_id:
                return row
        return None

    def sizes(self, paths: pa.ChunkedArray) -> pa.ChunkedArray:
        rows = self.table.select(["path", "size"]).filter(pc.is_in(self.table["path"], pc.unique(paths)))
        return rows["size"].take(pc.index_in(paths, rows["path"].combine_chunks()))

    def thumbnail(self, media_id: str) -> bytes | None:
        """A picture's, for when its file is gone."""
        if not (prints := table_of(self.lake, "fingerprints")):
            return None
        wanted = (pc.field("media_id") == media_id) & (pc.field("kind") == "image") & pc.field("thumbnail").is_valid()
        return next(iter(prints.to_pyarrow_dataset().head(1, ["thumbnail"], wanted)[0].to_pylist()), None)
