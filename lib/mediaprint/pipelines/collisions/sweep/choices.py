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


@dataclass(frozen=True)
class Goal:
    items: float  # pictures, or segments of video
    recall: float
    size: str  # in words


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
    chosen = [choice for choice in choices if choice.chosen]
    if not (reaching := [choice for choice in chosen if choice.recall >= goal.recall]):
        return max(chosen, key=lambda choice: (choice.recall, -choice.false_candidates))
    fewest = min(reaching, key=lambda choice: choice.planned_candidates)
    is_cheap = fewest.planned_candidates <= AFFORDABLE_CANDIDATES
    bar = AFFORDABLE_CANDIDATES if is_cheap else fewest.false_candidates_high
    good = (choice for choice in reaching if choice.planned_candidates <= bar)
    return min(good, key=lambda choice: (choice.bits, choice.model != in_use, choice.planned_candidates))


def advice(choices: Sequence[Choice], best: Choice, goal: Goal) -> str:
    if best.recall >= goal.recall:
        sentences = [f"For {_percent(goal.recall)} recall among {goal.size}, use {_described(best)}."]
    else:
        sentences = [f"Nothing reaches {_percent(goal.recall)} recall. The nearest is {_described(best)}."]
    sentences.append(
        f"A look-up meets {rounded(best.false_candidates)} false candidates "
        f"({rounded(best.false_candidates_low)} to {rounded(best.false_candidates_high)})."
    )
    if best.extrapolated:
        sentences.append("That is extrapolated, since the sample has hardly a pair so near: plan with the upper end.")
    affordable = [choice for choice in choices if choice.planned_candidates <= AFFORDABLE_CANDIDATES]
    if best.planned_candidates > AFFORDABLE_CANDIDATES and affordable:
        other = max(affordable, key=lambda choice: (choice.recall, -choice.bits, -choice.radius))
        sentences.append(f"With at most one, the best is {_described(other)}.")
    return " ".join(sentences)


def _described(choice: Choice) -> str:
    return f"{choice.model} ({choice.bits} bits) at radius {choice.radius}, which finds {choice.recall:.1%}"


def _percent(share: float) -> str:
    return f"{100 * share:g}%"
