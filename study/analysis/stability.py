"""Sensitivity analysis: each verdict again under each variant of the study, such as a new seed.

A verdict is stable if it is the same under all of them. Otherwise it depends on those that differ.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

from study.analysis.advice import Advice, advise
from study.analysis.claims import NOT_TESTED, JudgedClaim, judge_claims
from study.analysis.comparison import Comparison
from study.analysis.evidence import Evidence
from study.core.trial import Cell
from study.studies.definition import Arm, ClaimPart

BASE = ""  # the study's own protocol


@dataclass(frozen=True)
class ClaimByVariant:
    """One claim, judged under the study's own protocol and under each variant."""

    judged: dict[str, JudgedClaim]
    is_varied: bool  # whether any variant changes a trial on which the claim rests

    @property
    def default(self) -> JudgedClaim:
        return self.judged[BASE]

    @property
    def is_tested(self) -> bool:
        """Whether it can be called stable, or not stable."""
        return self.is_varied and all(j.verdict != NOT_TESTED for j in self.judged.values())

    @property
    def depends_on(self) -> list[str]:
        """The variants under which the verdict is another."""
        return [v for v, j in self.judged.items() if j.verdict != self.default.verdict]

    @property
    def other_verdicts(self) -> dict[str, list[str]]:
        """Each verdict that is not the default's, and the variants that give it."""
        found: dict[str, list[str]] = {}
        for variant in self.depends_on:
            found.setdefault(self.judged[variant].verdict, []).append(variant)
        return found


@dataclass(frozen=True)
class AdviceByVariant:
    """One dataset's verdict, under the study's own protocol and under each variant."""

    advice: dict[str, Advice]

    @property
    def depends_on(self) -> list[str]:
        """The variants under which the winner is another."""
        return [v for v, a in self.advice.items() if winner(a) != winner(self.advice[BASE])]


def winner(advice: Advice) -> int | None:
    """The learner that is shown to beat the baseline and every other, if there is one."""
    has_won = advice.beats_baseline and len(advice.rivals_with("better")) == len(advice.rivals)
    return advice.leader if has_won else None


def variants_of(evidence: Evidence, among: Callable[[Cell], bool] = lambda _: True) -> list[str]:
    """List the base, then the variants that change one of these trials. Others prove nothing."""
    keys: dict[str, set[str]] = {BASE: set()}
    for cell, trial in evidence.run.plan.items():
        if among(cell) and not trial.withheld:
            keys.setdefault(cell.variant, set()).add(trial.key)
    return [BASE, *(variant for variant in keys if keys[variant] != keys[BASE])]


def _changing(evidence: Evidence, arms: list[Arm], datasets: list[str]) -> list[str]:
    """The base, and the variants that change a trial of these arms."""
    used = {(arm.experiment, learner) for arm in arms for learner in arm.learner}
    return variants_of(
        evidence, lambda cell: (cell.experiment, cell.learner) in used and cell.dataset in datasets
    )


def has_fixed_test_rows(evidence: Evidence, dataset: str) -> bool:
    """Whether all variants score the same splits, as with a test file or blocks in time."""
    splits: dict[str, set[tuple[int, ...]]] = {}
    for cell in evidence.run.plan:
        if cell.dataset == dataset and (record := evidence.run.record(cell)):
            splits.setdefault(cell.variant, set()).add(tuple(record.rows))
    return all(rows == splits[BASE] for rows in splits.values())


def _is_varied(evidence: Evidence, check: ClaimPart) -> bool:
    datasets = [check.dataset] if check.dataset else evidence.datasets(task=check.task)
    return len(_changing(evidence, check.arms, datasets)) > 1


def claims_by_variant(evidence: Evidence) -> list[ClaimByVariant]:
    """Judge each claim under every variant, except the claims that name a variant themselves."""
    judged = {variant: judge_claims(evidence, variant) for variant in variants_of(evidence)}
    return [
        ClaimByVariant(
            {variant: claims[place] for variant, claims in judged.items()},
            any(_is_varied(evidence, check) for check in claim.checks),
        )
        for place, claim in enumerate(evidence.run.study.claims)
        if not claim.names_a_variant
    ]


def advice_by_variant(comparison: Comparison) -> dict[str, AdviceByVariant]:
    """Give the verdict under every variant, for each dataset that some variant changes."""
    evidence = comparison.evidence
    under = {variant: replace(comparison, variant=variant) for variant in variants_of(evidence)}
    return {
        name: AdviceByVariant({variant: advise(under[variant], name) for variant in variants})
        for name in comparison.datasets
        if len(variants := _changing(evidence, comparison.arms, [name])) > 1
    }
