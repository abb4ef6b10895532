"""Formats beyond Pillow's own, and whose fault a failure to decode is."""

import io

import av
import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageOps, JpegImagePlugin

from mediaprint.errors import SetupError, UnreadableMedia
from mediaprint.media.sniff import is_media
from mediaprint.media.stills import Still
from mediaprint.models.catalog import builtin_model
from mediaprint.pipelines.reading import opened
from raw_files import dng
from sample_photos import encoded, photo
from video_files import number_of, numbered, written

RGB = photo("coffee", 300)
MODEL = builtin_model("gradient")


def fingerprint(data, *span):
    with opened(io.BytesIO(data)) as media:
        return MODEL.fingerprint(media, *span)


def bits_apart(data, rgb):
    return int(np.bitwise_count(fingerprint(data).codes[0] ^ fingerprint(encoded(rgb)).codes[0]).sum())


def turned(orientation):
    image = Image.fromarray(RGB)
    image.getexif()[0x0112] = orientation
    return image


@pytest.mark.parametrize("container", [False, True])
@pytest.mark.parametrize(
    "pixels, settings",
    [
        (RGB, {}),
        (RGB[:192, :256], {}),
        (RGB[:, :200], {}),
        (np.dstack([RGB, np.full(RGB.shape[:2], 255, np.uint8)]), {}),
        (RGB.astype(np.uint16) * 257, {}),
        (RGB.astype(np.uint16) * 4, {"bitspersample": 10}),
        (RGB.astype(np.float32) / 255, {}),
    ],
)
def test_jpeg_xl_is_read(pixels, settings, container):
    data = imagecodecs.jpegxl_encode(pixels.copy(), lossless=True, effort=1, usecontainer=container, **settings)
    still, (height, width) = Still(data), pixels.shape[:2]
    assert (still.info.format, still.info.width, still.info.height) == ("jxl", width, height)
    np.testing.assert_array_equal(still.rgb(), RGB[:height, :width])


@pytest.mark.parametrize("orientation", [1, 3, 6])
def test_a_jpeg_repacked_as_jpeg_xl_is_upright(orientation):
    data = imagecodecs.jpegxl_encode_jpeg(encoded(RGB, "JPEG", quality=95, exif=turned(orientation).getexif()))
    upright = ImageOps.exif_transpose(turned(orientation))
    assert (Still(data).info.width, Still(data).info.height) == upright.size
    assert bits_apart(data, np.asarray(upright)) <= 8


@pytest.mark.parametrize("orientation", [1, 3, 6, 8])
def test_a_raw_file_is_matched_by_its_picture_and_not_by_its_thumbnail(orientation):
    data, upright = dng(RGB, orientation), ImageOps.exif_transpose(turned(orientation))
    still = Still(data)
    assert (still.info.format, still.info.width, still.info.height) == ("raw", *upright.size)
    assert still.rgb().shape == np.asarray(upright).shape
    assert bits_apart(data, np.asarray(upright)) <= MODEL.radius / 2


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_raw_files_large_preview_stands_for_it(orientation):
    preview = np.asarray(Image.fromarray(RGB).resize((1200, 800)))
    data = dng(photo("chelsea", 300), orientation, preview)
    assert bits_apart(data, np.asarray(ImageOps.exif_transpose(turned(orientation)))) <= 12


def test_a_phones_200_megapixels_are_read_and_pillow_keeps_its_limit():
    limit, file = Image.MAX_IMAGE_PIXELS, io.BytesIO()
    Image.fromarray(RGB).convert("L").resize((16320, 12240), Image.Resampling.NEAREST).save(file, "JPEG", quality=30)
    assert bits_apart(file.getvalue(), RGB) <= 24
    assert limit == Image.MAX_IMAGE_PIXELS


@pytest.mark.parametrize("format", ["JPEG2000", "PPM", "ICO", "TGA", "PCX", "DDS", "SGI", "QOI"])
def test_media_without_a_decoder_is_told_from_other_files(format):
    data = encoded(RGB[:64, :64], format)
    with pytest.raises(UnreadableMedia) as error:
        fingerprint(data)
    assert is_media(data[:1024]) and error.value.status == "unsupported"


@pytest.mark.parametrize(
    "text", [b"P1 is a priority", b"<!DOCTYPE html><html><svg >", b"%PDF-1.4", bytes(1024), b"BIKE"]
)
def test_documents_are_not_media(text):
    assert not is_media(text)


@pytest.mark.parametrize("muxer", [{}, {"live": "1"}])
def test_joined_matroska_files_are_read_to_the_end(muxer):
    frames, options = numbered(240), {at: {"g": "24", "crf": str(18 + at // 20 * (not muxer))} for at in (0, 80, 160)}
    data = b"".join(written(frames[at : at + 80], "matroska", options=own, muxer=muxer) for at, own in options.items())
    with opened(io.BytesIO(data)) as video:
        assert [number_of(video.rgb(shown.frame)) for shown in video.every_frame()] == list(range(240))
        assert number_of(video.frame_at(7.52)) == 180
        assert video.info.duration_s == (None if muxer else pytest.approx(10, abs=0.02))
    assert fingerprint(data).status == "ok"


def test_a_video_whose_metadata_is_not_utf8_is_read():
    data = written(numbered(24), "matroska")
    assert b"Lavf" in data and fingerprint(data.replace(b"Lavf", b"\xff\xfe\xe9f")).status == "ok"


def test_a_wrong_call_to_a_decoder_is_no_verdict(monkeypatch):
    data, real_open = written(numbered(5)), av.open
    monkeypatch.setattr(av, "open", lambda *given, **named: real_open(*given, **named, withdrawn=True))
    with pytest.raises(SetupError, match="TypeError.*withdrawn"):
        fingerprint(data)


def test_a_fault_in_our_features_is_no_verdict(monkeypatch):
    monkeypatch.setattr("mediaprint.features.gradient.CROPS", ((0, 1),))
    with pytest.raises(SetupError, match=r"ValueError.*gradient.*\.py"):
        fingerprint(encoded(RGB))


def test_a_missing_codec_is_no_verdict(monkeypatch):
    data = encoded(RGB, "JPEG")
    for name in ("jpeg_decoder", "jpeg_encoder"):
        monkeypatch.delattr(JpegImagePlugin.Image.core, name)
    with pytest.raises(SetupError, match="no JPEG codec"):
        fingerprint(data)
