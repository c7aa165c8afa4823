"""Each verdict again under each variant of the study.

A verdict is stable if it is the same under all of them. Otherwise it depends on those that differ.
"""

from dataclasses import dataclass, replace

from study.analysis.advice import Advice, advise
from study.analysis.claims import NOT_TESTED, JudgedClaim, judge_claims
from study.analysis.comparison import Comparison
from study.analysis.evidence import Evidence

BASE = ""  # the study's own protocol


@dataclass(frozen=True)
class ClaimByVariant:
    judged: dict[str, JudgedClaim]

    @property
    def default(self) -> JudgedClaim:
        return self.judged[BASE]

    @property
    def is_tested(self) -> bool:
        return self.default.verdict != NOT_TESTED

    @property
    def depends_on(self) -> list[str]:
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
    advice: dict[str, Advice]

    @property
    def depends_on(self) -> list[str]:
        return [v for v, a in self.advice.items() if winner(a) != winner(self.advice[BASE])]


def winner(advice: Advice) -> int | None:
    """The learner that is shown to beat the baseline and every other, if there is one."""
    has_won = advice.beats_baseline and len(advice.those("better")) == len(advice.rivals)
    return advice.leader if has_won else None


def variants_of(evidence: Evidence, dataset: str | None = None) -> list[str]:
    """The base, then those that change a trial: one that changes none would prove nothing."""
    keys: dict[str, set[str]] = {BASE: set()}
    for cell, trial in evidence.run.plan.items():
        if dataset in (None, cell.dataset):
            keys.setdefault(cell.variant, set()).add(trial.key)
    return [BASE, *(variant for variant in keys if keys[variant] != keys[BASE])]


def claims_by_variant(evidence: Evidence) -> list[ClaimByVariant]:
    """Without the claims that name a variant themselves."""
    judged = {variant: judge_claims(evidence, variant) for variant in variants_of(evidence)}
    return [
        ClaimByVariant({variant: claims[place] for variant, claims in judged.items()})
        for place, claim in enumerate(evidence.run.study.claims)
        if not any(arm.variant for check in claim.checks for arm in check.arms)
    ]


def advice_by_variant(comparison: Comparison) -> dict[str, AdviceByVariant]:
    """For each dataset that some variant changes."""
    evidence = comparison.evidence
    under = {variant: replace(comparison, variant=variant) for variant in variants_of(evidence)}
    return {
        name: AdviceByVariant({variant: advise(under[variant], name) for variant in variants})
        for name in comparison.datasets
        if len(variants := variants_of(evidence, name)) > 1
    }
