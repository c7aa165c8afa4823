"""The added value of some columns: each learner's score with them, minus that without them."""

from dataclasses import dataclass
from itertools import product

from study.analysis.comparison import Comparison
from study.analysis.contrasts import Contrast
from study.analysis.evidence import changed
from study.metrics.metric import Metric
from study.stats.paired_tests import Estimate, holm
from study.studies.definition import WITHOUT_ADDED


@dataclass(frozen=True)
class AddedValue:
    """What the columns add for one learner on one dataset, on the splits that both sides ran."""

    dataset: str
    columns: list[str]
    learner: str  # its label
    metric: Metric
    score_with: float
    score_without: float
    difference: Estimate  # with minus without, Holm-adjusted over all learners and datasets
    helps: bool
    harms: bool


def added_values(comparison: Comparison) -> list[AddedValue]:
    """Test the added value for each dataset and learner. Empty if no columns were withheld."""
    evidence = comparison.evidence
    withheld = {
        cell.dataset: trial.withheld
        for cell, trial in evidence.run.plan.items()
        if trial.withheld and cell.experiment == comparison.experiment
    }
    names = [name for name in comparison.datasets if name in withheld]
    places = list(product(names, range(len(comparison.arms))))
    sides = [(arm, changed(arm, variant=WITHOUT_ADDED)) for arm in comparison.arms]
    tests = holm([Contrast(evidence, *sides[i]).on_dataset(name) for name, i in places])
    found = []
    for (name, learner), test in zip(places, tests, strict=True):
        full, reduced = (evidence.sample(arm, name).values for arm in sides[learner])
        splits = [split for split in full if split in reduced]
        is_better = (test.mean < 0) == comparison.measure.lower_is_better
        found.append(
            AddedValue(
                dataset=name,
                columns=[evidence.run.datasets[name].columns[i].name for i in withheld[name]],
                learner=comparison.labels[learner],
                metric=comparison.measure,
                score_with=_mean([full[split] for split in splits]),
                score_without=_mean([reduced[split] for split in splits]),
                difference=test,
                helps=test.significant and is_better,
                harms=test.significant and not is_better,
            )
        )
    return found


def _mean(scores: list[float]) -> float:
    return sum(scores) / len(scores) if scores else float("nan")
