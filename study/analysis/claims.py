"""Verdicts on a study's claims, by rules that its file fixes before any run."""

from dataclasses import dataclass

import numpy as np

from study.analysis.contrasts import Contrast
from study.analysis.results import Results
from study.analysis.statistics import Estimate, holm
from study.analysis.units import Unit, level_text, p_phrase
from study.spec import Arm, Check, Claim
from study.tuning.remedies import REMEDIES

NOT_TESTED = "not tested"
HOLDING = ("supported", "consistent")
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
    label: str
    unit: Unit
    estimate: Estimate
    figure: str  # ours, in words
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

    @property
    def rules(self) -> list[str]:
        return list(dict.fromkeys(RULES[judged.check.expect] for judged in self.checks))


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


def judge_claims(results: Results) -> list[JudgedClaim]:
    claims, is_complete = results.run.study.claims, results.run.complete
    return [_judge(results, n, claim, is_complete) for n, claim in enumerate(claims, start=1)]


def confidence_of(check: Check) -> float:
    return 0.90 if check.expect == "close" else 0.95


def _judge(results: Results, number: int, claim: Claim, is_complete: bool) -> JudgedClaim:
    estimates = [_estimate(results, check) for check in claim.checks]
    directed = [i for i, check in enumerate(claim.checks) if RULES[check.expect] == "direction"]
    for i, adjusted in zip(directed, holm([estimates[i] for i in directed]), strict=True):
        estimates[i] = adjusted
    is_adjusted = [i in directed and len(directed) > 1 for i in range(len(estimates))]
    checks = [
        JudgedCheck(
            check,
            _describe(results, check),
            results.unit(check.first),
            estimate,
            _figure(results, check, estimate, by_holm),
            verdict_on(check, estimate) if is_complete else NOT_TESTED,
        )
        for check, estimate, by_holm in zip(claim.checks, estimates, is_adjusted, strict=True)
    ]
    return JudgedClaim(number, claim, checks)


def _estimate(results: Results, check: Check) -> Estimate:
    contrast = Contrast(results, check.first, check.second)
    if check.dataset:
        return contrast.corrected(check.dataset, confidence_of(check))
    return contrast.across(
        results.datasets(check.first.experiment, check.task), confidence_of(check)
    )


def _figure(results: Results, check: Check, estimate: Estimate, by_holm: bool) -> str:
    if not estimate.pairs:
        return "no results"
    unit, contrast = results.unit(check.first), Contrast(results, check.first, check.second)
    parts = [unit.difference(estimate, confidence_of(check))]
    if check.expect not in ("close", "mean-higher") or estimate.p is None:
        parts.append("Holm " * (by_holm and estimate.p is not None) + p_phrase(estimate))
    if check.dataset and isinstance(check.second, Arm) and not check.first.rise:
        means = [results.sample(arm, check.dataset).mean for arm in (check.first, check.second)]
        parts.append(f"{unit.score(means[0])} against {unit.score(means[1])}")
    if check.relative and isinstance(check.second, Arm):
        for task in ("binary", "multiclass"):
            changes = contrast.relative_changes(results.datasets(check.first.experiment, task))[0]
            if len(changes):
                parts.append(f"{relative(float(np.mean(changes)))} relative on {task} data")
    if check.expect == "no-difference" and results.run.study.layout == "paper":
        wins = contrast.significant_wins(results.datasets(check.first.experiment, check.task))
        parts += [f"wins by the paper's test {wins}"] * bool(wins)
    return "; ".join(parts)


def relative(change: float) -> str:
    return Unit("", percent=True, decimals=1).number(change, signed=True) + "%"


def _describe(results: Results, check: Check) -> str:
    """The two arms, by what tells them apart."""
    first = _traits(results, check.first)
    if isinstance(check.second, Arm):
        second = _traits(results, check.second)
        differing = [i for i in range(len(first)) if first[i] != second[i]]
        sides = [" ".join(t[i] for i in differing if t[i]) for t in (first, second)]
        shared = [first[i] for i in (0, 3) if i not in differing]
        text = f"{' '.join(shared)}: {sides[0]} − {sides[1] or 'plain'}".lstrip(": ")
    else:
        less = f" − {results.unit(check.first).score(check.second)}" if check.second else ""
        text = f"{first[0]} {first[3]}{less}"
    return check.label or text[0].upper() + text[1:]


def _traits(results: Results, arm: Arm) -> list[str]:
    learner = results.label(arm.learner[0]) if len(arm.learner) == 1 else "the best by CV"
    kind = {"test": "test ", "cv": "CV "}.get(arm.score, "")
    return [
        learner,
        arm.preprocessing if arm.preprocessing in ("raw", "scaled", "standardised") else "",
        "" if arm.remedy == "none" else REMEDIES[arm.remedy].label,
        ("rise in " if arm.rise else "") + kind + results.unit(arm).label,
        "" if arm.level is None else f"at {level_text(arm.level)}",
        results.title(arm.experiment).lower(),
    ]
