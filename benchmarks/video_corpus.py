"""The clips of the video benchmarks. DATA/manifest.csv gives each clip in DATA/videos/clips a `group`."""

import csv
import zlib
from collections import Counter

from mediaprint.media.video import Video
from mediaprint.media.video_clips import cut_clip
from mediaprint.media.video_edits import at_rate


class Corpus:
    """Alignment was tuned on the groups whose CRC-32 is even, and on every other one of the drills."""

    def __init__(self, data):
        with (data / "manifest.csv").open() as file:
            rows = [row for row in csv.DictReader(file) if row["path"].startswith("videos/clips/")]
        paths = [data / row["path"] for row in rows]
        self.groups = {path.name: row["group"] for path, row in zip(paths, rows, strict=True)}
        drills = [path for path in paths if path.name.startswith("drills")]
        others = [path for path in paths if path not in drills]
        self.unseen = [path for path in others if zlib.crc32(self.groups[path.name].encode()) % 2] + drills[1::2]
        self.tuned = [path for path in paths if path not in self.unseen]
        sizes = Counter(self.groups.values())
        self.fillers = [path for path in self.tuned if sizes[self.groups[path.name]] == 1][:12]
        self.references = [path for path in paths if path not in self.fillers]

    def share_footage(self, name, other):
        """Clips of one group do, except the drills, which are different takes."""
        return name == other or (self.groups[name] == self.groups[other] and not name.startswith("drills"))


def clip_of(path, start_s, duration_s, side=320, rate=None):
    with path.open("rb") as file:
        clip = cut_clip(Video(file), start_s, duration_s, side)
    return at_rate(clip, rate) if rate else clip


def duration_s(path):
    with path.open("rb") as file:
        return Video(file).info.duration_s
