"""Learners against each other on datasets: what a run and a plain table of scores both give."""

from abc import ABC, abstractmethod

import numpy as np

from study.core.dataset import Array
from study.metrics.measure import Measure
from study.stats.paired_tests import Estimate
from study.stats.ranking import Ranking


class Standings(ABC):
    """All that the tables, sentences and figures of a ranking ask for."""

    experiment: str  # their names begin with it

    @property
    @abstractmethod
    def datasets(self) -> list[str]: ...

    @property
    @abstractmethod
    def learners(self) -> list[str]: ...

    @property
    @abstractmethod
    def labels(self) -> list[str]: ...

    @property
    @abstractmethod
    def measure(self) -> Measure: ...

    @property
    @abstractmethod
    def scores(self) -> Array:
        """The means over the splits, as [dataset, learner]."""

    @property
    @abstractmethod
    def pairs(self) -> dict[tuple[str, int, int], Estimate]:
        """Every pair of learners on every dataset, Holm-adjusted."""

    @property
    @abstractmethod
    def ranking(self) -> Ranking | None: ...

    @property
    @abstractmethod
    def has_common_unit(self) -> bool:
        """Whether a mean over the datasets means anything. One of RMSEs does not."""

    @abstractmethod
    def by_split(self, dataset: str, learner: int) -> list[float]: ...

    @abstractmethod
    def across(self, a: int, b: int) -> Estimate:
        """The first learner minus the second, tested across the datasets."""

    @abstractmethod
    def tally(self, a: int, b: int, datasets: list[str]) -> tuple[int, int, int]:
        """The first learner's wins, ties and losses."""

    @property
    def distinct_datasets(self) -> list[str]:
        """Those that count across datasets."""
        return self.datasets

    @property
    def ranked_datasets(self) -> list[str]:
        """Those on which every learner has a score."""
        rows = zip(self.datasets, self.scores, strict=True)
        return [name for name, scores in rows if np.isfinite(scores).all()]

    def spread(self, dataset: str, learner: int) -> float | None:
        """The standard deviation over the splits, if there are several."""
        values = self.by_split(dataset, learner)
        return float(np.std(values, ddof=1)) if len(values) > 1 else None

    def order(self, dataset: str) -> list[int]:
        """The learners from the best mean score to the worst."""
        scores = self.scores[self.datasets.index(dataset)]
        losses = scores if self.measure.lower_is_better else -scores
        return np.argsort(losses, kind="stable").tolist()  # NaN comes last

    def leader(self, dataset: str) -> int:
        return self.order(dataset)[0]

    def is_beaten(self, dataset: str, learner: int) -> bool:
        """Whether it is significantly worse there than the dataset's leader."""
        leader = self.leader(dataset)
        estimate = self.pairs.get((dataset, min(leader, learner), max(leader, learner)))
        if estimate is None or not estimate.significant:
            return False
        return ((estimate.mean < 0) == self.measure.lower_is_better) == (leader < learner)

    def shown_pairs(self, dataset: str) -> list[tuple[int, int, Estimate]]:
        """All of them for a few learners, else the leader's. The adjustment covers all anyway."""
        leader, few = self.leader(dataset), len(self.learners) <= 4
        return [
            (a, b, estimate)
            for (name, a, b), estimate in self.pairs.items()
            if name == dataset and (few or leader in (a, b))
        ]
