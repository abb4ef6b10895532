"""The tensor paper's equations as they stand, with every matrix at full size: the oracle for the fast form."""

import numpy as np
from scipy import ndimage
from skimage.transform import resize
from tensorly import fold, unfold
from tensorly.decomposition import tucker


def plain_views(rgb):
    picture = resize(rgb / 255, (512, 512), order=1, mode="edge", anti_aliasing=False)
    red, green, blue = (ndimage.gaussian_filter(picture[..., channel], 6, mode="mirror") for channel in range(3))
    luma = 0.299 * red + 0.587 * green + 0.114 * blue
    edges = np.hypot(ndimage.sobel(luma, 0, mode="mirror"), ndimage.sobel(luma, 1, mode="mirror")) / 8
    chroma = np.hypot(0.713 * (red - luma), 0.564 * (blue - luma))
    return [view.reshape(256, 2, 256, 2).mean(axis=(1, 3)) for view in (luma, edges, chroma)]


def plain_data_matrices(views, corners, b):
    """Equation 1: a b² x N matrix per view."""
    matrices = []
    for view, faint in zip(views, (0.02, 0.02, 0.035), strict=True):
        f = np.stack([view[top : top + b, left : left + b].ravel() for top, left in corners], axis=1)
        f = f - f.mean()
        matrices.append(f * np.sqrt(0.2 / (b**2 * (np.mean(f**2) + faint**2))))
    return matrices


def plain_representation(data, gamma=1.0, mu=1.0, rho=1.5, rounds=5):
    """Equations 4 to 8, by ALM-ADM: the N x N x V tensor Z."""
    n, views = data[0].shape[1], range(len(data))
    inverses = [np.linalg.inv(f.T @ f + 3 * np.eye(n)) for f in data]
    z = np.stack([inverses[v] @ (data[v].T @ data[v]) for v in views], axis=2)
    y = [np.zeros_like(f) for f in data]
    alpha = [np.zeros_like(z) for _ in range(3)]
    for _ in range(rounds):
        misfit = [data[v] - data[v] @ z[..., v] for v in views]
        r = np.split(shrink_columns(np.vstack([misfit[v] + y[v] / mu for v in views]), 1 / mu), len(data))
        g = [fold(shrink_singular_values(unfold(z + alpha[t] / mu, t), gamma / mu), t, z.shape) for t in range(3)]
        y = [y[v] + mu * (misfit[v] - r[v]) for v in views]
        alpha = [alpha[t] + mu * (z - g[t]) for t in range(3)]
        mu *= rho
        pull = sum(g[t] - alpha[t] / mu for t in range(3))
        z = np.stack([inverses[v] @ (data[v].T @ (data[v] - r[v] + y[v] / mu) + pull[..., v]) for v in views], axis=2)
    return z


def shrink_columns(matrix, threshold):
    return matrix * np.maximum(1 - threshold / np.linalg.norm(matrix, axis=0), 0)


def shrink_singular_values(matrix, threshold):
    left, values, right = np.linalg.svd(matrix, full_matrices=False)
    return left * np.maximum(values - threshold, 0) @ right


def plain_hash(rgb, corners, b):
    """Equations 9 to 11."""
    z = plain_representation(plain_data_matrices(plain_views(rgb), corners, b))
    lengths = [np.linalg.norm(factor, axis=1) for factor in tucker(z, [1, 4, 1], n_iter_max=0, init="svd").factors]
    return np.concatenate([length > length.mean() for length in lengths])
