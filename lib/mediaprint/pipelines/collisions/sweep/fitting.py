"""A model for each method and code length, from the training part of the sample."""

import logging
from collections.abc import Iterator, Sequence

from mediaprint.errors import MediaprintError
from mediaprint.features.contract import Features
from mediaprint.models.model import Model
from mediaprint.models.trained import trained_model
from mediaprint.pipelines.collisions.sweep.study import Item
from mediaprint.projection.recipe import Recipe
from mediaprint.projection.training_set import TrainingSet

log = logging.getLogger(__name__)


def fitted_models(
    features: Features, items: Sequence[Item], methods: Sequence[str], lengths: Sequence[int]
) -> Iterator[Model]:
    """A method that cannot give one length is not asked for a longer one."""
    learnt = TrainingSet()
    for item in items:
        learnt.contents.add(item.vectors.values[item.vectors.variant == 0])
        for changes in item.changes:
            learnt.changes.add(changes)
    for method in methods:
        for bits in sorted(lengths):
            try:
                yield trained_model(f"{method}-{bits}", features, Recipe(method, bits), learnt.contents, learnt.changes)
            except MediaprintError as error:
                log.warning("The sweep leaves out %s from %d bits on. %s", method, bits, error)
                break
