"""A trial, its place in a study, and what it measured. All plain data."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any

METHOD_REVISION = 1  # raise it with any change of code that changes scores


def digest(value: Any) -> str:
    text = json.dumps(value, sort_keys=True, default=repr)
    return hashlib.sha256(text.encode()).hexdigest()[:24]


@dataclass(frozen=True)
class Trial:
    """One tune, refit and score: all that decides its result, and nothing else."""

    fingerprint: str
    seed: int
    repeat: int
    test_fraction: float
    folds: int
    treatment: str
    level: float
    treatment_options: dict[str, Any]
    preprocessing: str
    clip_sd: float | None
    remedy: str
    learner: str  # a digest of its definition
    metric: str
    engine: str
    revision: int = METHOD_REVISION

    @cached_property
    def key(self) -> str:
        return digest(asdict(self))

    def stream(self, purpose: str, repeat: int | None = None) -> int:
        """The seed for one purpose. Learners, preprocessings and levels share it."""
        repeat = self.repeat if repeat is None else repeat
        return int(digest([self.seed, self.fingerprint, repeat, purpose])[:8], 16) // 2


@dataclass(frozen=True)
class Slot:
    """A trial's place in the tables. Slots that would compute the same thing share one trial."""

    experiment: str
    dataset: str
    repeat: int
    learner: str
    preprocessing: str
    treatment: str
    level: float
    remedy: str


Plan = dict[Slot, Trial]


@dataclass(frozen=True)
class Record:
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
    truth: list[float] = field(default_factory=list)
    predictions: list[float] = field(default_factory=list)
    scores: list[float] = field(default_factory=list)  # for the positive class, if the metric ranks

    @property
    def status(self) -> str:
        return "ok" if self.error is None else "failed"
