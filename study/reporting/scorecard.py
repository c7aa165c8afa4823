"""A claim's parts in words: what is compared, and the figure that was found."""

import numpy as np

from study.analysis.claims import JudgedCheck, confidence_of
from study.analysis.contrasts import Contrast
from study.analysis.evidence import Evidence
from study.protocol.remedies import REMEDIES
from study.reporting.wording import level_text, notation_of, p_phrase, relative
from study.studies.spec import Arm, Check


def figure_of(evidence: Evidence, judged: JudgedCheck) -> str:
    check, estimate = judged.check, judged.estimate
    if not estimate.pairs:
        return "no results"
    notation, contrast = (
        notation_of(evidence.measure(check.first)),
        Contrast(evidence, check.first, check.second),
    )
    parts = [notation.difference(estimate, confidence_of(check))]
    if check.expect not in ("close", "mean-higher") or estimate.p is None:
        is_holms = judged.is_adjusted and estimate.p is not None
        parts.append(f"Holm {p_phrase(estimate)}" if is_holms else p_phrase(estimate))
    if check.dataset and isinstance(check.second, Arm) and not check.first.rise:
        means = [evidence.sample(arm, check.dataset).mean for arm in (check.first, check.second)]
        parts.append(f"{notation.score(means[0])} against {notation.score(means[1])}")
    if check.relative and isinstance(check.second, Arm):
        for task in ("binary", "multiclass"):
            changes = contrast.relative_changes(evidence.datasets(check.first.experiment, task))[0]
            if len(changes):
                parts.append(f"{relative(float(np.mean(changes)))} relative on {task} data")
    return "; ".join(parts)


def label_of(evidence: Evidence, check: Check) -> str:
    """The two arms, by what tells them apart."""
    first = _traits(evidence, check.first)
    if isinstance(check.second, Arm):
        second = _traits(evidence, check.second)
        differing = [i for i in range(len(first)) if first[i] != second[i]]
        sides = [" ".join(t[i] for i in differing if t[i]) for t in (first, second)]
        shared = [first[i] for i in (0, 3) if i not in differing]
        text = f"{' '.join(shared)}: {sides[0]} − {sides[1] or 'plain'}".lstrip(": ")
    else:
        less = (
            f" − {notation_of(evidence.measure(check.first)).score(check.second)}"
            if check.second
            else ""
        )
        text = f"{first[0]} {first[3]}{less}"
    return check.label or text[0].upper() + text[1:]


def _traits(evidence: Evidence, arm: Arm) -> list[str]:
    learner = evidence.label(arm.learner[0]) if len(arm.learner) == 1 else "the best by CV"
    kind = {"test": "test ", "cv": "CV "}.get(arm.score, "")
    return [
        learner,
        arm.preprocessing if arm.preprocessing in ("raw", "scaled", "standardised") else "",
        "" if arm.remedy == "none" else REMEDIES[arm.remedy].label,
        ("rise in " if arm.rise else "") + kind + notation_of(evidence.measure(arm)).label,
        "" if arm.level is None else f"at {level_text(arm.level)}",
        evidence.title(arm.experiment).lower(),
        f"under {arm.variant}" if arm.variant else "",
    ]
