"""A run as the documents of its store, and back."""

from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

import numpy as np

from study.core.checks import Check
from study.core.dataset import ROLE_FIELDS, Column, Dataset, Role, UsersSplits
from study.core.trial import Trial
from study.running.store import FILE, Store, open_store
from study.running.store_migration import with_checks, with_scored_rows
from study.running.stored_plans import documents_of, plan_in, run_folder, stored_run
from study.studies.definition import Study
from study.studies.run import LearnerInfo, Run

_ARRAYS = ("X", "y", "source_rows", "groups", "named_groups", "is_test", "time", "stretches")


def find_run(out: Path, name: str) -> Run | None:
    if not (run_folder(out, name) / FILE).is_file():
        return None
    with open_store(run_folder(out, name)) as store:
        return read_run(store, name)


def load_run(out: Path, name: str) -> Run:
    with stored_run(out, name) as (documents, store):
        return with_scored_rows(_run(name, documents, store))


def read_run(store: Store, name: str) -> Run | None:
    documents = documents_of(store)
    return _run(name, documents, store) if documents else None


def _run(name: str, documents: dict[str, Any], store: Store) -> Run:
    decisions = _checks(documents["scope"].pop("decisions", ()))
    return Run(
        name=name,
        study=Study.model_validate(documents["study"]).with_decisions(decisions),
        datasets={body["name"]: _dataset(with_checks(body)) for body in documents["datasets"]},
        learners={key: LearnerInfo(**body) for key, body in documents["learners"].items()},
        plan=plan_in(documents),
        records=store.records(),
        invocations=tuple(documents["invocations"]),
        **documents["scope"],
    )


def write_run(store: Store, run: Run) -> None:
    scope = {key: getattr(run, key) for key in ("quick", "loaded", "covers_study")}
    store.save_documents(
        {
            "study": run.study.model_dump(mode="json"),
            "datasets": [_dataset_body(dataset) for dataset in run.datasets.values()],
            "learners": {name: asdict(info) for name, info in run.learners.items()},
            "plan": [[vars(cell), _trial_body(trial)] for cell, trial in run.plan.items()],
            "invocations": run.invocations,
            "scope": scope | {"decisions": [[c.code, c.facts] for c in run.study.decisions]},
        }
    )


def _checks(stored: list[Any]) -> tuple[Check, ...]:
    return tuple(Check(code, **facts) for code, facts in stored)


def _fields(value: Any) -> dict[str, Any]:
    return {field.name: getattr(value, field.name) for field in fields(value)}


def _trial_body(trial: Trial) -> dict[str, Any]:
    return _fields(trial) | {"protocol": trial.protocol.keyed()}


def _dataset_body(dataset: Dataset) -> dict[str, Any]:
    body = _fields(dataset)
    arrays = {name: body[name].tolist() for name in _ARRAYS if body[name] is not None}
    parts = {
        name: [list(vars(part).values()) for part in body[name]]
        for name in ("columns", "roles", "checks")
    }
    if splits := dataset.splits:
        body["splits"] = [splits.source, [[a.tolist(), b.tolist()] for a, b in splits.pairs]]
    roles = {name: body[name].stored() for name in ROLE_FIELDS if body[name] is not None}
    return body | arrays | parts | roles


def _tuple_if_list(value: Any) -> Any:
    return tuple(value) if isinstance(value, list) else value


def _dataset(body: dict[str, Any]) -> Dataset:
    arrays = {name: np.array(body[name]) for name in _ARRAYS if body.get(name) is not None}
    texts = {name: tuple(body.get(name, ())) for name in ("classes", "labels")}
    parts = {
        "columns": tuple(Column(*map(_tuple_if_list, column)) for column in body["columns"]),
        "checks": _checks(body["checks"]),
        "roles": tuple(Role(*role) for role in body.get("roles", ())),
    }
    keys: dict[str, Any] = body | arrays | texts | parts
    if body.get("splits"):
        source, pairs = body["splits"]
        keys["splits"] = UsersSplits(source, tuple((np.array(a), np.array(b)) for a, b in pairs))
    keys |= {n: kind.from_stored(body[n]) for n, kind in ROLE_FIELDS.items() if body.get(n)}
    return Dataset(**keys)
