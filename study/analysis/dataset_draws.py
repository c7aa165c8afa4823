"""What a study of the paper's size would have concluded, had it chosen other datasets."""

from collections import Counter

import numpy as np

from study.analysis.claims import confidence_of, judged_by
from study.analysis.contrasts import Contrast
from study.analysis.evidence import Evidence
from study.stats.paired_tests import across_datasets
from study.studies.definition import ClaimPart

DRAWS = 500
PER_TASK = 10
TASKS = ("binary", "multiclass")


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
