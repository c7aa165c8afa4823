"""Verdicts on a study's claims, by rules that its file fixes before any run."""

from dataclasses import dataclass

from study.analysis.contrasts import Contrast
from study.analysis.evidence import Evidence
from study.analysis.statistics import Estimate, holm
from study.studies.spec import Check, Claim

NOT_TESTED = "not tested"
RULES = {
    "close": "margin",
    "lower": "direction",
    "higher": "direction",
    "no-difference": "null",
    "mean-higher": "sign",
}


@dataclass(frozen=True)
class JudgedCheck:
    check: Check
    estimate: Estimate
    is_adjusted: bool  # by Holm, over the claim's parts
    verdict: str


@dataclass(frozen=True)
class JudgedClaim:
    number: int
    claim: Claim
    checks: list[JudgedCheck]

    @property
    def verdict(self) -> str:
        """A claim holds if all its parts do, and falls if one does."""
        verdicts = {check.verdict for check in self.checks}
        worst_first = (NOT_TESTED, "contradicted", "inconclusive", "consistent", "supported")
        return next(verdict for verdict in worst_first if verdict in verdicts)


def verdict_on(check: Check, estimate: Estimate) -> str:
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


def judge_claims(evidence: Evidence) -> list[JudgedClaim]:
    claims, is_complete = evidence.run.study.claims, evidence.run.complete
    return [_judge(evidence, n, claim, is_complete) for n, claim in enumerate(claims, start=1)]


def confidence_of(check: Check) -> float:
    return 0.90 if check.expect == "close" else 0.95


def _judge(evidence: Evidence, number: int, claim: Claim, is_complete: bool) -> JudgedClaim:
    estimates = [_estimate(evidence, check) for check in claim.checks]
    directed = [i for i, check in enumerate(claim.checks) if RULES[check.expect] == "direction"]
    for i, adjusted in zip(directed, holm([estimates[i] for i in directed]), strict=True):
        estimates[i] = adjusted
    is_adjusted = [i in directed and len(directed) > 1 for i in range(len(estimates))]
    checks = [
        JudgedCheck(
            check, estimate, by_holm, verdict_on(check, estimate) if is_complete else NOT_TESTED
        )
        for check, estimate, by_holm in zip(claim.checks, estimates, is_adjusted, strict=True)
    ]
    return JudgedClaim(number, claim, checks)


def _estimate(evidence: Evidence, check: Check) -> Estimate:
    contrast = Contrast(evidence, check.first, check.second)
    if check.dataset:
        return contrast.on_dataset(check.dataset, confidence_of(check))
    return contrast.across(
        evidence.datasets(check.first.experiment, check.task), confidence_of(check)
    )
