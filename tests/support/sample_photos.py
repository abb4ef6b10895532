"""scikit-image's bundled photos, as files and as short films."""

import io

import cv2
import numpy as np
from PIL import Image

import corpus
from mediaprint.media.video_clips import Clip, encode_clip

NAMES = ("astronaut", "coffee", "chelsea", "rocket", "camera", "coins")


def photo(name, side=None):
    image = corpus.photo(name)
    if side:
        image.thumbnail((side, side))
    return np.asarray(image)


def encoded(rgb, format="PNG", **options):
    file = io.BytesIO()
    Image.fromarray(rgb).save(file, format, **options)
    return file.getvalue()


def film(name, start_s=0, end_s=10, rate=12):
    """An MP4 in which the camera wanders over a photo."""
    rgb = photo(name)
    height, width = rgb.shape[:2]
    times = np.arange(start_s * rate, end_s * rate) / rate
    centres = ((width * (0.5 + 0.25 * np.sin(0.5 * t)), height * (0.5 + 0.25 * np.cos(0.31 * t))) for t in times)
    return encode_clip(Clip([cv2.getRectSubPix(rgb, (192, 144), centre) for centre in centres], rate))
