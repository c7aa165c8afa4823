"""The ways of splitting a dataset into training and test rows.

A resampling owns its outer splits, its tuning folds, its units and its sentence for the methods
paragraph. A new one is a class here, and its entry in `RESAMPLINGS`.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from study.model.dataset import Array, Dataset
from study.model.protocol import Protocol
from study.model.trial import seed_for
from study.protocol.dealing import draw_folds, hold_out, share_of

OWN_FIELDS = ("resampling", "test_fraction", "outer_folds")  # of the protocol
LARGE, VERY_LARGE = 3_000, 10_000  # rows, above which the default repeats are halved


@dataclass(frozen=True)
class Resampling(ABC):
    protocol: Protocol
    dataset: Dataset

    reads: ClassVar[tuple[str, ...]] = ()  # which of OWN_FIELDS change its splits
    usual_repeats: ClassVar[int] = 10
    retrains: ClassVar[bool] = True  # whether scored rows are training rows in other splits

    @property
    def folds(self) -> int:
        """How many outer splits make one repeat."""
        return 1

    @abstractmethod
    def split(self, repeat: int, fold: int) -> tuple[Array, Array]:
        """The training rows and the test rows."""

    @property
    @abstractmethod
    def test_share(self) -> float:
        """Of all rows, in a typical split."""

    @abstractmethod
    def sentence(self, repeats: str) -> str:
        """For the methods paragraph. `repeats` is as in "4 repeats"."""

    @property
    def training_share(self) -> float:
        return 1 - self.test_share

    @property
    def sizes(self) -> tuple[int, int]:
        """The training and test rows of a typical split."""
        rows = len(self.dataset.y)
        tested = share_of(rows, self.test_share)
        return round(rows * (self.training_share + self.test_share)) - tested, tested

    @property
    def default_repeats(self) -> int:
        halvings = sum(len(self.dataset.y) > limit for limit in (LARGE, VERY_LARGE))
        return max(self.usual_repeats >> halvings, 1)

    @property
    def trial_protocol(self) -> Protocol:
        """Without the settings of other resamplings, so that those cannot change a trial's key."""
        return self.protocol.with_defaults_for(*(f for f in OWN_FIELDS if f not in self.reads))

    def units(self) -> list[Array]:
        """Each row's unit: what counts as one independent observation.

        There is one array for each way in which rows depend on each other.
        """
        groups = self.dataset.groups
        return [np.arange(len(self.dataset.y)) if groups is None else groups]

    def tuning_folds(self, train: Array, count: int, seed: int) -> tuple[Array, dict[int, Array]]:
        """The fold that scores each of these rows, and a mask of each fold's training rows."""
        folds = draw_folds(*self.strata_and_groups(train), count, seed)
        return folds, {fold: folds != fold for fold in np.unique(folds).tolist()}

    def can_learn(self, repeat: int, fold: int) -> bool:
        """False for a split that is left out of the plan, where others would be refused."""
        return True

    def strata_and_groups(self, rows: Array | slice = slice(None)) -> tuple[Array, Array | None]:
        data = self.dataset
        strata = data.y if data.classes else np.zeros(len(data.y), int)
        return strata[rows], None if data.groups is None else data.groups[rows]

    def _seed(self, repeat: int, fold: int = 0) -> int:
        return seed_for(self.protocol.seed, self.dataset.fingerprint, repeat, "split", fold)

    @property
    def _stratified(self) -> str:
        return "stratified " if self.dataset.classes else ""


def _sides(is_test: Array) -> tuple[Array, Array]:
    return np.flatnonzero(~is_test), np.flatnonzero(is_test)


class HoldOut(Resampling):
    reads = ("test_fraction",)

    @property
    def test_share(self) -> float:
        return self.protocol.test_fraction

    def split(self, repeat: int, fold: int) -> tuple[Array, Array]:
        return _sides(hold_out(*self.strata_and_groups(), self.test_share, self._seed(repeat)))

    def sentence(self, repeats: str) -> str:
        return (
            f"we ran {repeats} of a {self._stratified}random split, "
            f"holding out {self.test_share:.1%} of the rows"
        )


class SeparateTestFile(Resampling):
    retrains = False

    @property
    def test_share(self) -> float:
        return len(self.split(0, 0)[1]) / len(self.dataset.y)

    def split(self, repeat: int, fold: int) -> tuple[Array, Array]:
        assert self.dataset.is_test is not None
        return _sides(self.dataset.is_test)

    def sentence(self, repeats: str) -> str:
        return f"we scored a separate test file in {repeats}, each with new folds and seeds"


RESAMPLINGS: dict[str, type[Resampling]] = {
    "holdout": HoldOut,
}


def resampling_of(protocol: Protocol, dataset: Dataset) -> Resampling:
    """A test file, or rows that are alike in time, decide before the protocol does."""
    if dataset.is_test is not None:
        return SeparateTestFile(protocol, dataset)
    return RESAMPLINGS[protocol.resampling](protocol, dataset)
