"""A DNG of a picture, as a camera would write it: a thumbnail first, and the sensor's mosaic below it."""

import io

import numpy as np
import tifffile

XYZ_TO_SRGB = (3.2406, -1.5372, -0.4986, -0.9689, 1.8758, 0.0415, 0.0557, -0.204, 1.057)


def dng(rgb, orientation=1, preview=None):
    light = np.rint(4095 * (np.asarray(rgb) / 255) ** 2.2).astype(np.uint16)
    mosaic = light[..., 1].copy()
    mosaic[::2, ::2], mosaic[1::2, 1::2] = light[::2, ::2, 0], light[1::2, 1::2, 2]
    matrix = [part for value in XYZ_TO_SRGB for part in (round(value * 10_000), 10_000)]
    camera = [(50706, "B", 4, (1, 4, 0, 0)), (50708, "s", 0, "Test"), (271, "s", 0, "Test"), (272, "s", 0, "One")]
    camera += [(274, "H", 1, orientation), (50721, "2i", 9, matrix), (50728, "2I", 3, (1,) * 6), (50778, "H", 1, 21)]
    sensor = [(33421, "H", 2, (2, 2)), (33422, "B", 4, (0, 1, 1, 2)), (50717, "I", 1, 4095)]
    file = io.BytesIO()
    with tifffile.TiffWriter(file) as tiff:
        first = np.zeros((24, 32, 3), np.uint8) if preview is None else preview
        coding = {} if preview is None else {"compression": "jpeg", "rowsperstrip": len(preview)}
        tiff.write(first, photometric="rgb", subfiletype=1, subifds=1, extratags=camera, **coding)
        tiff.write(mosaic, photometric="cfa", extratags=sensor)
    return file.getvalue()
