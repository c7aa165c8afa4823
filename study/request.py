"""What a user asked for, resolved into data, learners and a plan."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from study.data.dataset import Dataset
from study.data.loading import Origin, load_all
from study.data.packaged import catalog
from study.data.source import DataSource, is_file
from study.errors import StudyError, unknown
from study.experiments.plan import make_plan
from study.experiments.preflight import check_names, check_plan
from study.learners.learner import Learner
from study.learners.resolve import resolve_learner
from study.running.run import LearnerInfo, Run, load_run
from study.spec import Study
from study.study_file import Table, merged, validate


@dataclass(frozen=True)
class Request:
    """A study's table, and the options that change its protocol or its scope."""

    table: Table
    folder: Path = Path()  # of the user's estimator files
    name: str | None = None
    quick: bool = False
    out: Path = Path()
    source: Origin = "packaged"
    protocol: dict[str, Any] = field(default_factory=dict)
    forest_tuning: str | None = None
    datasets: Sequence[str] | None = None
    learners: Sequence[str] | None = None
    experiments: Sequence[str] | None = None
    repeats: int | None = None
    given_datasets: Mapping[str, Dataset] = field(default_factory=dict)  # from the Python API
    given_learners: Mapping[str, Learner] = field(default_factory=dict)


@dataclass(frozen=True)
class Prepared:
    run: Run  # of this request alone, with no records
    learners: dict[str, Learner]
    out: Path

    @property
    def folder(self) -> Path:
        return self.out / "results" / self.run.name


def prepare(request: Request) -> Prepared:
    study = defined_study(request)
    scope = narrowed(study, request)
    name = _run_name(request, study)
    learners = {
        name: request.given_learners.get(name) or resolve_learner(study, name, request.folder)
        for name in scope.learners
    }
    loaded = _load(scope.datasets, request)
    datasets = [dataset for some in loaded.values() for dataset in some]
    _require_distinct([dataset.name for dataset in datasets], "datasets", "name")
    _require_distinct([learner.label for learner in learners.values()], "learners", "label")
    check_names(study, [d.name for d in datasets] if scope.datasets == study.datasets else None)
    plan = make_plan(scope, datasets, learners)
    if not plan:
        raise StudyError(
            f"Nothing to run: {', '.join(scope.experiments)} takes none of these datasets "
            "and learners."
        )
    check_plan(plan, datasets, learners)
    run = Run(
        name=name,
        study=study,
        quick=request.quick,
        datasets={dataset.name: dataset for dataset in datasets},
        learners={name: _info(learner) for name, learner in learners.items()},
        plan=plan,
        records={},
        loaded={key: [dataset.name for dataset in some] for key, some in loaded.items()},
    )
    return Prepared(run, learners, request.out)


def _place(data: str) -> str | Path:
    """The same for every way of writing one file's path."""
    return Path(data).expanduser().resolve() if is_file(data) else data


def _entry(study: Study, name: str) -> DataSource:
    """The study's own entry where it has one, so that its reading options hold."""
    own = [source for source in study.datasets if source.key == name] or [
        source for source in study.datasets if _place(source.data) == _place(name)
    ]
    if len(own) > 1:
        raise StudyError(f"{name} is in the study twice. Name {own[0].key!r} or {own[1].key!r}.")
    if not own and (twins := [s for s in study.datasets if s.key == DataSource(data=name).key]):
        raise StudyError(
            f"{name} is not the study's {twins[0].data}, but has its name. "
            f"Use --datasets {twins[0].key} for that one, or rename the file."
        )
    return own[0] if own else DataSource(data=name)


def defined_study(request: Request) -> Study:
    """The study with its protocol's options applied. Its scope is still the whole."""
    study = validate(request.table)
    protocol = {key: value for key, value in request.protocol.items() if value is not None}
    if request.quick:
        protocol = {"folds": min(study.quick.folds, study.protocol.folds)} | protocol
    changes: Table = {"protocol": protocol}
    if request.forest_tuning:
        forests = [name for name, spec in study.learner.items() if spec.base == "rf"]
        tuning = {"params": {"tuning": request.forest_tuning}}
        changes["learner"] = dict.fromkeys(["rf", *forests], tuning)
    return validate(merged(request.table, changes))


def narrowed(study: Study, request: Request) -> Study:
    sources = study.datasets
    if request.datasets is not None:
        sources = tuple(_entry(study, name) for name in request.datasets)
    elif request.quick and study.quick.datasets:
        sources = tuple(
            s for s in sources if s.data in study.quick.datasets or s.data not in catalog()
        )
    if not sources:
        raise StudyError("The study names no datasets.")
    sources = tuple(dict.fromkeys(sources))
    _require_distinct([source.key for source in sources], "datasets", "name")
    for experiment in request.experiments or ():
        if experiment not in study.experiments:
            raise unknown("experiment", experiment, study.experiments)
    repeats = min(study.quick.repeats, study.repeats) if request.quick else study.repeats
    scope = {
        "datasets": sources,
        "learners": tuple(dict.fromkeys(request.learners or study.learners)),
        "experiments": tuple(request.experiments or study.experiments),
        "repeats": request.repeats or repeats,
    }
    return study.model_copy(update=scope)


def _load(sources: Sequence[DataSource], request: Request) -> dict[str, list[Dataset]]:
    given = request.given_datasets
    wanted = [source for source in sources if source.data not in given]
    read = load_all(wanted, request.source, request.out / "data_cache")
    return {s.key: [given[s.data]] if s.data in given else read[s] for s in sources}


def _require_distinct(names: list[str], what: str, key: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise StudyError(f"Two {what} are called {name!r}. Give one another {key}.")


def _info(learner: Learner) -> LearnerInfo:
    settings = json.loads(json.dumps(learner.settings, default=repr))
    return LearnerInfo(learner.label, learner.about, settings, learner.identity)


def quick_name(out: Path, study: str) -> str:
    """`quick`, unless another study's quick run already has that name."""
    try:
        is_anothers = load_run(out, "quick").study.name != study
    except StudyError:
        is_anothers = False
    return f"{study}-quick" if is_anothers else "quick"


def _run_name(request: Request, study: Study) -> str:
    name = study.name if request.name is None else request.name
    if request.quick and request.name is None:
        name = quick_name(request.out, study.name)
    if not name.strip(". ") or re.search(r'[/\\:*?"<>|\x00-\x1f]', name) or len(name) > 80:
        raise StudyError(f"{name!r} cannot name a run's folder. Choose another with --name.")
    if name.lower() == "reference":
        raise StudyError("The name 'reference' is kept for the committed run. Use another --name.")
    return name
