"""Meta's PDQ hash, for the industry's hash lists. It needs the `pdq` extra."""

from __future__ import annotations

from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING

import numpy as np

from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features, Vectors
from mediaprint.media.thumbnails import make_thumbnail

if TYPE_CHECKING:
    from mediaprint.media.stills import Still

LEAST_QUALITY = 50  # Meta's tools refuse to match on anything lower


@dataclass(frozen=True)
class PdqFeatures(Features):
    """Variant 0 is the picture's hash as Meta's tools print it; 1 to 7 are those of its turns and mirror images."""

    name = "pdq"
    kinds = ("image",)
    bits = 256
    radius = 31

    def __post_init__(self) -> None:
        # Here, so that a run stops as it loads the model, and no file is recorded as failed.
        if find_spec("pdqhash") is None:
            raise MediaprintError("The pdq model needs the pdqhash package: install mediaprint[pdq].")

    def of_still(self, still: Still) -> Vectors:
        import pdqhash

        # Shrinking first would be faster but moves bits. pdqhash reads memory as if it were in row order.
        hashes, quality = pdqhash.compute_dihedral(np.ascontiguousarray(still.rgb()))
        values = np.array(hashes) if quality >= LEAST_QUALITY else np.empty((0, self.bits))
        return Vectors(values, np.zeros(len(values)), np.arange(len(values), dtype=np.int16), make_thumbnail(still))
