"""The eight ways to mirror and turn a picture."""

import numpy as np

ORIENTATIONS = 8
MIRROR, FLIP, TRANSPOSE = 1, 2, 4
INVERSE = (0, 1, 2, 3, 4, 6, 5, 7)
# What makes a picture upright, by its EXIF orientation.
FROM_EXIF = {1: 0, 2: 1, 3: 3, 4: 2, 5: 4, 6: 5, 7: 7, 8: 6}


def orient(picture: np.ndarray, orientation: int) -> np.ndarray:
    """Transpose, then mirror left to right, then flip top to bottom, as the bits of `orientation` say."""
    if orientation & TRANSPOSE:
        picture = picture.swapaxes(0, 1)
    return np.ascontiguousarray(picture[:: -1 if orientation & FLIP else 1, :: -1 if orientation & MIRROR else 1])
