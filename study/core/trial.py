"""A trial, its place in a study, and what it measured. All plain data."""

import hashlib
import json
from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any

from study.core.protocol import Protocol


def digest(value: Any) -> str:
    """Return a short hash of plain data, the same in every process."""
    text = json.dumps(value, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Trial:
    """One learner tuned, refitted and scored on one split.

    It holds all that decides the result, and nothing else.
    """

    fingerprint: str
    protocol: Protocol  # with its metric filled in
    repeat: int
    treatment: str
    level: float
    treatment_options: dict[str, Any]
    preprocessing: str
    remedy: str
    learner_digest: str
    fold: int = 0  # which of the repeat's outer splits
    draws: str = ""  # what its seeds derive from, if not the fingerprint
    naming: str = ""  # a digest of the names, types and order that a user's estimator sees
    revision: int = 2  # of the method: see `studies/revisions.py`
    withheld: tuple[int, ...] = ()  # the places of columns that the learner does not see
    is_final: bool = False  # it fits on all training rows, as `fit` does, and scores nothing
    skips_cv: bool = False  # there is nothing to choose or to calibrate, so it has no CV score

    @property
    def metric(self) -> str:
        assert self.protocol.metric
        return self.protocol.metric

    @cached_property
    def key(self) -> str:
        """The hash by which stores find its record. What it covers must keep its spelling."""
        parts = {f.name: getattr(self, f.name) for f in fields(self)} | self.protocol.keyed()
        parts["learner"] = parts.pop("learner_digest")
        del parts["protocol"]
        for name in ("fold", "draws", "naming", "withheld", "is_final", "skips_cv"):
            if not parts[name]:
                del parts[name]
        if self.preprocessing != "scaled":
            parts["clip_sd"] = None
        return digest(parts)

    def seed_for(self, purpose: str) -> int:
        """The random seed for one purpose. Learners, preprocessings and levels share it."""
        return seed_for(
            self.protocol.seed, self.draws or self.fingerprint, self.repeat, purpose, self.fold
        )


def seed_for(seed: int, fingerprint: str, repeat: int, purpose: str, fold: int = 0) -> int:
    """Derive a random seed for one dataset, split and purpose from the study's seed."""
    parts = [seed, fingerprint, repeat, purpose, *([fold] if fold else [])]
    return int(digest(parts)[:8], 16) // 2


@dataclass(frozen=True)
class Cell:
    """A trial's place in the tables. Cells that would compute the same thing share one trial."""

    experiment: str
    dataset: str
    repeat: int
    learner: str
    preprocessing: str
    treatment: str
    level: float
    remedy: str
    variant: str = ""  # a named change to the study's protocol
    fold: int = 0


Plan = dict[Cell, Trial]


@dataclass(frozen=True)
class Record:
    """A trial's stored result: its scores, hyperparameters and predictions, or why it failed."""

    key: str
    seconds: float
    error: str | None = None
    engine: str = ""  # the one that really searched
    params: dict[str, Any] = field(default_factory=dict)
    cv_score: float | None = None
    test_score: float | None = None
    measures: dict[str, float] = field(default_factory=dict)  # other scores, sizes and counts
    surface: dict[str, Any] = field(default_factory=dict)  # `axes` and their CV `scores`
    details: dict[str, Any] = field(default_factory=dict)  # what the report draws
    split: str = ""  # a digest of the rows, labels and folds
    rows: list[int] = field(default_factory=list)  # the scored ones, by their place in the dataset
    guess: float | list[float] | None = None  # the baseline's, from the training rows
    truth: list[float] = field(default_factory=list)
    predictions: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # for the positive class, if the metric ranks
    # Under the protocol's `explain`, two classes always have `scores`, and there are also:
    probabilities: list[list[float]] = field(default_factory=list)  # [scored row, class]
    importance: list[float] = field(default_factory=list)  # [column]: the loss when it is shuffled
    # Parts of `seconds`: "tuning", and "fit" for the winner's one fit.
    timings: dict[str, float] = field(default_factory=dict, compare=False)

    @property
    def status(self) -> str:
        return "ok" if self.error is None else "failed"
