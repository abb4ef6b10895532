"""What distinct pictures share must not make them copies."""

import io
from functools import cache
from itertools import combinations

import numpy as np
import pytest
from PIL import Image

from corpus import photo
from mediaprint.media.edits import EVERYDAY_EDITS
from mediaprint.media.stills import Still
from mediaprint.models.catalog import builtin_model
from mediaprint.pipelines.evaluate.pairs import is_partial_copy
from mediaprint.verify.stills.pictures import compare_stills
from partial_templates import TEMPLATES, in_template

MODEL = builtin_model("gradient")
NAMES = ("astronaut", "coffee", "chelsea", "camera")


def still(image, quality=90):
    file = io.BytesIO()
    image.save(file, "JPEG", quality=quality)
    return Still(file.getvalue())


@cache
def templated(template):
    return [in_template(template, 3, photo(name), photo("rocket")) for name in NAMES]


@pytest.mark.parametrize("template", TEMPLATES)
def test_strangers_in_one_template_are_neither_edited_nor_partial(template):
    for one, other in combinations(map(still, templated(template)), 2):
        known = MODEL.fingerprint(other)
        assert compare_stills(MODEL, MODEL.fingerprint(one), known) is None
        assert not is_partial_copy(one, known.thumbnail)


@pytest.mark.parametrize("template", TEMPLATES)
def test_a_copy_of_a_picture_in_a_template_is_still_found(template):
    original = templated(template)[0]
    copy = original.resize((original.width * 2 // 3, original.height * 2 // 3))
    assert compare_stills(MODEL, MODEL.fingerprint(still(copy, 60)), MODEL.fingerprint(still(original)))


def test_a_photo_at_the_top_of_a_card_is_not_trimmed_away_as_a_caption():
    cards = [Image.new("RGB", (400, 640), "white") for _ in range(2)]
    for card, name in zip(cards, NAMES, strict=False):
        card.paste(photo(name).resize((300, 160)), (50, 20))
        card.paste(photo("rocket").resize((400, 420)), (0, 220))
    assert compare_stills(MODEL, *(MODEL.fingerprint(still(card)) for card in cards)) is None


def test_the_answer_does_not_depend_on_which_picture_asks():
    rgb, rng = np.asarray(photo("coffee")), np.random.default_rng(0)
    original = MODEL.fingerprint(Still.from_array(rgb))
    for edit in EVERYDAY_EDITS.values():
        copy = MODEL.fingerprint(Still.from_array(edit(rgb, rng)))
        assert compare_stills(MODEL, copy, original) == compare_stills(MODEL, original, copy)
