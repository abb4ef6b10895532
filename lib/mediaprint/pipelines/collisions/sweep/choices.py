"""From the trials to what each model and radius would cost at the planned size, and which to take."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from mediaprint.pipelines.collisions.sweep.trial import Trial
from mediaprint.pipelines.join.plan import JoinSize
from mediaprint.pipelines.join.planner import expected_seconds
from mediaprint.wording import rounded

# Verifying one false candidate costs about as much as fingerprinting the file that met it.
AFFORDABLE_CANDIDATES = 1.0
USABLE_SHARE = 0.01  # a look-up that meets more of the corpus than this is no search


@dataclass(frozen=True)
class Goal:
    items: float  # pictures, or segments of video
    recall: float
    images: float = 0.0
    hours: float = 0.0

    @property
    def size(self) -> str:
        if self.images:
            return f"{self.images:,.0f} pictures"
        return f"{self.hours:,.{0 if self.hours >= 10 else 2}f} hours of video"

    @property
    def usable_candidates(self) -> float:
        return max(AFFORDABLE_CANDIDATES, USABLE_SHARE * self.items)


class Choice(NamedTuple):
    """One model at one radius, at the planned size."""

    model: str
    method: str | None
    bits: int
    radius: int
    recall: float
    false_candidates: float  # for each look-up
    false_candidates_low: float
    false_candidates_high: float
    extrapolated: bool
    storage_gb: float
    join_core_hours: float
    chosen: bool  # this model's least radius that reaches the recall

    @property
    def planned_candidates(self) -> float:
        """An extrapolation cannot foresee look-alikes that the sample lacks, so no advice rests on one."""
        return self.false_candidates_high if self.extrapolated else self.false_candidates


def choices_of(trial: Trial, goal: Goal) -> Iterator[Choice]:
    """Every radius that a model may have, which is under half of its bits."""
    model, radii = trial.model, range((trial.model.bits + 1) // 2)
    chosen = next((radius for radius in radii if trial.recall[radius] >= goal.recall), radii[-1])
    probes, codes = round(goal.items * trial.probes), round(goal.items * trial.codes)
    for radius in radii:
        yield Choice(
            model.name,
            model.training.get("method"),
            model.bits,
            radius,
            float(trial.recall[radius]),
            *trial.unrelated.share_within(radius).times(goal.items),
            trial.unrelated.is_extrapolated(radius),
            codes * model.code_bytes / 1e9,
            expected_seconds(JoinSize(model.bits, radius, probes, codes, slots=1)) / 3600,
            radius == chosen,
        )


def recommended(choices: Sequence[Choice], goal: Goal, in_use: str) -> Choice:
    """The shortest code that reaches the recall at a bearable cost, or at one within the interval of the least.

    At one length the model in use comes first, since another means indexing again.
    """
    reaching = [
        each
        for each in choices
        if each.chosen and each.recall >= goal.recall and each.false_candidates <= goal.usable_candidates
    ]
    if not reaching:
        return _best_of_the_cheap(choices, goal)
    fewest = min(reaching, key=lambda choice: choice.planned_candidates)
    is_cheap = fewest.planned_candidates <= AFFORDABLE_CANDIDATES
    bar = AFFORDABLE_CANDIDATES if is_cheap else fewest.false_candidates_high
    good = (choice for choice in reaching if choice.planned_candidates <= bar)
    return min(good, key=lambda choice: (choice.bits, choice.model != in_use, choice.planned_candidates))


def _best_of_the_cheap(choices: Sequence[Choice], goal: Goal) -> Choice:
    """The greatest recall at one false candidate a look-up, or at fewer than the sample can measure."""
    cheap = [
        each
        for each in choices
        if each.false_candidates <= (goal.usable_candidates if each.extrapolated else AFFORDABLE_CANDIDATES)
    ]
    return max(
        cheap or [min(choices, key=lambda each: each.false_candidates)],
        key=lambda each: (each.recall, -each.bits, -each.radius),
    )


def advice(choices: Sequence[Choice], best: Choice, goal: Goal) -> str:
    wanted = f"{100 * goal.recall:g}% recall among {goal.size}"
    if best.recall < goal.recall or best.false_candidates > goal.usable_candidates:
        return f"Nothing gives {wanted} without meeting over 1% of the corpus. Instead, use {_described(best)}."
    cheap = _best_of_the_cheap(choices, goal)
    saves = (
        cheap.recall < best.recall and cheap.planned_candidates < best.planned_candidates / 2 > AFFORDABLE_CANDIDATES
    )
    return f"For {wanted}, use {_described(best)}." + f" A cheaper choice is {_described(cheap)}." * saves


def _described(choice: Choice) -> str:
    low, high = rounded(choice.false_candidates_low), rounded(choice.false_candidates_high)
    cost = f"up to {high}" if choice.extrapolated else f"{rounded(choice.false_candidates)} ({low} to {high})"
    return (
        f"{choice.model} ({choice.bits} bits) at radius {choice.radius}: "
        f"it finds {choice.recall:.1%} of edited copies, with {cost} false candidates a look-up"
    )
