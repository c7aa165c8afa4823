"""One experiment's learners set against each other, computed once for tables and sentences."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from study.analysis.baseline import against_baseline, baseline_score
from study.analysis.contrasts import Contrast, pairwise, ranking
from study.analysis.evidence import Evidence
from study.analysis.standings import Standings
from study.core.trial import Record, Trial
from study.metrics.metric import Metric
from study.metrics.registry import METRICS
from study.stats.paired_tests import Estimate, holm
from study.stats.ranking import Ranking
from study.studies.definition import Arm
from study.studies.plan import as_final


@dataclass(frozen=True)
class Comparison(Standings):
    """The scores and pairwise tests of one experiment's learners.

    It uses the test scores at the experiment's last level, with preprocessing chosen by CV score.
    """

    evidence: Evidence
    experiment: str
    only: tuple[str, ...] = ()  # of its learners
    by_task: bool = False  # p is adjusted within the binary and within the multiclass datasets
    variant: str = ""

    @cached_property
    def datasets(self) -> list[str]:
        return self.evidence.datasets(self.experiment)

    @cached_property
    def learners(self) -> list[str]:
        return list(self.only) or self.evidence.learners(self.experiment)

    @cached_property
    def arms(self) -> list[Arm]:
        return [
            self.evidence.arm(self.experiment, name, variant=self.variant) for name in self.learners
        ]

    @property
    def labels(self) -> list[str]:
        return [self.evidence.label(learner) for learner in self.learners]

    @property
    def measure(self) -> Metric:
        return METRICS[self.evidence.metric(self.experiment)]

    @cached_property
    def scores(self) -> np.ndarray:
        """The mean test scores, as [dataset, learner]."""
        return np.column_stack([self.evidence.means(arm, self.datasets) for arm in self.arms])

    @cached_property
    def pairs(self) -> dict[tuple[str, int, int], Estimate]:
        tasks = ("binary", "multiclass") if self.by_task else (None,)
        families = [self.evidence.datasets(self.experiment, task) for task in tasks]
        tests = (pairwise(self.evidence, self.arms, family, self.focus) for family in families)
        return {pair: estimate for family in tests for pair, estimate in family.items()}

    @property
    def focus(self) -> list[int]:
        return [i for i, name in enumerate(self.learners) if name == self.evidence.run.study.focus]

    @property
    def distinct_datasets(self) -> list[str]:
        return self.evidence.distinct(self.datasets)

    @property
    def has_common_unit(self) -> bool:
        return self.measure.has_common_unit

    @cached_property
    def ranking(self) -> Ranking | None:
        is_worth_it = len(self.arms) >= 3 and len(self.evidence.distinct(self.datasets)) >= 2
        return ranking(self.evidence, self.arms, self.datasets, self.focus) if is_worth_it else None

    def contrast(self, a: int, b: int) -> Contrast:
        """Learner `a` minus learner `b`."""
        return Contrast(self.evidence, self.arms[a], self.arms[b])

    def by_split(self, dataset: str, learner: int) -> list[float]:
        return list(self.evidence.sample(self.arms[learner], dataset).values.values())

    def across(self, a: int, b: int) -> Estimate:
        return self.contrast(a, b).across(self.datasets)

    def tally(self, a: int, b: int, datasets: list[str]) -> tuple[int, int, int]:
        return self.contrast(a, b).tally(datasets)

    def own(self, dataset: str) -> list[Estimate]:
        """Each learner's score with its confidence interval, clipped to the metric's range."""
        return self._own[dataset]

    def over_baseline(self, dataset: str) -> list[Estimate]:
        """Each learner minus the baseline, Holm-adjusted over the learners."""
        return self._over_baseline[dataset]

    @cached_property
    def _own(self) -> dict[str, list[Estimate]]:
        return {
            name: [
                Contrast(self.evidence, arm, 0.0).on_dataset(name).within(*self.measure.range)
                for arm in self.arms
            ]
            for name in self.datasets
        }

    @cached_property
    def _over_baseline(self) -> dict[str, list[Estimate]]:
        return {
            name: holm([against_baseline(self.evidence, arm, name) for arm in self.arms])
            for name in self.datasets
        }

    def baseline(self, dataset: str) -> float:
        """The baseline's test score, on the leader's splits."""
        return baseline_score(self.evidence, self.arms[self.leader(dataset)], dataset)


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
