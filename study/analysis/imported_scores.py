"""Standings from scores that were computed elsewhere, by the same tests as a run's."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from study.analysis.standings import Standings
from study.core.dataset import Array
from study.metrics.metric import Measure
from study.stats import paired_tests
from study.stats.paired_tests import Estimate
from study.stats.ranking import Ranking, rank_learners, tested_pairs


@dataclass(frozen=True, eq=False)
class ImportedScores(Standings):
    """A table of scores from elsewhere, as `analyse` reads it, with its tests and ranking."""

    rows: pd.DataFrame  # dataset, learner, split and score, which is NaN in a gap
    measured: Measure
    test_to_train: Mapping[str, float]  # by dataset; empty if the scores are not by split
    is_one_unit: bool = True
    experiment: str = "scores"
    in_focus: tuple[str, ...] = ()

    @property
    def focus(self) -> list[int]:
        return [self.learners.index(name) for name in self.in_focus]

    @cached_property
    def datasets(self) -> list[str]:
        return list(dict.fromkeys(self.rows["dataset"]))

    @cached_property
    def learners(self) -> list[str]:
        return list(dict.fromkeys(self.rows["learner"]))

    @property
    def labels(self) -> list[str]:
        return self.learners

    @property
    def measure(self) -> Measure:
        return self.measured

    @property
    def has_common_unit(self) -> bool:
        return self.is_one_unit

    @cached_property
    def grids(self) -> dict[str, Array]:
        """Each dataset's scores as [split, learner]."""
        return {
            str(name): rows.pivot(index="split", columns="learner", values="score")
            .reindex(columns=self.learners)
            .to_numpy(dtype=float)
            for name, rows in self.rows.groupby("dataset")
        }

    def by_split(self, dataset: str, learner: int) -> list[float]:
        scores = self.grids[dataset][:, learner]
        return scores[np.isfinite(scores)].tolist()

    @cached_property
    def scores(self) -> Array:
        return np.array([pd.DataFrame(self.grids[name]).mean() for name in self.datasets])

    def _differences(self, dataset: str, a: int, b: int) -> Array:
        """Learner `a` minus learner `b`, on the splits that both have."""
        grid = self.grids[dataset]
        return paired_tests.complete(paired_tests.subtract(grid[:, a], grid[:, b]))

    def _mean_differences(self, a: int, b: int, datasets: list[str]) -> list[float]:
        return [paired_tests.mean_difference(self._differences(name, a, b)) for name in datasets]

    @cached_property
    def pairs(self) -> dict[tuple[str, int, int], Estimate]:
        tests = {
            (name, a, b): paired_tests.corrected_t_test(self._differences(name, a, b), ratio)
            for name, ratio in self.test_to_train.items()
            for a, b in tested_pairs(len(self.learners), self.focus)
        }
        return dict(zip(tests, paired_tests.holm(list(tests.values())), strict=True))

    @cached_property
    def ranking(self) -> Ranking | None:
        if len(self.learners) < 3 or len(self.datasets) < 2 or not self.ranked_datasets:
            return None
        scores = self.scores if self.is_one_unit else paired_tests.without_units(self.scores)
        return rank_learners(scores, self.measure.lower_is_better, self.focus)

    def across(self, a: int, b: int) -> Estimate:
        if not self.is_one_unit:
            return Estimate(float("nan"), len(self.datasets), why_not="no common unit")
        return paired_tests.across_datasets(self._mean_differences(a, b, self.datasets))

    def tally(self, a: int, b: int, datasets: list[str]) -> tuple[int, int, int]:
        means = self._mean_differences(a, b, datasets)
        return paired_tests.wins_ties_losses(means, self.measure.lower_is_better)
