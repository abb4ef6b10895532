"""The tensor paper's preprocessing (section 2.1): three views of a picture, cut into keyed blocks."""

import hashlib

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL import Image

PICTURE_SIDE = 512
VIEW_SIDE = PICTURE_SIDE // 2
BLUR_SIGMA = 6.0
# Rows give Y, 0.713 (R - Y) and 0.564 (B - Y), from 8-bit RGB.
_LUMA = np.array([0.299, 0.587, 0.114])
_TO_LUMA_CHROMA = np.stack([_LUMA, 0.713 * ([1, 0, 0] - _LUMA), 0.564 * ([0, 0, 1] - _LUMA)]) / 255

BLOCK_ENERGY = 0.2  # the mean squared length of a block, in a view with plenty of contrast
FAINT_CONTRAST = np.array([0.02, 0.02, 0.035], np.float32)  # a fainter view stays faint, and so does its noise
BLANK_CONTRAST = 0.002  # half a grey level


def views_of(rgb: np.ndarray) -> np.ndarray:
    """Structure, edges and colour, as (view, row, column)."""
    # Pillow's bilinear filter widens as it shrinks; OpenCV's skips pixels, and turns fine patterns into coarse ones.
    square = Image.fromarray(rgb).resize((PICTURE_SIDE, PICTURE_SIDE), Image.Resampling.BILINEAR)
    planes = cv2.split(cv2.transform(np.asarray(square, np.float32), _TO_LUMA_CHROMA))
    luma, red, blue = (cv2.GaussianBlur(plane, (0, 0), BLUR_SIGMA) for plane in planes)
    edges = cv2.magnitude(cv2.Sobel(luma, cv2.CV_32F, 1, 0), cv2.Sobel(luma, cv2.CV_32F, 0, 1)) / 8
    views = luma, edges, cv2.magnitude(red, blue)
    return np.stack([cv2.resize(view, (VIEW_SIDE, VIEW_SIDE), interpolation=cv2.INTER_AREA) for view in views])


def block_corners(key: int, count: int, block_size: int) -> np.ndarray:
    """The (row, column) of each block. SHAKE-256 draws them, since NumPy may change its generators."""
    stream = hashlib.shake_256(f"mediaprint tensor {key}".encode()).digest(8 * count)
    return np.frombuffer(stream, "<u4").reshape(count, 2) % (VIEW_SIDE - block_size + 1)


def gram_matrices(views: np.ndarray, corners: np.ndarray, block_size: int) -> np.ndarray | None:
    """FᵀF per view, where F has one centred and scaled block in each column (equation 1). None if all are flat."""
    grams = np.stack([_mean_products(view, corners, block_size) for view in views])
    mean_squares = np.trace(grams, axis1=1, axis2=2) / len(corners)
    if mean_squares.max() < BLANK_CONTRAST**2:
        return None
    return grams * (BLOCK_ENERGY / (mean_squares + FAINT_CONTRAST**2))[:, None, None]


def _mean_products(view: np.ndarray, corners: np.ndarray, block_size: int) -> np.ndarray:
    windows = sliding_window_view(view, (block_size, block_size))
    blocks = windows[corners[:, 0], corners[:, 1]].reshape(len(corners), -1)
    blocks -= blocks.mean()
    return blocks @ blocks.T / block_size**2
