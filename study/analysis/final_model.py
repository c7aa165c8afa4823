"""Which model `fit` makes of a learner, and what the run recorded of it."""

from collections import Counter

from study.analysis.comparison import Comparison
from study.core.trial import Record, Trial
from study.studies.final_fits import as_final


def scored_trial(comparison: Comparison, dataset: str, learner: int) -> Trial | None:
    """A finished trial with the preprocessing that most splits chose, as `fit` uses, or None."""
    trials = {trial.key: trial for trial in comparison.evidence.run.plan.values()}
    records = comparison.evidence.sample(comparison.arms[learner], dataset).records.values()
    scored = [trials[record.key] for record in records]
    ways = Counter(trial.preprocessing for trial in scored)
    return max(scored, key=lambda trial: ways[trial.preprocessing], default=None)


def final_fit(comparison: Comparison, dataset: str, learner: int) -> Record | None:
    """The record of the learner's fit on all training rows, if the run made one."""
    trial = scored_trial(comparison, dataset, learner)
    return comparison.evidence.run.records.get(as_final(trial).key) if trial else None
