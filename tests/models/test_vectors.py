"""The released models give fixed files the codes that version 0.1.0 gave them. Run as a script to add a new model's.

The files in `vectors` were made from scikit-image's CC0 photos. They never change, so no encoder has a say.
"""

import json
from pathlib import Path

import numpy as np
import pytest

from mediaprint.media.opening import open_media
from mediaprint.models.catalog import ALIASES, builtin_model

EXPECTED = Path(__file__).with_name("expected_codes.json")
FILES = sorted(Path(__file__).with_name("vectors").iterdir())
DRIFT = 0.01  # the share of bits that another processor's rounding, in OpenCV or BLAS, may move


def codes_of(name):
    """By file: every code of a still, and those at each whole second of a video."""
    model, found = builtin_model(name), {}
    for path in FILES:
        with path.open("rb") as file:
            if (media := open_media(file)).info.kind in model.features.kinds:
                fingerprint = model.fingerprint(media)
                found[path.name] = fingerprint.codes[fingerprint.time_s % 1 < 0.2].tobytes().hex()
    return found


@pytest.mark.parametrize("name", ALIASES.values())
def test_codes_have_not_drifted(name):
    expected, found = json.loads(EXPECTED.read_text())[name], codes_of(name)
    assert builtin_model(name).id == expected["id"] and found.keys() == expected["codes"].keys()
    for file, codes in expected["codes"].items():
        then, now = (np.frombuffer(bytes.fromhex(text), np.uint8) for text in (codes, found[file]))
        assert len(then) == len(now) > 0 and np.unpackbits(then ^ now).mean() <= DRIFT, file


if __name__ == "__main__":
    known = json.loads(EXPECTED.read_text())
    for name in ALIASES.values():  # a released model's codes are never replaced
        known.setdefault(name, {"id": builtin_model(name).id, "codes": codes_of(name)})
    EXPECTED.write_text(json.dumps(known, indent=1) + "\n")
