"""Learning curves: a learner's test score against the number of its training rows."""

from dataclasses import dataclass

import numpy as np

from study.analysis.contrasts import Contrast
from study.analysis.evidence import Evidence, changed
from study.stats.paired_tests import Estimate
from study.studies.definition import Arm


@dataclass(frozen=True)
class Point:
    """One point of a learning curve."""

    arm: Arm  # at this level
    share: float  # of the training set that was asked for
    rows: int  # that were really trained on, in the average split
    score: Estimate
    change: Estimate | None  # the score at the largest share minus this one. None there.


def learning_curve(evidence: Evidence, arm: Arm, dataset: str) -> list[Point]:
    """The curve's points from the smallest share up, without any that has no finished trial."""
    # Level 0 is no treatment, and so the whole training set.
    levels = {level or 1.0: level for level in evidence.experiment(arm.experiment).levels}
    largest = changed(arm, level=levels[max(levels)])
    points = []
    for share, level in sorted(levels.items()):
        own = changed(arm, level=level)
        sizes = [record.measures for record in evidence.sample(own, dataset).records.values()]
        if sizes:
            rows = round(float(np.mean([size["n_train"] - size["changed"] for size in sizes])))
            score = (
                Contrast(evidence, own, 0.0)
                .on_dataset(dataset)
                .within(*evidence.measure(arm).range)
            )
            change = Contrast(evidence, largest, own).on_dataset(dataset)
            points.append(Point(own, share, rows, score, None if own == largest else change))
    return points
