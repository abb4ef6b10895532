"""The `same` test."""

import numpy as np

from mediaprint.media.stills import Still


def same_still(a: Still, b: Still) -> bool:
    return np.array_equal(a.rgb(), b.rgb())
