import sys

import numpy as np
import pdqhash
import pytest
from skimage import data

from mediaprint.errors import MediaprintError
from mediaprint.hamming.distances import distances
from mediaprint.media.stills import Still
from mediaprint.models.catalog import builtin_model
from mediaprint.models.model import Model


def codes_of(rgb):
    return builtin_model("pdq").fingerprint(Still.from_array(rgb)).codes


def test_the_hex_form_is_metas():
    # As printed by Meta's `threatexchange` package for the same pixels.
    assert (
        codes_of(data.astronaut())[0].tobytes().hex()
        == "2d6b1af3a956c529e79ca3d2526fa834d4196c81cedd04de0a26b855fc99b724"
    )


def test_turns_and_mirror_images_are_variants():
    codes = codes_of(data.coffee())
    turned = [np.rot90(picture, turns) for picture in (data.coffee(), data.coffee()[::-1]) for turns in range(4)]
    apart = distances(np.stack([codes_of(picture)[0] for picture in turned]), codes)
    assert sorted(apart.argmin(axis=1)) == list(range(8))
    assert apart.min(axis=1).max() <= 31


def test_a_picture_below_metas_quality_has_no_code():
    faint = data.coffee() // 8
    assert 0 < pdqhash.compute(faint)[1] < 50
    assert len(codes_of(faint)) == 0


def test_a_missing_extra_is_named_when_the_model_loads(monkeypatch):
    stored = builtin_model("pdq").to_bytes()
    monkeypatch.setitem(sys.modules, "pdqhash", None)
    with pytest.raises(MediaprintError, match=r"install mediaprint\[pdq\]"):
        Model.from_bytes(stored)
