"""Which columns the splits selected, how well they agree, and the score at each number of them."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from study.analysis.comparison import Comparison
from study.core.dataset import Array


@dataclass(frozen=True)
class Selection:
    """One learner's selections on one dataset."""

    splits: list[dict[str, Any]]  # what each split's record holds of its selection
    width: int  # the dataset's number of columns

    @property
    def counts(self) -> Array:
        """How many columns each split kept."""
        return np.array([len(split["kept"]) for split in self.splits])

    @property
    def shares(self) -> Array:
        """For each of the dataset's columns, the share of the splits that kept it."""
        kept = np.concatenate([split["kept"] for split in self.splits])
        return np.bincount(kept, minlength=self.width) / len(self.splits)

    @property
    def stability(self) -> float | None:
        """The index of Nogueira, Sechidis and Brown (2018).

        It is 1 if all splits keep the same columns, and 0 on average for choices at random. There
        is none for a single split, or if every column is always kept.
        """
        shares, splits = self.shares, len(self.splits)
        if splits < 2 or shares.min() == 1:
            return None
        variance = splits / (splits - 1) * np.mean(shares * (1 - shares))
        return float(1 - variance / (shares.mean() * (1 - shares.mean())))

    @property
    def sizes(self) -> list[int]:
        """The numbers of columns that were tried."""
        return self.splits[0]["sizes"]

    def mean_scores(self, kind: str) -> Array:
        """The "cv" or "test" score at each size, over the splits that have one at every size."""
        scores = np.array([split[kind] for split in self.splits if kind in split], float)
        scores = scores.reshape(-1, len(self.sizes))
        scores = scores[np.isfinite(scores).all(axis=1)]
        return scores.mean(axis=0) if len(scores) else np.full(len(self.sizes), np.nan)


def selections(comparison: Comparison, dataset: str) -> dict[int, Selection]:
    """Each learner's selections, by its place in the comparison, if its trials made any."""
    found, width = {}, len(comparison.evidence.run.datasets[dataset].columns)
    for place, arm in enumerate(comparison.arms):
        records = comparison.evidence.sample(arm, dataset).records.values()
        if splits := [r.details["selection"] for r in records if "selection" in r.details]:
            found[place] = Selection(splits, width)
    return found


def most_often_first(shares: Array) -> list[int]:
    """The columns that were kept at all, in the order of their shares."""
    return np.argsort(-shares, kind="stable")[: np.count_nonzero(shares)].tolist()
