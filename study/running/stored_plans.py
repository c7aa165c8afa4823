"""Finds the stored runs, and reads their plans and records.

`status` needs no more than this, so nothing here imports pandas or scikit-learn.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from study.core.errors import StudyError, unknown
from study.core.planned_trials import PlannedTrials
from study.core.protocol import Protocol
from study.core.trial import Cell, Plan, Trial
from study.options.runs import LoadOptions
from study.running.store import FILE, Store, open_store
from study.running.store_migration import from_format_1
from study.studies.committed_names import COMMITTED


def run_folder(out: Path, name: str) -> Path:
    return out / "results" / name


def run_names(out: Path) -> list[str]:
    return sorted(path.parent.name for path in (out / "results").glob(f"*/{FILE}"))


def documents_of(store: Store) -> dict[str, Any]:
    """The store's documents, with its plan in today's form. Empty if it has no plan yet."""
    documents = store.documents()
    return from_format_1(documents) if documents and store.format == 1 else documents


@contextmanager
def stored_run(out: Path, name: str) -> Iterator[tuple[dict[str, Any], Store]]:
    """Open the run that has this name, and give its documents and its store."""
    if name in run_names(out):
        with open_store(run_folder(out, name)) as store:
            if documents := documents_of(store):
                yield documents, store
                return
    raise unknown("run", name, [other for other in run_names(out) if other != name])


def plan_in(documents: dict[str, Any]) -> Plan:
    return {Cell(**cell): _trial(trial) for cell, trial in documents["plan"]}


def _trial(body: dict[str, Any]) -> Trial:
    keys: dict[str, Any] = body | {"protocol": Protocol(**body["protocol"])}
    keys["withheld"] = tuple(body.get("withheld", ()))
    return Trial(**keys)


def load_trials(out: Path, name: str) -> tuple[PlannedTrials, list[str]]:
    """A stored run's trials, and the experiments of its study."""
    with stored_run(out, name) as (documents, store):
        trials = PlannedTrials(name, plan_in(documents), store.records())
    return trials, documents["study"]["experiments"]


def quick_name(out: Path, study: str) -> str:
    """`quick`, unless another study's quick run already has that name."""
    with suppress(StudyError), stored_run(out, "quick") as (documents, _):
        if documents["study"]["name"] != study:
            return f"{study}-quick"
    return "quick"


def chosen_run(options: LoadOptions) -> str:
    """The named run, or else the study's. If no study is chosen, the only run there is will do."""
    if options.name is not None:
        return options.name
    others = [other for other in run_names(options.out) if other not in COMMITTED]
    if options.study is None and not options.quick and len(others) == 1:
        return others[0]
    study = "paper"
    if options.study:
        from study.studies.study_file import read_study  # slow to import

        study = str(read_study(str(options.study))[0]["name"])
    return quick_name(options.out, study) if options.quick else study
