"""A model from the summary of its training set."""

import math
from dataclasses import asdict, replace
from itertools import accumulate

from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features
from mediaprint.models.model import Model
from mediaprint.projection.fitting import fit_basis, joined, row_scales
from mediaprint.projection.recipe import Recipe
from mediaprint.projection.summary import Summary

CHANCE_PAIRS = 1_000_000
LOCAL_BITS = 128  # the look-up of local codes compares two machine words


def trained_model(
    name: str,
    features: Features,
    recipe: Recipe,
    contents: Summary,
    changes: Summary | None = None,
    radius: int | None = None,
) -> Model:
    shape, symmetries = features.matrix_shape, getattr(features, "symmetries", None)
    parts = [
        fit_basis(replace(recipe, bits=bits), contents, changes, matrix_shape=shape, symmetries=symmetries)
        for bits in _part_sizes(features, recipe)
    ]
    basis = joined(*parts) if len(parts) > 1 else parts[0]
    training = {**asdict(recipe), "vectors": contents.count, "edited_vectors": changes.count if changes else 0}
    training["keyed"] = bool(training.pop("key"))  # the key may be a secret
    if shape and contents.spread:
        training["row_scales"] = [float(f"{scale:.6g}") for scale in row_scales(contents.spread, shape)[:: shape[1]]]
    return Model(name, features, recipe.bits, checked_radius(radius, recipe.bits), basis, training)


def _part_sizes(features: Features, recipe: Recipe) -> tuple[int, ...]:
    if not features.cell_bits:
        return (recipe.bits,)
    if recipe.method != "robust" or recipe.bits != LOCAL_BITS:
        raise MediaprintError(f"{features.name} features need --method robust and --bits {LOCAL_BITS}.")
    return features.cell_bits, recipe.bits - features.cell_bits


def checked_radius(radius: int | None, bits: int) -> int:
    """Unless given: as far as one pair of random codes in a million reaches, up to a quarter of the bits."""
    if radius is None:
        within = accumulate(math.comb(bits, distance) for distance in range(bits // 4 + 1))
        return max(0, sum(codes * CHANCE_PAIRS <= 2**bits for codes in within) - 1)
    if not 0 <= radius < bits / 2:
        raise MediaprintError(f"The radius must be from 0 to under half of the code's {bits} bits, not {radius}.")
    return radius
