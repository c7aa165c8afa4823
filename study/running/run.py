"""A run: a study's data, plan and records, complete in one store."""

from dataclasses import asdict, astuple, dataclass, fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from study.data.dataset import Column, Dataset
from study.errors import StudyError, unknown
from study.running.store import FILE, Store, open_store
from study.spec import Study
from study.trial import Plan, Record, Slot, Trial

SCOPE_KEYS = {"title", "datasets", "skip_datasets", "learners"}  # of an experiment


@dataclass(frozen=True)
class LearnerInfo:
    label: str
    about: str
    settings: dict[str, Any]
    identity: str


@dataclass(frozen=True)
class Run:
    name: str
    study: Study  # as defined, before options narrowed or widened it
    quick: bool
    datasets: dict[str, Dataset]
    learners: dict[str, LearnerInfo]
    plan: Plan
    records: dict[str, Record]
    loaded: dict[str, list[str]]  # the datasets that each of the study's entries gave
    covers_study: bool = False  # the plan holds every trial of the study as defined
    invocations: tuple[dict[str, Any], ...] = ()

    def record(self, slot: Slot) -> Record | None:
        return self.records.get(self.plan[slot].key)

    def status(self, slot: Slot) -> str:
        record = self.record(slot)
        return record.status if record else "missing"

    def trial_counts(self) -> dict[str, int]:
        statuses = list(
            {trial.key: self.status(slot) for slot, trial in self.plan.items()}.values()
        )
        return {status: statuses.count(status) for status in ("ok", "failed", "missing")}

    @property
    def has_papers_form(self) -> bool:
        return self.study.layout == "paper" and all(d.classes for d in self.datasets.values())

    @property
    def complete(self) -> bool:
        counts = self.trial_counts()
        return self.covers_study and not (self.quick or counts["failed"] or counts["missing"])


def run_names(out: Path) -> list[str]:
    return sorted(path.parent.name for path in (out / "results").glob(f"*/{FILE}"))


def load_run(out: Path, name: str) -> Run:
    if name in run_names(out):
        with open_store(out / "results" / name) as store:
            if run := read_run(store, name):
                return run
    raise unknown("run", name, [other for other in run_names(out) if other != name])


def read_run(store: Store, name: str) -> Run | None:
    documents = store.documents()
    if not documents:
        return None
    return Run(
        name=name,
        study=Study.model_validate(documents["study"]),
        datasets={body["name"]: _dataset(body) for body in documents["datasets"]},
        learners={key: LearnerInfo(**body) for key, body in documents["learners"].items()},
        plan={Slot(*slot): Trial(*trial) for slot, trial in documents["plan"]},
        records=store.records(),
        invocations=tuple(documents["invocations"]),
        **documents["scope"],
    )


def write_run(store: Store, run: Run) -> None:
    store.save_documents(
        {
            "study": run.study.model_dump(mode="json"),
            "datasets": [_document(dataset) for dataset in run.datasets.values()],
            "learners": {name: asdict(info) for name, info in run.learners.items()},
            "plan": [[astuple(slot), astuple(trial)] for slot, trial in run.plan.items()],
            "invocations": run.invocations,
            "scope": {key: getattr(run, key) for key in ("quick", "loaded", "covers_study")},
        }
    )


_ARRAYS = ("X", "y", "source_rows", "groups", "is_test")


def _document(dataset: Dataset) -> dict[str, Any]:
    body = {field.name: getattr(dataset, field.name) for field in fields(dataset)}
    arrays = {name: body[name].tolist() for name in _ARRAYS if body[name] is not None}
    return body | arrays | {"columns": [astuple(column) for column in dataset.columns]}


def _dataset(body: dict[str, Any]) -> Dataset:
    arrays = {name: np.array(body[name]) for name in _ARRAYS if body[name] is not None}
    texts = {name: tuple(body[name]) for name in ("classes", "notes")}
    columns = tuple(
        Column(n, None if levels is None else tuple(levels)) for n, levels in body["columns"]
    )
    keys: dict[str, Any] = {**body, **arrays, **texts, "columns": columns}
    return Dataset(**keys)


def combined(stored: Run, new: Run) -> Run:
    """The stored run with the new scope added. Another protocol or changed data is refused."""
    if differences := _differences(stored, new):
        raise StudyError(
            f"The run {stored.name!r} was made with other settings: {'; '.join(differences[:4])}. "
            "Use --name to start another run."
        )
    learners = stored.learners | new.learners
    # Edited code, ours or the user's, leaves the old trials stale in every slot, not just these.
    revision = next(iter(new.plan.values())).revision
    kept = {
        slot: replace(trial, learner=learners[slot.learner].identity, revision=revision)
        for slot, trial in stored.plan.items()
    }
    experiments = {slot.experiment: stored.study.experiment[slot.experiment] for slot in kept}
    experiments |= {slot.experiment: new.study.experiment[slot.experiment] for slot in new.plan}
    as_stored = stored.learners.keys() - new.learners.keys()
    specs = {name: spec for name, spec in new.study.learner.items() if name not in as_stored}
    specs |= {name: spec for name, spec in stored.study.learner.items() if name in as_stored}
    definitions = {"experiment": new.study.experiment | experiments, "learner": specs}
    return replace(
        new,
        study=new.study.model_copy(update=definitions),
        datasets=stored.datasets | new.datasets,
        learners=learners,
        plan=kept | new.plan,
        records=stored.records,
        loaded=stored.loaded | new.loaded,
        invocations=stored.invocations,
    )


def _differences(stored: Run, new: Run) -> list[str]:
    was, now = _protocol(stored), _protocol(new)
    changed = [
        f"{key} was {_shown(was[key])}, and is now {_shown(now[key])}"
        for key in was
        if key in now and was[key] != now[key]
    ]
    return changed + [
        f"the data of {name} has changed, or an option that says how to read it"
        for name, dataset in new.datasets.items()
        if dataset.fingerprint != stored.datasets.get(name, dataset).fingerprint
    ]


def _shown(value: Any) -> str:
    return "the default" if value is None else str(value)


def _protocol(run: Run) -> dict[str, Any]:
    task = "classification" if any(d.classes for d in run.datasets.values()) else "regression"
    settings = {"study": run.study.name, "task": task, "quick": run.quick}
    settings |= run.study.protocol.model_dump()
    for name in dict.fromkeys(slot.experiment for slot in run.plan):
        keys = run.study.experiment[name].model_dump(mode="json", exclude=SCOPE_KEYS)
        settings |= {f"experiment.{name}.{key}": value for key, value in keys.items()}
    for name, info in run.learners.items():
        settings |= {f"learner.{name}.{key}": value for key, value in info.settings.items()}
    return settings
