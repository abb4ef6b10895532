"""A file with something more inside or said of itself stays beside a bare one, in every format."""

import struct

import cv2
import numpy as np
import pillow_heif
import pytest
import tifffile
from PIL import Image, ImageCms, PngImagePlugin

from corpus import photo
from libraries_files import camera_exif, in_memory, keywords_xmp, with_segment
from mediaprint.media.stills import Still
from mediaprint.verify.same.inventory.items import Kind, lacking, other_origin
from mediaprint.verify.same.inventory.stills import still_inventory
from photo_copies import saved

CAT, CUP = (photo(name).resize((96, 64)) for name in ("chelsea", "coffee"))
FORMATS = ["JPEG", "PNG", "WEBP", "TIFF", "HEIF", "AVIF"]
SRGB = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()


def inventory(data):
    return still_inventory(Still(data))


def lost(copy, keeper):
    return lacking(inventory(keeper), inventory(copy))


def with_xmp(format, packet):
    if format == "PNG":
        return with_text("XML:com.adobe.xmp", packet.decode())
    return saved(CAT, format, **({"tiffinfo": {700: packet}} if format == "TIFF" else {"xmp": packet}))


def with_text(key, text):
    chunks = PngImagePlugin.PngInfo()
    chunks.add_itxt(key, text, zip=True)
    return saved(CAT, pnginfo=chunks)


def with_iptc(number, text):
    record = struct.pack(">3BH", 0x1C, 2, number, len(text)) + text
    return with_segment(saved(CAT, "JPEG"), 0xED, b"Photoshop 3.0\08BIM\4\4\0\0" + len(record).to_bytes(4) + record)


@pytest.mark.parametrize("format", [*FORMATS, "GIF", "BMP"])
def test_a_bare_file_has_nothing_but_what_follows_its_end(format):
    bare = saved(CAT, format)
    assert not any(item.is_needed for item in inventory(bare))
    assert lost(bare + bytes(40), bare) == []
    assert lost(bare + b"\0\0\0\x14ftypqt  \0\0\0\0qt  \0\0\0\x0cmoov1234", bare)
    assert lost(bare + b"PK\3\4 an archive", bare) == [Kind.UNKNOWN]


@pytest.mark.parametrize("format", FORMATS)
def test_the_same_facts_are_equal_in_every_format(format):
    bare, jpeg = saved(CAT, "JPEG"), saved(CAT, "JPEG", exif=camera_exif(1), xmp=keywords_xmp("cat"), icc_profile=SRGB)
    files = {
        (Kind.TIME, Kind.PLACE, Kind.SERIAL, Kind.CAMERA): saved(CAT, format, exif=camera_exif(1)),
        (Kind.KEYWORDS,): with_xmp(format, keywords_xmp("cat")),
        (Kind.PROFILE,): saved(CAT, format, icc_profile=SRGB),
    }
    for kinds, data in files.items():
        assert (lost(data, bare), lost(data, jpeg), lost(bare, data)) == (list(kinds), [], [])
    assert lost(with_xmp(format, keywords_xmp("dog")), jpeg) == [Kind.KEYWORDS]


def test_two_times_or_cameras_are_two_photographs():
    first, later, borrowed = (
        inventory(saved(CAT, "JPEG", exif=exif)) for exif in (camera_exif(1), camera_exif(2), camera_exif(1, "B7"))
    )
    assert "another time" in other_origin(first, later) and "another camera" in other_origin(first, borrowed)
    assert other_origin(first, first) is other_origin(first, frozenset()) is None


def test_text_counts_unless_it_describes_the_encoding():
    bare = saved(CAT)
    assert lost(with_text("parameters", "a cat, seed 4"), bare) == [Kind.OTHER]
    assert lost(with_iptc(120, b"Our cat"), bare) == lost(saved(CAT, "GIF", comment="Our cat"), bare) == [Kind.CAPTION]
    assert lost(with_iptc(120, b"Our cat"), saved(CAT, "JPEG", comment="Our cat")) == []
    assert lost(with_iptc(25, b"cat"), with_xmp("WEBP", keywords_xmp("cat"))) == []
    assert lost(with_text("Software", "GIMP"), bare) == lost(saved(CAT, "JPEG", comment="Lavc61.3.100"), bare) == []


@pytest.mark.parametrize(
    "body", [b"Exif\0\0II*\0\xff\xff\xff\x7f" + b"x" * 40, b"http://ns.adobe.com/xap/1.0/\0<a", b"?"]
)
def test_what_does_not_parse_counts_by_its_bytes(body):
    bare = saved(CAT, "JPEG")
    assert lost(with_segment(bare, 0xE1, body), bare) == [Kind.UNKNOWN]


@pytest.mark.parametrize("format", ["TIFF", "PNG", "WEBP", "AVIF", "HEIF", "MPO"])
def test_every_page_and_frame_counts(format):
    def several(second):
        return saved(CAT, format, save_all=True, append_images=[second], duration=100)

    assert lost(several(CUP), several(CUP)) == []
    assert Kind.PICTURES in lost(several(CUP), several(CUP.rotate(180)))
    assert Kind.PICTURES in lost(several(CUP), saved(CAT, format))


def test_deep_samples_count_unless_saving_added_them():
    def deep(lower, suffix):
        return cv2.imencode(suffix, np.asarray(CAT).astype(np.uint16) * 257 ^ np.uint16(lower))[1].tobytes()

    assert lost(deep(0, ".png"), saved(CAT)) == lost(deep(1, ".png"), deep(1, ".tif")) == []
    assert lost(deep(1, ".png"), saved(CAT)) == lost(deep(1, ".tif"), deep(2, ".tif")) == [Kind.DEPTH]
    grey = np.asarray(CAT.convert("L")).astype(np.uint16) * 256
    assert lost(saved(Image.fromarray(grey)), saved(Image.fromarray(grey.astype(">u2")), "TIFF")) == []
    assert lost(saved(Image.fromarray(grey)), saved(Image.fromarray(grey + 1))) == [Kind.DEPTH]
    ten_bits = pillow_heif.from_bytes("RGB;16", CAT.size, (np.asarray(CAT).astype(np.uint16) * 256).tobytes())
    assert lost(in_memory(ten_bits.save), saved(CAT, "HEIF")) == [Kind.DEPTH]


@pytest.mark.parametrize("meaning", ["unspecified", "unassalpha"])
def test_a_fourth_band_counts(meaning):
    def with_band(band):
        bands = np.dstack([CAT, band.convert("L")])
        return in_memory(lambda file: tifffile.imwrite(file, bands, photometric="rgb", extrasamples=[meaning]))

    assert lost(with_band(CUP), with_band(CAT)) == lost(with_band(CUP), saved(CAT, "TIFF")) == [Kind.BANDS]


def test_a_heic_has_previews_and_opacity_of_its_own_but_not_a_depth_map():
    cut_out = CAT.copy()
    cut_out.putalpha(CUP.convert("L"))
    data, bare = saved(cut_out, "HEIF", thumbnails=[32]), saved(CAT, "HEIF")
    as_depth = data.replace(b"2015:auxid:1", b"2015:auxid:2").replace(b"auxiliary:alpha", b"auxiliary:depth")
    assert (lost(data, bare), lost(as_depth, bare)) == ([], [Kind.MAP])
