"""What a user asked for, resolved into data, learners and a plan."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from study.core.dataset import Dataset
from study.core.errors import StudyError, unknown
from study.core.trial import Cell
from study.data.loading import Origin, load_all
from study.data.packaged.catalog import catalog
from study.data.source import DataSource, is_file
from study.learners.learner import Learner
from study.studies.default_metric import with_fitting_metric
from study.studies.definition import Study
from study.studies.plan import make_plan
from study.studies.preflight import can_rank, check_claims, check_datasets, check_names, check_plan
from study.studies.run import LearnerInfo, Run
from study.studies.study_file import StudyTable, merged, validate
from study.studies.study_learners import resolve_learner, under_variants


@dataclass(frozen=True)
class Request:
    """A study's table, and the options that change its protocol or its scope."""

    table: StudyTable
    folder: Path = Path()  # of the user's estimator files
    name: str | None = None  # of the run, if the user chose it
    quick: bool = False
    fits_metric: bool = False  # whether a rare class changes the default metric
    out: Path = Path()
    source: Origin = "packaged"
    protocol: dict[str, Any] = field(default_factory=dict)
    forest_tuning: str | None = None
    preprocessing: Sequence[str] | None = None
    datasets: Sequence[str] | None = None
    learners: Sequence[str] | None = None
    experiments: Sequence[str] | None = None
    repeats: int | None = None
    given_datasets: Mapping[str, Dataset] = field(default_factory=dict)  # from the Python API
    given_learners: Mapping[str, Learner] = field(default_factory=dict)
    say: Callable[[str], None] = lambda _: None  # told of downloads


@dataclass(frozen=True)
class Prepared:
    run: Run  # of this request alone, with no records
    learners: dict[str, Learner]
    varied: dict[str, dict[str, Learner]]  # by learner, then by each variant that changes it

    def learner_of(self, cell: Cell) -> Learner:
        return self.varied[cell.learner].get(cell.variant, self.learners[cell.learner])


def prepare(request: Request) -> Prepared:
    study = defined_study(request)
    scope = narrowed(study, request)
    learners = {
        name: request.given_learners.get(name) or resolve_learner(study, name, request.folder)
        for name in scope.learners
    }
    varied = {name: under_variants(study, learner) for name, learner in learners.items()}
    loaded = _load(scope, request)
    datasets = [dataset for some in loaded.values() for dataset in some]
    _require_distinct([dataset.name for dataset in datasets], "datasets", "name")
    _require_distinct([learner.label for learner in learners.values()], "learners", "label")
    check_names(study, [d.name for d in datasets] if scope.datasets == study.datasets else None)
    check_datasets(scope, datasets)
    if request.fits_metric:
        rankers = [can_rank(learner) for learner in learners.values() if "binary" in learner.tasks]
        study = with_fitting_metric(study, datasets, all(rankers))
        scope = scope.model_copy(update={"protocol": study.protocol})
    check_claims(study, datasets[0])
    plan = make_plan(scope, datasets, learners, varied)
    if not plan:
        raise StudyError(
            f"Nothing to run: {', '.join(scope.experiments)} takes none of these datasets "
            "and learners, or too few rows come before their test blocks in time."
        )
    check_plan(plan, datasets, learners)
    run = Run(
        name=request.name or study.name,
        study=study,
        quick=request.quick,
        datasets={dataset.name: dataset for dataset in datasets},
        learners={name: _info(learner, varied[name]) for name, learner in learners.items()},
        plan=plan,
        records={},
        loaded={key: [dataset.name for dataset in some] for key, some in loaded.items()},
    )
    return Prepared(run, learners, varied)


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
    changes: StudyTable = {"protocol": protocol | _implied_resampling(protocol, study)}
    if request.preprocessing:
        ways = {"preprocessing": list(request.preprocessing)}
        changes["experiment"] = dict.fromkeys(study.experiments, ways)
    if request.forest_tuning:
        forests = [name for name, spec in study.learner.items() if spec.base == "rf"]
        tuning = {"params": {"tuning": request.forest_tuning}}
        changes["learner"] = dict.fromkeys(["rf", *forests], tuning)
    return validate(merged(request.table, changes))


def _implied_resampling(options: dict[str, Any], study: Study) -> dict[str, str]:
    """A test fraction means a hold-out, and outer folds mean anything else."""
    named = options.get("resampling")
    if "test_fraction" in options:
        if "outer_folds" in options or named not in (None, "holdout"):
            raise StudyError("--test-fraction goes with --resampling holdout, which has no folds.")
        return {"resampling": "holdout"}
    if "outer_folds" in options and named == "holdout":
        raise StudyError("--outer-folds goes with --resampling cv or time, not holdout.")
    if "outer_folds" in options and not named and study.protocol.resampling == "holdout":
        return {"resampling": "cv"}
    return {}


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
    repeats = study.repeats
    if request.quick:
        repeats = study.quick.repeats if repeats == "auto" else min(study.quick.repeats, repeats)
    scope = {
        "datasets": sources,
        "learners": tuple(dict.fromkeys(request.learners or study.learners)),
        "experiments": tuple(request.experiments or study.experiments),
        "repeats": request.repeats or repeats,
    }
    return study.model_copy(update=scope)


def _load(study: Study, request: Request) -> dict[str, list[Dataset]]:
    given = request.given_datasets
    sources = {s.key: for_resampling(s, study.protocol.resampling) for s in study.datasets}
    wanted = [source for source in sources.values() if source.data not in given]
    read = load_all(wanted, request.source, request.out / "data_cache", request.say)
    return {key: [given[s.data]] if s.data in given else read[s] for key, s in sources.items()}


def for_resampling(source: DataSource, resampling: str | None) -> DataSource:
    """Going forward in time needs the table's dates, whether or not a column is named."""
    if resampling == "time" and source.time is None and source.test is None:
        return source.model_copy(update={"time": ""})
    return source


def _require_distinct(names: list[str], what: str, key: str) -> None:
    for name in names:
        if names.count(name) > 1:
            raise StudyError(f"Two {what} are called {name!r}. Give one another {key}.")


def _info(learner: Learner, varied: dict[str, Learner]) -> LearnerInfo:
    return LearnerInfo(
        learner.label,
        learner.about,
        learner.settings,
        learner.identity,
        learner.suitable_preprocessing,
        learner.is_users,
        str(learner.folder or ""),
        {variant: changed.identity for variant, changed in varied.items()},
    )
