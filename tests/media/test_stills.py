"""Reading pictures as users save them."""

import io
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

from corpus import photo
from mediaprint.errors import UnreadableMedia
from mediaprint.media.headers import MAX_BYTES
from mediaprint.media.opening import open_media
from mediaprint.media.progressive import block_means_only
from mediaprint.media.stills import Still
from mediaprint.models.catalog import builtin_model
from photo_copies import jpeg, saved, scaled

FORMATS = {name.upper(): name for name in ("jpeg", "png", "webp", "avif", "tiff", "bmp", "gif")} | {"HEIF": "heic"}
PICTURE = photo("coffee").resize((240, 160), Image.Resampling.LANCZOS)


def fingerprint(data):
    return builtin_model("gradient").fingerprint(open_media(io.BytesIO(data)))


def bits_apart(one, other):
    return int(np.bitwise_count(fingerprint(one).codes[0] ^ fingerprint(other).codes[0]).sum())


def error_of(pixels, expected):
    return np.abs(pixels.astype(int) - np.asarray(expected)).mean()


def verdict(data):
    with pytest.raises(UnreadableMedia) as error:
        fingerprint(data)
    return error.value


@pytest.mark.parametrize("format", FORMATS)
def test_each_format_is_read_by_its_content(format):
    still = open_media(io.BytesIO(data := saved(PICTURE, format)))
    assert (still.info.format, still.info.width, still.info.height) == (FORMATS[format], 240, 160)
    assert error_of(still.rgb(), PICTURE) < 5
    assert bits_apart(data, saved(PICTURE)) <= 12


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF", "HEIF"])
@pytest.mark.parametrize("orientation", range(2, 9))
def test_exif_orientation_is_applied_once(format, orientation):
    stored = PICTURE.resize((96, 64))
    stored.getexif()[0x0112] = orientation
    upright = ImageOps.exif_transpose(stored)
    still = Still(saved(stored, format, exif=stored.getexif().tobytes()))
    assert (still.info.width, still.info.height) == upright.size
    assert error_of(still.rgb(), upright) < 7
    assert error_of(still.grey(64), upright.convert("L")) < 7


def test_damaged_exif_does_not_hide_the_picture():
    assert bits_apart(saved(PICTURE, "JPEG", exif=b"Exif\0\0garbage"), saved(PICTURE, "JPEG")) == 0


@pytest.mark.parametrize(
    ("mode", "format"),
    [("CMYK", "JPEG"), ("CMYK", "TIFF"), ("LAB", "TIFF"), ("P", "PNG"), ("LA", "PNG"), ("RGBA", "WEBP"), ("1", "PNG")],
)
def test_pixel_modes(mode, format):
    assert bits_apart(saved(PICTURE.convert(mode), format), saved(PICTURE)) <= 24


@pytest.mark.parametrize(
    ("kind", "gain", "format"), [("u2", 257, "PNG"), ("u2", 4, "PNG"), (">u2", 257, "TIFF"), ("f4", 1 / 255, "TIFF")]
)
def test_deep_grey_is_scaled_and_not_clipped(kind, gain, format):
    deep = (np.asarray(PICTURE.convert("L"), float) * gain).astype(kind)
    assert bits_apart(saved(Image.fromarray(deep), format), saved(PICTURE)) <= 6


@pytest.mark.parametrize(("ink", "ground"), [("black", "white"), ("white", "black")])
def test_art_on_a_clear_ground_is_seen(ink, ground):
    art, flat = Image.new("RGBA", PICTURE.size, ink), Image.new("RGB", PICTURE.size, ground)
    art.putalpha(PICTURE.convert("L").point(lambda level: 255 * (level > 100)))
    flat.paste(art, mask=art)
    assert bits_apart(saved(art), saved(flat)) == 0


@pytest.mark.parametrize("colour", [(0, 0, 0, 255), (200, 30, 30, 255), (9, 9, 9, 0)])
def test_a_blank_picture_has_no_code(colour):
    assert len(fingerprint(saved(Image.new("RGBA", (80, 60), colour))).codes) == 0


@pytest.mark.parametrize("size", [(2, 2), (1, 300), (3000, 2), (7, 5)])
def test_tiny_and_thin_pictures_have_codes(size):
    assert len(fingerprint(saved(PICTURE.resize(size))).codes)


def test_an_animated_gif_is_a_video():
    data = saved(PICTURE, "GIF", save_all=True, append_images=[ImageOps.mirror(PICTURE)], duration=500)
    assert open_media(io.BytesIO(data)).info.kind == "video"


def test_a_large_progressive_jpeg_reads_like_a_baseline_one():
    large = scaled(PICTURE, 5)
    progressive = saved(large, "JPEG", quality=85, progressive=True, restart_marker_rows=1)
    assert len(block_means_only(progressive)) < len(progressive) / 2
    assert error_of(Still(progressive).grey(96), Still(jpeg(large, 85)).grey(96)) < 1
    assert verdict(progressive[: len(progressive) * 3 // 4]).status == "corrupt"


@pytest.mark.parametrize("progressive", [False, True])
def test_a_jpeg_may_have_bytes_after_its_end(progressive):
    data = saved(scaled(PICTURE, 5), "JPEG", progressive=progressive)
    assert bits_apart(data + b"\xff\xda trailer", data) == 0


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("share", [0.005, 0.6])
def test_a_truncated_file_is_corrupt(format, share):
    data = saved(PICTURE, format)
    assert verdict(data[: max(40, int(len(data) * share))]).status == "corrupt"


@pytest.mark.parametrize(
    ("data", "status"), [(b"", "empty"), (b"<html>404</html>", "not_media"), (b"BMW parts list" * 9, "not_media")]
)
def test_other_files_get_their_cause(data, status):
    assert verdict(data).status == status


def test_too_many_pixels_are_refused_from_the_header():
    data = bytearray(saved(PICTURE))
    data[16:24] = struct.pack(">II", 10_000, 9_000)
    data[29:33] = struct.pack(">I", zlib.crc32(data[12:29]))
    error = verdict(bytes(data))
    assert error.status == "too_large" and "10000x9000" in error.cause


def test_too_many_bytes_are_refused_unread(tmp_path):
    with (tmp_path / "huge.png").open("w+b") as file:
        file.write(saved(PICTURE))
        file.truncate(MAX_BYTES + 1)
        file.seek(0)
        with pytest.raises(UnreadableMedia, match="over the limit of 256 MiB"):
            open_media(file)


def test_loss_follows_the_compression():
    files = [saved(PICTURE, "WEBP", lossless=True, exif=b"Exif\0\0"), jpeg(PICTURE, 95), jpeg(PICTURE, 30)]
    lossless, fine, coarse = (Still(data).info.loss for data in files)
    assert 0 == lossless < fine < 2 and coarse > 20
