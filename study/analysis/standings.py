"""The interface to learners' scores and tests, which a run and a table of scores both offer."""

from abc import ABC, abstractmethod
from typing import Literal

import numpy as np

from study.core.dataset import Array
from study.metrics.metric import Measure
from study.stats.paired_tests import Estimate
from study.stats.ranking import Ranking

Outcome = Literal["better", "worse", "not shown"]


class Standings(ABC):
    """Learners compared on datasets: all that a ranking's tables, sentences and figures need.

    A learner is given by its place in `learners`.
    """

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
        """Each tested pair of learners on every dataset, Holm-adjusted."""

    @property
    @abstractmethod
    def focus(self) -> list[int]:
        """The learners that are tested against each other one. If none, all pairs are tested."""

    @property
    @abstractmethod
    def ranking(self) -> Ranking | None:
        """The mean ranks and tests across datasets. None with too few learners or datasets."""

    @property
    @abstractmethod
    def has_common_unit(self) -> bool:
        """Whether a mean over the datasets means anything. One of RMSEs does not."""

    @abstractmethod
    def by_split(self, dataset: str, learner: int) -> list[float]:
        """The learner's score on each split of the dataset."""

    @abstractmethod
    def across(self, a: int, b: int) -> Estimate:
        """The first learner minus the second, tested across the datasets."""

    @abstractmethod
    def tally(self, a: int, b: int, datasets: list[str]) -> tuple[int, int, int]:
        """The first learner's wins, ties and losses."""

    @property
    def distinct_datasets(self) -> list[str]:
        """The datasets that count in a test across datasets, which leaves out duplicates."""
        return self.datasets

    @property
    def ranked_datasets(self) -> list[str]:
        """The datasets on which every learner has a score."""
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
        """The learner with the best mean score on the dataset."""
        return self.order(dataset)[0]

    def reference(self, dataset: str) -> int:
        """The learner that a verdict is about: the one in focus, or else the leader."""
        return self.focus[0] if self.focus else self.leader(dataset)

    def difference(self, a: int, b: int, dataset: str | None = None) -> Estimate:
        """A tested pair's first minus its second: on a dataset, or across those of the ranking."""
        if a > b:
            return -self.difference(b, a, dataset)
        if dataset is not None:
            return self.pairs[dataset, a, b]
        assert self.ranking
        return self.ranking.pairs[a, b]

    def outcome(self, estimate: Estimate) -> Outcome:
        """Say whether the first learner of a difference is significantly better or worse."""
        if not estimate.significant:
            return "not shown"
        return "better" if (estimate.mean < 0) == self.measure.lower_is_better else "worse"

    def is_beaten(self, dataset: str, learner: int) -> bool:
        """Whether the learner is significantly worse there than the reference learner."""
        reference = self.reference(dataset)
        is_tested = (dataset, min(reference, learner), max(reference, learner)) in self.pairs
        return is_tested and self.outcome(self.difference(reference, learner, dataset)) == "better"

    def shown_pairs(self, dataset: str) -> list[tuple[int, int, Estimate]]:
        """The pairs that a report shows: all for a few learners, else the reference learner's.

        The adjustment for multiple comparisons covers all pairs either way.
        """
        reference, few = self.reference(dataset), len(self.learners) <= 4
        return [
            (a, b, estimate)
            for (name, a, b), estimate in self.pairs.items()
            if name == dataset and (few or reference in (a, b))
        ]
