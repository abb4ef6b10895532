"""The `same` test, which decides what `dedup` may drop."""

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageOps

from corpus import photo
from mediaprint.media.stills import Still
from mediaprint.verify.same.stills import same_still
from photo_copies import COPIES, PAGES, PHOTO_CHANGES, SAVINGS, drawing, jpeg, page, patched, saved, scaled

PHOTOS = [photo(name) for name in ("chelsea", "coffee", "rocket")]
CAT = PHOTOS[0]


def same(one, other):
    answer = same_still(Still(one), Still(other))
    assert same_still(Still(other), Still(one)) == answer
    return answer


def savings_called_same(one, other):
    return [name for name, (first, second) in SAVINGS.items() if same_still(Still(first(one)), Still(second(other)))]


def test_copies_of_photos_are_the_same():
    answers = [same(saved(picture, "BMP"), copy(picture)) for picture in PHOTOS for copy in COPIES.values()]
    assert np.mean(answers) >= 0.9


def test_a_palette_hides_neither_a_change_nor_the_loss_of_colour():
    rng, gif = np.random.default_rng(0), saved(CAT, "GIF")
    assert same(jpeg(CAT, 95), gif)
    assert not any(same(saved(PHOTO_CHANGES[name](CAT, rng)[1]), gif) for name in ("small object", "recoloured part"))
    assert not same(saved(CAT), saved(CAT.convert("L"), "GIF"))


def test_a_picture_stored_sideways_is_the_same():
    exif = Image.Exif()
    exif[0x0112] = 6
    assert same(saved(CAT), saved(CAT.rotate(90, expand=True), "JPEG", quality=90, exif=exif))


@pytest.mark.parametrize("change", PHOTO_CHANGES)
def test_a_changed_photo_is_not(change):
    assert savings_called_same(*PHOTO_CHANGES[change](CAT, np.random.default_rng(0))) == []


@pytest.mark.parametrize("kind", [kind for kind in PAGES if kind != "large scan"])
def test_a_page_with_a_changed_digit_is_not(kind):
    assert savings_called_same(PAGES[kind]("1,238.00", CAT), PAGES[kind]("1,288.00", CAT)) == []


def test_a_page_saved_again_at_its_size_is_the_same():
    assert same(saved(page("12.00")), jpeg(page("12.00"), 90))


def test_a_small_change_in_a_large_photo_is_seen():
    large = scaled(CAT, 5)
    assert same(jpeg(large, 90), jpeg(large, 75))
    assert not same(jpeg(large, 90), jpeg(patched(large, np.random.default_rng(0), side=5), 75))


def test_line_art_and_flat_colours_that_differ_a_little_are_not():
    assert savings_called_same(drawing(0), drawing(2)) == []
    flags = [Image.new("RGB", (300, 200), "white") for _ in range(2)]
    for flag, colour in zip(flags, [(0, 140, 70), (0, 150, 100)], strict=True):
        ImageDraw.Draw(flag).rectangle((0, 0, 100, 200), colour)
    assert savings_called_same(*flags) == []


def test_lossless_files_of_one_size_must_be_equal():
    other = CAT.copy()
    other.putpixel((9, 9), tuple(level + 1 for level in CAT.getpixel((9, 9))))
    assert same(saved(CAT), saved(CAT, "TIFF")) and not same(saved(CAT), saved(other, "TIFF"))


def test_a_stretched_copy_is_not():
    assert not same(saved(CAT), saved(CAT.resize((300, 300))))


@pytest.mark.parametrize("format", ["PNG", "WEBP"])
def test_alpha_counts_even_where_the_picture_looks_alike(format):
    framed = ImageOps.expand(CAT, 20, "white").convert("RGBA")
    cut_out = framed.copy()
    cut_out.paste((255, 255, 255, 0), (0, 0, 20, 20))
    more = cut_out.copy()
    more.paste((255, 255, 255, 0), (40, 0, 60, 20))
    assert same(saved(cut_out), saved(cut_out, format, quality=90))
    assert not same(saved(framed), saved(cut_out, format)) and not same(saved(more), saved(cut_out, format))


@pytest.mark.parametrize("format", ["TIFF", "PNG", "WEBP", "AVIF", "HEIF", "GIF"])
def test_every_page_and_frame_counts(format):
    first, second, other = (picture.resize((96, 64)) for picture in PHOTOS)

    def several(*pages):
        return saved(first, format, save_all=True, append_images=pages, duration=100)

    assert same(several(second), several(second))
    assert not same(several(second), several(other))
    assert not same(several(second), saved(first, format))


def test_a_damaged_later_page_keeps_the_file():
    whole = saved(CAT, "TIFF", save_all=True, append_images=[CAT])
    assert not same(whole, whole[:-20_000])


def test_deep_pictures_are_compared_in_all_their_bits():
    deep = np.asarray(CAT.convert("L")).astype(np.uint16) * 256
    assert same(saved(Image.fromarray(deep)), saved(Image.fromarray(deep.astype(">u2")), "TIFF"))
    assert not same(saved(Image.fromarray(deep)), saved(Image.fromarray(deep + 1)))


@pytest.mark.parametrize(
    "holder",
    [saved(CAT, "TIFF", tiffinfo={50706: b"\1\4\0\0"}), jpeg(CAT, 95) + b"\0\0\0\x18ftypmp42" + bytes(99)],
    ids=["raw", "motion photo"],
)
def test_a_file_is_never_the_same_as_its_preview(holder):
    assert np.abs(Still(holder).rgb().astype(int) - CAT).mean() < 2
    assert not same(holder, saved(CAT))
