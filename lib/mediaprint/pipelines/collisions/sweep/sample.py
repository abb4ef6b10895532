"""Sharing out a sample's files between training and testing, and a video's segments over its length."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mediaprint.models.model import Model
from mediaprint.pipelines.collisions.hidden_copies import copies_among
from mediaprint.pipelines.collisions.sweep.study import SEGMENT_S, Item, Role, Task
from mediaprint.pipelines.collisions.sweep.trial import lookup_distances


class Sizes(NamedTuple):
    """In pictures, or in segments of video."""

    sample: int
    edited_for_training: int
    edited_for_testing: int


SIZES = {"image": Sizes(4500, 300, 150), "video": Sizes(300, 40, 20)}
TRAINING_EVERY = 3


def tasks_for(durations_s: Sequence[float | None], sizes: Sizes, trains: bool, trains_on_edits: bool) -> list[Task]:
    """A task for each file, which come in random order. No file is both trained and tested on."""
    edits_left = {Role.TRAINING: sizes.edited_for_training * trains_on_edits, Role.TESTING: sizes.edited_for_testing}
    share = sizes.sample / max(1, sum(_segments_in(seconds) for seconds in durations_s))
    tasks = []
    for number, seconds in enumerate(durations_s):
        role = Role.TRAINING if trains and number % TRAINING_EVERY == 1 else Role.TESTING
        whole = _segments_in(seconds)
        count = min(whole, max(1, round(share * whole)))
        starts = tuple(SEGMENT_S * int((index + 0.5) * whole / count) for index in range(count))
        tasks.append(Task(role, edits_left[role] > 0, starts))
        edits_left[role] -= count if role == Role.TRAINING else 1
    return tasks


def without_copies(judge: Model, items: list[Item], is_video: bool) -> list[Item]:
    """The items that verification does not show to be copies of an earlier one."""
    prints = {number: item.evidence for number, item in enumerate(items) if item.evidence and len(item.evidence.codes)}
    if len(prints) < 2:
        return items
    apart = lookup_distances(judge, [*prints.values()], [each.codes for each in prints.values()], is_video)
    apart, numbers = np.minimum(apart, apart.T), list(prints)
    near = np.argwhere(np.triu(apart <= judge.radius, 1))
    pairs = ((numbers[left], numbers[right]) for left, right in near[np.argsort(apart[tuple(near.T)], kind="stable")])
    copies = copies_among(judge, prints, ((a, b) for a, b in pairs if items[a].media_id != items[b].media_id))
    return [item for number, item in enumerate(items) if number not in copies]


def _segments_in(seconds: float | None) -> int:
    return max(1, int((seconds or 0) // SEGMENT_S))
