"""Make a copy again with Pillow's and OpenCV's usual calls, and see whether every pixel comes out equal."""

import io

import cv2
import numpy as np
from PIL import Image, JpegImagePlugin

from mediaprint.verify.same.picture import Picture
from mediaprint.verify.same.resampling import resizings


def gives_exactly(source: Picture, copy: Picture) -> bool:
    if copy.saved is None and not copy.has_palette:
        return False
    rgb, wanted = copy.stored(source.rgb), copy.stored(copy.rgb)
    candidates = [rgb] if source.size == copy.size else resizings(rgb, copy.stored_shape)
    return any(np.array_equal(_saved_like(candidate, copy), wanted) for candidate in candidates)


def _saved_like(rgb: np.ndarray, copy: Picture) -> np.ndarray:
    if copy.has_palette:
        return np.asarray(Image.fromarray(rgb).convert("P", palette=Image.Palette.ADAPTIVE).convert("RGB"))
    if copy.is_exact:
        return rgb
    file, sampling = io.BytesIO(), JpegImagePlugin.get_sampling(copy.header)
    image = Image.fromarray(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) if copy.header.mode == "L" else rgb)
    image.save(file, "JPEG", qtables=copy.header.quantization, subsampling=sampling)
    return np.asarray(JpegImagePlugin.JpegImageFile(io.BytesIO(file.getvalue())).convert("RGB"))
