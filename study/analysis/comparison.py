"""One experiment's learners set against each other, computed once for tables and sentences."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from study.analysis.contrasts import Contrast, baseline, pairwise, ranking
from study.analysis.results import Results
from study.analysis.statistics import Estimate, Ranking
from study.analysis.units import Unit
from study.spec import Arm
from study.tuning.remedies import REMEDIES


@dataclass(frozen=True)
class Comparison:
    """On test scores at the experiment's last level, with preprocessing chosen by CV score."""

    results: Results
    experiment: str
    only: tuple[str, ...] = ()  # of its learners

    @cached_property
    def datasets(self) -> list[str]:
        return self.results.datasets(self.experiment)

    @cached_property
    def learners(self) -> list[str]:
        return list(self.only) or self.results.learners(self.experiment)

    @cached_property
    def arms(self) -> list[Arm]:
        return [self.results.arm(self.experiment, learner) for learner in self.learners]

    @property
    def labels(self) -> list[str]:
        return [self.results.label(learner) for learner in self.learners]

    @property
    def unit(self) -> Unit:
        return self.results.unit(self.arms[0])

    @property
    def condition(self) -> str:
        experiment = self.results.experiment(self.experiment)
        about = self.results.treatment(self.experiment, experiment.levels[-1:])
        remedy = REMEDIES[experiment.remedies[0]].label
        remedied = f" with {remedy}" if experiment.remedies != ("none",) else ""
        return remedied + (f" when {about}" if about else "")

    @cached_property
    def scores(self) -> np.ndarray:
        """[dataset, learner]"""
        return np.column_stack([self.results.means(arm, self.datasets) for arm in self.arms])

    @property
    def adjusts_by_task(self) -> bool:
        """So that it gives the same p as the paper's Tables 2 and 3."""
        run = self.results.run
        return run.has_papers_form and len(self.arms) == 2 and self.experiment == "generalisation"

    @property
    def family(self) -> str:
        within = " within the binary and within the multiclass datasets" * self.adjusts_by_task
        return f"the number of comparisons{within}"

    @cached_property
    def pairs(self) -> dict[tuple[str, int, int], Estimate]:
        """Holm-adjusted over `family`."""
        tasks = ("binary", "multiclass") if self.adjusts_by_task else (None,)
        families = [self.results.datasets(self.experiment, task) for task in tasks]
        return {k: v for f in families for k, v in pairwise(self.results, self.arms, f).items()}

    @property
    def ranked_datasets(self) -> list[str]:
        """Those on which every learner has a score."""
        return [
            d for d, row in zip(self.datasets, self.scores, strict=True) if np.isfinite(row).all()
        ]

    @cached_property
    def ranking(self) -> Ranking | None:
        is_worth_it = len(self.arms) >= 3 and len(self.datasets) >= 2
        return ranking(self.results, self.arms, self.datasets) if is_worth_it else None

    def contrast(self, a: int, b: int) -> Contrast:
        return Contrast(self.results, self.arms[a], self.arms[b])

    def leader(self, dataset: str) -> int:
        scores = self.scores[self.datasets.index(dataset)]
        losses = scores if self.unit.lower_is_better else -scores
        return int(np.argmin(np.nan_to_num(losses, nan=np.inf)))

    def shown_pairs(self, dataset: str) -> list[tuple[int, int, Estimate]]:
        """All of them for a few learners, else the leader's. The adjustment covers all anyway."""
        leader, few = self.leader(dataset), len(self.arms) <= 4
        return [
            (a, b, estimate)
            for (name, a, b), estimate in self.pairs.items()
            if name == dataset and (few or leader in (a, b))
        ]

    def baseline(self, dataset: str) -> float:
        return baseline(self.results, self.arms[self.leader(dataset)], dataset)
