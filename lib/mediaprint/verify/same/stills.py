"""The `same` test: two files show one picture, and differ only as resizing and compression make them. Doubt says no."""

import hashlib

import cv2
import numpy as np
from PIL import Image

from mediaprint.errors import UnreadableMedia
from mediaprint.fingerprint import MediaInfo
from mediaprint.media.headers import decoding
from mediaprint.media.pixels import is_deep
from mediaprint.media.stills import Still
from mediaprint.media.unseen import holds_unseen_content
from mediaprint.verify.same.differences import Allowance, chroma_agrees, luma_agrees
from mediaprint.verify.same.resampling import shrunk_like
from mediaprint.verify.same.small_print import has_print, is_page

# Two pictures of this size fit in a worker's memory.
MAX_JPEG_MEGAPIXELS, MAX_MEGAPIXELS = 52, 26
_SMALLEST_RESIZED_SIDE = 48
_COARSEST_LOSS = 32.0  # coarser files get no more allowance than this
_COARSEST_PRINT_LOSS = 17.0
_RESAVED_SHARE = 0.4
_ILLEGIBLE_SCALE = 0.45
_PALETTE_MEAN_MISS, _PALETTE_WORST_MISS, _PALETTE_LOSS = 5, 24, 16.0


def same_still(a: Still, b: Still) -> bool:
    large, small = sorted((a, b), key=lambda still: (still.info.width, still.info.height), reverse=True)
    if not is_one_shape(large.info, small.info) or _is_too_large(large.info) or _is_too_large(small.info):
        return False
    try:
        with decoding(large.info.format):
            if holds_unseen_content(large) or holds_unseen_content(small):
                return False
            if _must_be_equal(large, small):
                return _pixel_digests(large) == _pixel_digests(small) and np.array_equal(large.rgb(), small.rgb())
        return _looks_the_same(large, small)
    except UnreadableMedia:  # such as a damaged later page, which indexing never reads
        return False


def is_one_shape(large: MediaInfo, small: MediaInfo) -> bool:
    """Whether one scale, and rounding, lead from one size to the other."""
    if (large.width, large.height) == (small.width, small.height):
        return True
    skew = abs(small.width * large.height - small.height * large.width)
    return skew <= large.width + large.height and min(small.width, small.height) >= _SMALLEST_RESIZED_SIDE


def _is_too_large(info: MediaInfo) -> bool:
    return info.width * info.height > 1e6 * (MAX_JPEG_MEGAPIXELS if info.format == "jpeg" else MAX_MEGAPIXELS)


def _must_be_equal(large: Still, small: Still) -> bool:
    """Files of several pages or frames get no allowance, and nor do measurements in more than 8 bits."""
    headers = large.header(), small.header()
    return any(getattr(image, "n_frames", 1) > 1 for image in headers) or all(map(is_deep, headers))


def _pixel_digests(still: Still) -> list[tuple[tuple[int, int], bytes]]:
    digests = []
    for page in still.pages():
        values = np.asarray(page if is_deep(page) else page.convert("RGBA"))
        values = values.astype(values.dtype.newbyteorder("="), copy=False)
        digests.append((page.size, hashlib.sha256(values.data).digest()))
    return digests


def _looks_the_same(large: Still, small: Still) -> bool:
    scale = small.info.width / large.info.width
    is_resized = (large.info.width, large.info.height) != (small.info.width, small.info.height)
    allowance = Allowance(min(max(large.info.loss * scale, small.info.loss), _COARSEST_LOSS), is_resized)
    if not is_resized and _is_exact(large) and _is_exact(small):
        return np.array_equal(large.rgb(), small.rgb()) and np.array_equal(large.alpha(), small.alpha())  # type: ignore[arg-type]
    if _pictures_agree(large, small, allowance):
        return True
    return not is_resized and (_is_paletted_copy(large, small) or _is_paletted_copy(small, large))


def _is_paletted_copy(copy: Still, original: Still) -> bool:
    """A palette misses rare colours by more than compression would, so give the original the same palette."""
    palette = copy.header()
    if palette.mode != "P" or copy.alpha() is not None or original.alpha() is not None:
        return False
    rgb = original.rgb()
    reduced = np.asarray(Image.fromarray(rgb).quantize(palette=palette, dither=Image.Dither.NONE).convert("RGB"))
    missed = cv2.absdiff(rgb, reduced)
    if missed.mean() > _PALETTE_MEAN_MISS or cv2.blur(missed, (13, 13)).max() > _PALETTE_WORST_MISS:
        return False
    if _is_grey(reduced) or is_page(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)):
        return False
    return _pictures_agree(Still.from_array(reduced), copy, Allowance(_PALETTE_LOSS, is_resized=False))


def _is_grey(rgb: np.ndarray) -> bool:
    return bool((rgb[..., 1:] == rgb[..., :1]).all())


def _pictures_agree(large: Still, small: Still, allowance: Allowance) -> bool:
    (luma, *chroma), (small_luma, *small_chroma) = _planes(large, small.info), _planes(small, small.info)
    if not all(chroma_agrees(*pair, allowance) for pair in zip(chroma, small_chroma, strict=True)):
        return False
    # Saving a JPEG again with its own quantiser changes little, so two frames of one camera differ by more.
    if not allowance.is_resized and large.info == small.info and large.info.format == "jpeg":
        tight = Allowance(_RESAVED_SHARE * allowance.loss, is_resized=False)
        if not luma_agrees(luma, small_luma, tight):
            return False
    return _plane_agrees(luma, small_luma, allowance) and _alphas_agree(large, small, allowance)


def _is_exact(still: Still) -> bool:
    """Whether the format stores pixels as they were given. A palette's loss was made before saving."""
    return not still.info.loss or still.header().mode == "P"


def _planes(still: Still, smaller: MediaInfo) -> list[np.ndarray]:
    """Luma at the picture's own size, and the two chroma planes at half the smaller picture's."""
    luma, *chroma = cv2.split(cv2.cvtColor(still.rgb(), cv2.COLOR_RGB2YCrCb))
    half = (smaller.width + 1) // 2, (smaller.height + 1) // 2
    return [luma, *(cv2.resize(plane, half, interpolation=cv2.INTER_AREA) for plane in chroma)]


def _plane_agrees(large: np.ndarray, small: np.ndarray, allowance: Allowance) -> bool:
    if np.array_equal(large, small):
        return True
    if not luma_agrees(shrunk_like(large, small) if allowance.is_resized else large, small, allowance):
        return False
    if len(small) < _ILLEGIBLE_SCALE * len(large):
        return not has_print(large)
    return not ((allowance.is_resized or allowance.loss > _COARSEST_PRINT_LOSS) and is_page(large))


def _alphas_agree(large: Still, small: Still, allowance: Allowance) -> bool:
    one, other = large.alpha(), small.alpha()
    if one is None or other is None:
        return one is other
    return _plane_agrees(one, other, allowance)
