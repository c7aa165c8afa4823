"""Verdicts on a study's claims, by rules that its file fixes before any run."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from study.analysis.contrasts import Contrast
from study.analysis.evidence import Evidence, changed
from study.stats.paired_tests import Estimate, across_datasets, holm
from study.studies.definition import Claim, ClaimPart

NOT_TESTED = "not tested"
BORDERLINE_P = (0.01, 0.2)
RULES = {
    "close": "margin",
    "lower": "direction",
    "higher": "direction",
    "no-difference": "null",
    "mean-higher": "sign",
}
DRAWS = 500
PER_TASK = 10
TASKS = ("binary", "multiclass")


@dataclass(frozen=True)
class JudgedPart:
    """One part of a claim, with its estimate and its verdict."""

    check: ClaimPart
    estimate: Estimate
    is_adjusted: bool  # by Holm, over the claim's parts
    verdict: str

    @property
    def is_borderline(self) -> bool:
        """Whether its verdict turns on a p so near 0.05 that other splits could well change it."""
        low, high = BORDERLINE_P
        turns_on_p = RULES[self.check.expect] in ("direction", "null")
        return turns_on_p and self.verdict != NOT_TESTED and low <= (self.estimate.p or 0) <= high


@dataclass(frozen=True)
class JudgedClaim:
    """A claim, with the verdict on each of its parts."""

    number: int
    claim: Claim
    checks: list[JudgedPart]

    @property
    def verdict(self) -> str:
        """The worst of its parts' verdicts: a claim holds if all do, and falls if one does."""
        verdicts = {check.verdict for check in self.checks}
        worst_first = (NOT_TESTED, "contradicted", "inconclusive", "consistent", "supported")
        return next(verdict for verdict in worst_first if verdict in verdicts)

    @property
    def is_borderline(self) -> bool:
        """Whether other splits could well change the verdict.

        One borderline part can undo a claim that holds, but one firm part keeps it down.
        """
        deciding = [check.is_borderline for check in self.checks if check.verdict == self.verdict]
        if self.verdict in ("supported", "consistent"):
            return any(check.is_borderline for check in self.checks)
        return all(deciding)


def verdict_on(check: ClaimPart, estimate: Estimate) -> str:
    """Say whether the estimate supports or contradicts what the check expects, or neither."""
    if estimate.p is None:
        return "inconclusive" if estimate.why_not == "undetermined" else NOT_TESTED
    if check.expect == "close":
        low, high = (estimate.mean if end is None else end for end in (estimate.low, estimate.high))
        if -check.margin <= low and high <= check.margin:
            return "supported"
        return "contradicted" if low > check.margin or high < -check.margin else "inconclusive"
    if check.expect == "no-difference":
        return "contradicted" if estimate.significant else "consistent"
    if check.expect == "mean-higher":
        return "consistent" if estimate.mean > 0 else "contradicted"
    if not estimate.significant:
        return "inconclusive"
    return "supported" if (estimate.mean < 0) == (check.expect == "lower") else "contradicted"


def judge_claims(evidence: Evidence, variant: str = "") -> list[JudgedClaim]:
    """Judge every claim of the run's study, under its own protocol or under a variant."""
    judged = []
    for number, claim in enumerate(evidence.run.study.claims, start=1):
        if variant:
            checks = tuple(_under(variant, check) for check in claim.checks)
            claim = claim.model_copy(update={"checks": checks})
        estimates = [_estimate(evidence, check) for check in claim.checks]
        judged.append(judged_by(number, claim, estimates, evidence.run.complete))
    return judged


def _under(variant: str, check: ClaimPart) -> ClaimPart:
    arms = [changed(arm, variant=variant) for arm in check.arms]
    return check.model_copy(update=dict(zip(("first", "second"), arms, strict=False)))


def confidence_of(check: ClaimPart) -> float:
    """The confidence level for a check: 90% for an equivalence test, and else 95%."""
    return 0.90 if check.expect == "close" else 0.95


def judged_by(
    number: int, claim: Claim, estimates: list[Estimate], is_complete: bool = True
) -> JudgedClaim:
    """Judge a claim from one unadjusted estimate for each check, with Holm's adjustment."""
    estimates = list(estimates)
    directed = [i for i, check in enumerate(claim.checks) if RULES[check.expect] == "direction"]
    for i, adjusted in zip(directed, holm([estimates[i] for i in directed]), strict=True):
        estimates[i] = adjusted
    is_adjusted = [i in directed and len(directed) > 1 for i in range(len(estimates))]
    checks = [
        JudgedPart(
            check, estimate, by_holm, verdict_on(check, estimate) if is_complete else NOT_TESTED
        )
        for check, estimate, by_holm in zip(claim.checks, estimates, is_adjusted, strict=True)
    ]
    return JudgedClaim(number, claim, checks)


def _estimate(evidence: Evidence, check: ClaimPart) -> Estimate:
    contrast = Contrast(evidence, check.first, check.second)
    if check.dataset:
        return contrast.on_dataset(check.dataset, confidence_of(check))
    return contrast.across(
        evidence.datasets(check.first.experiment, check.task), confidence_of(check)
    )


def verdicts_on_draws(evidence: Evidence, draws: int = DRAWS) -> dict[int, Counter[str]]:
    """Count each claim's verdicts over random subsets of the datasets, of the paper's size.

    The keys are the claims' numbers. It is empty if there is nothing to draw from.
    """
    pools = [evidence.distinct(evidence.datasets(task=task)) for task in TASKS]
    if not evidence.run.complete or min(map(len, pools)) <= PER_TASK:
        return {}
    rng = np.random.default_rng(0)
    drawn = [[rng.permutation(sorted(p))[:PER_TASK].tolist() for p in pools] for _ in range(draws)]
    counts = {}
    for number, claim in enumerate(evidence.run.study.claims, start=1):
        if any(check.dataset for check in claim.checks):
            continue
        parts = [(check, _differences(evidence, check)) for check in claim.checks]
        counts[number] = Counter(
            judged_by(
                number,
                claim,
                [across_datasets(_among(by, draw, c), confidence_of(c)) for c, by in parts],
            ).verdict
            for draw in drawn
        )
    return counts


def _differences(evidence: Evidence, check: ClaimPart) -> dict[str, float]:
    contrast = Contrast(evidence, check.first, check.second)
    return {d: contrast.mean(d) for d in evidence.datasets(check.first.experiment, check.task)}


def _among(differences: dict[str, float], draw: list[list[str]], check: ClaimPart) -> list[float]:
    # The paper added label noise to only half of its datasets.
    each = PER_TASK // 2 if check.first.experiment == "noise" else PER_TASK
    return [differences[name] for names in draw for name in names[:each] if name in differences]
