"""A run: a study's data, plan and records."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Any

from study.core.dataset import Dataset
from study.core.trial import Cell, Plan, Record
from study.learners.registry import tuner_of
from study.learners.tuner import Space, Tuner
from study.studies.definition import Study


@dataclass(frozen=True)
class LearnerInfo:
    label: str
    about: str
    settings: dict[str, Any]
    identity: str
    suitable_preprocessing: str = "raw"
    is_users: bool = False
    folder: str = ""  # of a user's module
    identity_by_variant: dict[str, str] = field(default_factory=dict)  # where a variant changes it

    @property
    def tuner(self) -> Tuner:
        return tuner_of(self.settings["estimator"])

    @property
    def space(self) -> Space:
        return Space(dict(self.settings["grid"]), self.settings["params"])

    @property
    def is_blend(self) -> bool:
        return "members" in self.settings

    @property
    def is_untuned(self) -> bool:
        tunes_itself = re.search(r"CV(\(|$)", self.settings["estimator"])  # such as GridSearchCV
        return self.tuner.is_untuned(self.space) and not tunes_itself

    @property
    def marked_label(self) -> str:
        """An untuned learner may lose for that alone, so its name says so."""
        is_marked = self.is_untuned and "untuned" not in self.label.lower()
        return f"{self.label} (untuned)" if is_marked else self.label


@dataclass(frozen=True)
class Run:
    name: str
    study: Study  # as defined, before options narrowed or widened it
    quick: bool
    datasets: dict[str, Dataset]
    learners: dict[str, LearnerInfo]
    plan: Plan  # what was asked for
    records: dict[str, Record]  # by key: all that the store holds
    loaded: dict[str, list[str]]  # the datasets that each of the study's entries gave
    covers_study: bool = False  # the plan holds every trial of the study as defined
    invocations: tuple[dict[str, Any], ...] = ()

    @property
    def default_plan(self) -> Plan:
        """Without the variants. This is what the methods describe."""
        return {cell: trial for cell, trial in self.plan.items() if not cell.variant}

    def record(self, cell: Cell) -> Record | None:
        return self.records.get(self.plan[cell].key)

    def status(self, cell: Cell) -> str:
        record = self.record(cell)
        return record.status if record else "missing"

    def trial_counts(self) -> dict[str, int]:
        statuses = list(
            {trial.key: self.status(cell) for cell, trial in self.plan.items()}.values()
        )
        return {status: statuses.count(status) for status in ("ok", "failed", "missing")}

    def failures(self, among: Collection[str] | None = None) -> dict[str, int]:
        """Why trials failed and how many did, the most common reason first. `among` has keys."""
        reasons = {
            trial.key: f"{cell.learner} on {cell.dataset}: {record.error}"
            for cell, trial in self.plan.items()
            if (record := self.record(cell)) and record.error
            if among is None or trial.key in among
        }
        return dict(Counter(reasons.values()).most_common())

    @property
    def is_finished(self) -> bool:
        """Whether every planned trial has a score."""
        counts = self.trial_counts()
        return not (counts["failed"] or counts["missing"])

    @property
    def complete(self) -> bool:
        return self.covers_study and not self.quick and self.is_finished
