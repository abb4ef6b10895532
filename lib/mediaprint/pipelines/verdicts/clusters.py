"""The rows of a plan that must be decided together."""

from collections.abc import Iterable, Mapping

from mediaprint.pipelines.verdicts.rulings import Rulings


class Joined:
    """Disjoint sets, each named by its least member."""

    def __init__(self, pairs: Iterable[tuple[str, str]] = ()) -> None:
        self._parent: dict[str, str] = {}
        for pair in pairs:
            self.join(*pair)

    def least(self, member: str) -> str:
        while (parent := self._parent.get(member, member)) != member:
            self._parent[member], member = self._parent.get(parent, parent), parent
        return member

    def join(self, one: str, other: str) -> None:
        low, high = sorted((self.least(one), self.least(other)))
        self._parent[high] = low


def clusters_of(rulings: Rulings, units: Mapping[str, str]) -> dict[str, str]:
    """The cluster of each unit. `units` has the group, or else the id, of each ruled content that the plan holds."""
    ends = ((units.get(one.media_id), units.get(one.other_media_id or "")) for one in rulings.copies)
    joined = Joined((one, other) for one, other in ends if one and other)
    return {unit: joined.least(unit) for unit in units.values()}
