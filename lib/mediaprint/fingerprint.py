"""What is known of one file's content, and what two contents share."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mediaprint.vocabulary import Status


@dataclass(frozen=True, slots=True)
class MediaInfo:
    """What a file's headers say. Dimensions are those on screen, after orientation and pixel aspect."""

    kind: str  # "image" or "video"
    format: str
    width: int
    height: int
    duration_s: float | None = None
    has_audio: bool = False
    loss: float = 0.0  # how coarse the compression is, as a JPEG quantiser step; 0 is lossless


@dataclass(frozen=True, slots=True)
class Fingerprint:
    """One model's codes for one content. A blank picture or video has none."""

    info: MediaInfo
    codes: np.ndarray  # uint8, one row of ceil(bits / 8) bytes per code; bit 0 is the first byte's highest
    time_s: np.ndarray  # float64, ascending; 0 for a still
    variant: np.ndarray  # int16; 0 is the plain picture
    thumbnail: bytes | None = None
    damage: str | None = None  # why decoding stopped early, if it did

    @property
    def status(self) -> Status:
        if self.damage:
            return Status.DAMAGED if len(self.codes) else Status.CORRUPT
        return Status.OK if len(self.codes) else Status.BLANK

    @property
    def error(self) -> str | None:
        return self.damage or (None if len(self.codes) else "it has too little detail to fingerprint")

    @staticmethod
    def concatenate(parts: "list[Fingerprint]") -> "Fingerprint":
        """Join consecutive segments of one video."""
        return Fingerprint(
            parts[0].info,
            np.concatenate([part.codes for part in parts]),
            np.concatenate([part.time_s for part in parts]),
            np.concatenate([part.variant for part in parts]),
            b"".join(part.thumbnail or b"" for part in parts) or None,
            next((part.damage for part in parts if part.damage), None),
        )


class Region(NamedTuple):
    """A box in a picture or frame, in shares of its width and height."""

    left: float
    top: float
    right: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Match:
    """One thing that a query shares with a reference: the picture, or a segment of time."""

    score: float  # 0 to 1
    distance: int  # bits; the median over a segment
    verified: bool = True  # False when only the codes could be compared
    query_start_s: float | None = None
    query_end_s: float | None = None
    reference_start_s: float | None = None
    reference_end_s: float | None = None
    query_region: Region | None = None  # both are set where only a part of the picture is shared
    reference_region: Region | None = None
    speed: float | None = None  # seconds of the reference per second of the query; negative if played backward
