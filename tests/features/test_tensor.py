import cv2
import numpy as np
import pytest
from skimage import data

from mediaprint.errors import MediaprintError
from mediaprint.features.tensor import TensorFeatures
from mediaprint.features.tensor_representation import self_representation
from mediaprint.features.tensor_views import block_corners, gram_matrices, views_of
from mediaprint.models.catalog import builtin_model
from plain_tensor import plain_data_matrices, plain_hash, plain_representation, plain_views


def bits_of(rgb, **parameters):
    return TensorFeatures(**parameters).of_picture(rgb)[0] > 0


def test_the_default_is_the_papers():
    model = builtin_model("tensor")
    assert (model.bits, model.radius, model.features.block_size) == (259, 30, 80)


def test_views_agree_with_scipy():
    assert np.abs(views_of(data.chelsea()) - plain_views(data.chelsea())).max() < 1e-3


def test_the_gram_form_solves_the_same_equations():
    views, corners = views_of(data.chelsea()).astype(np.float64), block_corners(0, 48, 40)
    fast = self_representation(gram_matrices(views, corners, 40))
    plain = plain_representation(plain_data_matrices(views, corners, 40))
    assert np.abs(plain).max() > 0.01
    np.testing.assert_allclose(np.moveaxis(fast, 0, 2), plain, atol=1e-7)


@pytest.mark.parametrize("photo, block_size, length", [(data.astronaut, 80, 128), (data.coffee, 60, 32)])
def test_hashes_agree_with_the_plain_equations(photo, block_size, length):
    plain = plain_hash(photo(), block_corners(7, length, block_size), block_size)
    fast = bits_of(photo(), block_size=block_size, hash_length=length, key=7)
    assert len(fast) == 2 * length + 3
    assert (fast != plain).sum() <= 2


def test_another_key_gives_an_unrelated_hash():
    assert (bits_of(data.astronaut()) != bits_of(data.astronaut(), key=1)).sum() > 90


def test_fine_patterns_in_a_large_picture_do_not_alias():
    large = cv2.resize(data.coffee(), (4090, 2000)) // 2
    striped = large + np.uint8(100) * (np.arange(4090, dtype=np.uint8)[:, None] // 4 % 2)
    assert (bits_of(large) != bits_of(striped)).sum() <= 8


@pytest.mark.parametrize("parameters", [{"block_size": 300}, {"hash_length": 3}, {"block_size": 80.5}])
def test_impossible_parameters_are_named(parameters):
    with pytest.raises(MediaprintError, match=next(iter(parameters))):
        TensorFeatures(**parameters)
