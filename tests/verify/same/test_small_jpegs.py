import io

import numpy as np
from PIL import Image

from corpus import photo
from mediaprint.media.stills import Still
from mediaprint.verify.same.picture import Picture
from mediaprint.verify.same.stills import compare_pictures


def jpeg(pixels, quality):
    Image.fromarray(pixels).save(file := io.BytesIO(), "JPEG", quality=quality)
    return Picture(Still(file.getvalue()))


def test_the_finer_of_two_small_jpegs_of_one_picture_holds_the_other_but_no_other_exposure():
    pixels = np.asarray(photo("chelsea").resize((180, 120)))
    verdict = compare_pictures(jpeg(pixels, 92), jpeg(pixels, 75))
    assert verdict.is_same and verdict.second_extra is None and verdict.first_extra

    noise = np.random.default_rng(0).normal(0, 2, (2, *pixels.shape[:2], 1))
    first, second = np.clip(pixels + noise, 0, 255).astype(np.uint8)
    assert not compare_pictures(jpeg(first, 92), jpeg(second, 75)).is_same
