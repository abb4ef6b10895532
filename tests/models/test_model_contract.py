"""What every built-in model promises."""

import io
from functools import cache
from itertools import combinations

import numpy as np
import pytest

from mediaprint.errors import UnreadableMedia
from mediaprint.fingerprint import Fingerprint
from mediaprint.media.opening import open_media
from mediaprint.media.video_clips import Clip, encode_clip
from mediaprint.models.catalog import ALIASES, builtin_model
from mediaprint.models.model import Model
from mediaprint.pipelines.evaluate.pairs import pair_distance, verdict
from sample_photos import NAMES, encoded, film, photo

CASES = [(name, kind) for name in ALIASES.values() for kind in builtin_model(name).features.kinds]
cases = pytest.mark.parametrize("name, kind", CASES)


@cache
def file_of(kind, subject):
    return encoded(photo(subject), "JPEG", quality=92) if kind == "image" else film(subject)


def fingerprint(name, data, *span):
    return builtin_model(name).fingerprint(open_media(io.BytesIO(data)), *span)


@cache
def original(name, kind, subject=NAMES[0]):
    return fingerprint(name, file_of(kind, subject))


@cases
def test_codes_are_well_formed(name, kind):
    model, found = builtin_model(name), original(name, kind)
    assert found.codes.dtype == np.uint8
    assert found.codes.shape == (len(found.time_s), model.code_bytes) == (len(found.variant), model.code_bytes)
    assert not np.unpackbits(found.codes, axis=1)[:, model.bits :].any()
    assert found.variant[0] == 0 and (np.diff(found.time_s) >= 0).all()


@cases
def test_a_reloaded_model_repeats_the_codes_after_other_files(name, kind):
    first, model = original(name, kind), Model.from_bytes(builtin_model(name).to_bytes())
    prints = [model.fingerprint(open_media(io.BytesIO(file_of(kind, subject)))) for subject in NAMES[1::-1]]
    assert model.id == builtin_model(name).id
    np.testing.assert_array_equal(prints[-1].codes, first.codes)


@cases
def test_a_copy_is_found_and_verified(name, kind):
    data = encoded(photo(NAMES[0], 300), "WEBP", quality=60) if kind == "image" else film(NAMES[0], 2, 8)
    model, copy = builtin_model(name), fingerprint(name, data)
    assert pair_distance(model, copy, original(name, kind)) <= model.radius
    assert verdict(model, copy, original(name, kind))


@cases
def test_unrelated_files_are_far_apart_and_refused(name, kind):
    model = builtin_model(name)
    for one, other in combinations([original(name, kind, subject) for subject in NAMES[:3]], 2):
        assert pair_distance(model, one, other) > model.radius
        assert verdict(model, one, other) is None


@cases
@pytest.mark.parametrize("colour", [(0, 0, 0), (200, 40, 90)])
def test_a_flat_picture_has_no_code(name, kind, colour):
    flat = np.full((120, 160, 3), colour, np.uint8)
    found = fingerprint(name, encoded(flat) if kind == "image" else encode_clip(Clip([flat] * 30, 6)))
    assert found.codes.shape == (0, builtin_model(name).code_bytes)


@pytest.mark.parametrize("name", [name for name, kind in CASES if kind == "image"])
@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (900, 3)])
def test_a_sliver_is_read(name, shape):
    sliver = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert fingerprint(name, encoded(sliver)).codes.shape[1] == builtin_model(name).code_bytes


@pytest.mark.parametrize("name", [name for name, kind in CASES if kind == "video"])
def test_a_video_read_in_parts_gives_the_same_codes(name):
    parts = [fingerprint(name, file_of("video", NAMES[0]), *span) for span in ((0, 4.3), (4.3, np.inf))]
    np.testing.assert_array_equal(Fingerprint.concatenate(parts).codes, original(name, "video").codes)


@pytest.mark.parametrize(
    "name, kind",
    [(name, kind) for name in ALIASES.values() for kind in ("image", "video") if (name, kind) not in CASES],
)
def test_the_other_kind_of_media_is_refused(name, kind):
    with pytest.raises(UnreadableMedia, match=f"does not read {kind}s"):
        fingerprint(name, file_of(kind, NAMES[0]))
