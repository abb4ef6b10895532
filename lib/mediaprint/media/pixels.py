"""Any of Pillow's pixel modes as the 8-bit picture that a viewer shows."""

import cv2
import numpy as np
from PIL import Image

_LIGHT_ART = 224


def is_deep(image: Image.Image) -> bool:
    """Whether it holds 16-bit, 32-bit or floating-point grey."""
    return image.mode.startswith(("I", "F"))


def flattened(image: Image.Image, mode: str) -> Image.Image:
    """In mode "L" or "RGB", without transparency."""
    if is_deep(image):
        image = Image.fromarray(_eight_bits(np.asarray(image)))
    elif image.mode == "LAB":  # Pillow has no direct way from here to grey
        image = image.convert("RGB")
    elif image.has_transparency_data:
        return _on_a_ground(image if image.mode == "RGBA" else image.convert("RGBA"), mode)
    return image if image.mode == mode else image.convert(mode)


def _on_a_ground(image: Image.Image, mode: str) -> Image.Image:
    """Clear parts become white, unless all of the art would vanish on white."""
    art, alpha = image.convert(mode), image.getchannel("A")
    for ground in ("white", "black"):
        flat = Image.new(mode, image.size, ground)
        flat.paste(art, mask=alpha)
        if np.min(flat.getextrema()) < _LIGHT_ART:
            break
    return flat


def _eight_bits(values: np.ndarray) -> np.ndarray:
    """16-bit levels scale as they do on screen. Measurements, which fill little of their range, are stretched."""
    if values.dtype.kind == "u" and values.max() >= 1 << 12:
        return (values >> 8).astype(np.uint8)
    levels = np.nan_to_num(values.astype(np.float32), copy=False, posinf=0, neginf=0)
    return cv2.normalize(levels, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)  # type: ignore[call-overload]
