import unicodedata

import pytest

from mediaprint.sources.companions import Companions

LONG = "Screenshot_2019-06-01-10-00-00-123_com.example.app.jpg"
BELONG = [
    *(("a.jpg", name) for name in ("a.xmp", "A.XMP", "a.JPG.xmp", "a.AAE", "a.txt", "a.jpg.pp3", "a.MOV", "a.CR3")),
    *(("a.jpg", f"a.jpg{ending}.json") for ending in ("", ".supplemental-metadata", ".suppl", ".")),
    ("a(1).jpg", "a.jpg(1).json"),
    ("a(1).jpg", "a.jpg.supplemental-metadata(1).json"),
    (LONG, LONG[:46] + ".json"),
    ("IMG_0001.HEIC", "IMG_O0001.AAE"),
    ("IMG_0001.HEIC", "IMG_0001_HEVC.MOV"),
    ("IMG_0001.MOV", "IMG_0001.HEIC"),
    ("a.nef", "a.jpg"),
    ("PXL_1.MP.jpg", "PXL_1.MP"),
    ("PXL_1.RAW-01.COVER.jpg", "PXL_1.RAW-02.ORIGINAL.dng"),
    ("film.mkv", "film.en.srt"),
    ("C0001.MP4", "C0001M01.XML"),
    ("café.jpg", unicodedata.normalize("NFD", "café.xmp")),
]
STRANGERS = [("a.jpg", "a.png"), ("a.jpg", "ab.xmp"), ("a.jpg", "a.png.json"), ("a.mp4", "a.mkv"), ("a.b.jpg", "a.xmp")]


@pytest.mark.parametrize(("name", "other"), BELONG + STRANGERS)
def test_what_belongs_with_a_file(tmp_path, name, other):
    (tmp_path / name).touch()
    (tmp_path / other).touch()
    found = [one.path for one in Companions().of(str(tmp_path / name))]
    assert found == ([str(tmp_path / other)] if (name, other) in BELONG else [])


def test_a_keeper_needs_the_same_bytes_under_any_name(tmp_path):
    for name, text in {"a.xmp": "five", "b.jpg.xmp": "five", "c.xmp": "four"}.items():
        (tmp_path / name).write_text(text)
    lost = {keeper: Companions().lost(f"{tmp_path}/a.jpg", f"{tmp_path}/{keeper}.jpg") for keeper in "bcd"}
    assert {keeper: len(companions) for keeper, companions in lost.items()} == {"b": 0, "c": 1, "d": 1}
