"""Gradient codes, and the `edited` test."""

import itertools
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageOps

from corpus import photo
from mediaprint.errors import MediaprintError
from mediaprint.features.gradient import GradientFeatures, describe
from mediaprint.media.borders import inner_box
from mediaprint.media.edits import EVERYDAY_EDITS
from mediaprint.media.orientation import ORIENTATIONS, orient
from mediaprint.media.stills import Still
from mediaprint.models.catalog import builtin_model
from mediaprint.projection.robust import robust_basis
from mediaprint.verify.stills.pictures import compare_stills
from photo_copies import page
from unseen_edits import UNSEEN_EDITS

MODEL = builtin_model("gradient")
PHOTOS = [np.asarray(photo(name)) for name in ("astronaut", "coffee", "chelsea", "rocket", "camera", "coins")]


def fingerprint(rgb, model=MODEL):
    return model.fingerprint(Still.from_array(np.asarray(rgb)))


def is_found(query, reference):
    match = compare_stills(MODEL, query, reference)
    return match is not None and match.verified and match.distance <= MODEL.radius


@pytest.mark.parametrize(("edits", "least"), [(EVERYDAY_EDITS, 0.97), (UNSEEN_EDITS, 0.93)], ids=["everyday", "harsh"])
def test_edited_copies_are_found(edits, least):
    rng, originals = np.random.default_rng(0), list(map(fingerprint, PHOTOS))
    found = {
        name: [is_found(fingerprint(edit(rgb, rng)), known) for rgb, known in zip(PHOTOS, originals, strict=True)]
        for name, edit in edits.items()
    }
    assert np.mean(list(found.values())) >= least
    assert [name for name, each in found.items() if sum(each) < 4] == []


@pytest.mark.parametrize("edit", ["mirror", "text", "logo"])
def test_different_photos_do_not_match_even_under_one_overlay(edit):
    prints = [fingerprint(UNSEEN_EDITS[edit](rgb, np.random.default_rng(0))) for rgb in PHOTOS]
    assert not any(compare_stills(MODEL, *pair) for pair in itertools.permutations(prints, 2))


def test_near_codes_do_not_make_a_match():
    one, other = fingerprint(PHOTOS[0]), fingerprint(page("1.00"))
    assert compare_stills(MODEL, one, replace(one, thumbnail=other.thumbnail)) is None


@pytest.mark.parametrize("orientation", range(ORIENTATIONS))
def test_a_turned_crop_matches_in_both_directions(orientation):
    whole, part = fingerprint(PHOTOS[1]), fingerprint(orient(PHOTOS[1][50:, 10:500], orientation))
    assert is_found(whole, part) and is_found(part, whole)


def test_without_thumbnails_only_near_codes_count():
    whole, mirrored, other = (
        replace(fingerprint(rgb), thumbnail=None) for rgb in (PHOTOS[0], PHOTOS[0][:, ::-1], PHOTOS[1])
    )
    assert compare_stills(MODEL, whole, mirrored).verified is False
    assert compare_stills(MODEL, whole, other) is None


def test_another_models_pairs_are_verified_from_their_thumbnails():
    pdq = builtin_model("pdq")
    whole, turned, other = (fingerprint(rgb, pdq) for rgb in (PHOTOS[0], np.rot90(PHOTOS[0])[20:], PHOTOS[1]))
    assert compare_stills(pdq, turned, whole).verified
    assert compare_stills(pdq, other, whole) is None


def test_turning_a_picture_reorders_its_values_and_bits():
    grey = np.asarray(photo("coffee").convert("L").resize((48, 48)))
    values = describe(grey)
    turned = np.array([describe(orient(grey, orientation)) for orientation in range(ORIENTATIONS)])
    reordered = values[GradientFeatures().symmetries]
    assert np.abs(turned - reordered).max() <= 1
    assert np.array_equal(MODEL.orientations(MODEL.encode(values[None]))[:, 0], MODEL.encode(reordered))


def test_the_shipped_models_codes_stay_what_they_were():
    """Lakes hold these codes. A change of features needs a new version, and a new model."""
    known = np.frombuffer(bytes.fromhex("f338562890c268688ebafcb15e278abbdbad43a0ba54bd6edd28d0346b1c0bc7"), np.uint8)
    assert np.bitwise_count(fingerprint(PHOTOS[0]).codes[0] ^ known).sum() <= 2


def test_borders_of_any_colour_are_trimmed():
    framed = ImageOps.expand(photo("coffee").resize((80, 60)), (5, 9, 12, 0), (40, 200, 90))
    assert inner_box(np.asarray(framed.convert("L"))) == (5, 9, 85, 69)
    assert inner_box(np.asarray(photo("coffee").resize((80, 60), Image.Resampling.BOX).convert("L"))) == (0, 0, 80, 60)


def test_robust_projections_avoid_what_edits_change():
    rng = np.random.default_rng(0)
    spread, change = np.repeat([3.0, 1.0], 16), np.repeat([3.0, 0.02], 16)  # the widest directions are the shakiest
    basis = robust_basis(np.zeros(32), np.diag(spread**2), np.diag(change**2), 16)
    values = rng.normal(size=(500, 32)) * spread
    bits, edited = basis.bits_of(values), basis.bits_of(values + rng.normal(size=(500, 32)) * change)
    assert np.mean(bits != edited) < 0.02 and abs(bits.mean() - 0.5) < 0.05


def test_robust_codes_hold_whole_orbits():
    with pytest.raises(MediaprintError, match="multiple of 8"):
        robust_basis(np.zeros(512), np.eye(512), np.eye(512), 36, symmetries=GradientFeatures().symmetries)
