"""What a user asked for, resolved into data, learners and a plan."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from study.core.console_text import printer
from study.core.dataset import Dataset
from study.core.errors import StudyError, unknown
from study.core.option_names import option
from study.core.trial import Cell
from study.data.loading import load_all
from study.data.packaged.catalog import catalog
from study.data.source import DataSource, is_file
from study.data.users_splits import with_splitter
from study.evaluation.users_frame import as_frame
from study.learners.learner import Learner
from study.learners.registry import LEARNERS, tuner_of
from study.learners.user.transformers import behind_steps
from study.learners.user.wrapper import frame_layout
from study.options.runs import RunOptions, Scope, StudyOptions
from study.studies.default_metric import with_fitting_metric
from study.studies.definition import Study
from study.studies.plan import make_plan
from study.studies.positive_classes import with_default_positive, with_stored_positive
from study.studies.preflight import can_rank, check_claims, check_datasets, check_names, check_plan
from study.studies.run import LearnerInfo, Run
from study.studies.study_file import StudyTable, merged, read_study, validate
from study.studies.study_learners import resolve_learner, under_variants


@dataclass(frozen=True)
class Request:
    """What a user asked to run: a study as a dict, and options that change protocol or scope."""

    table: StudyTable
    folder: Path = Path()  # of the user's estimator files
    options: RunOptions = field(default_factory=RunOptions)
    scope: Scope = field(default_factory=Scope)
    fits_metric: bool = False  # whether a rare class changes the default metric
    keeps_packaged_positive: bool = True  # the rarer class, as in the shipped studies
    resumes: Run | None = None  # the stored run that it must join
    given_datasets: Mapping[str, Dataset] = field(default_factory=dict)  # from the Python API
    given_learners: Mapping[str, Learner] = field(default_factory=dict)
    splits: Any = None  # the user's splitter, or list of (train, test) rows
    steps: tuple[Any, ...] = ()  # the user's transformers, which come before every learner


def study_request(options: StudyOptions) -> Request:
    """Make the request to run a shipped study or a study file."""
    return Request(*read_study(str(options.study)), options, options.scope)


@dataclass(frozen=True)
class PreparedRun:
    """A request that is ready to run: its data is loaded, and its trials are planned."""

    run: Run  # of this request alone, with no records
    learners: dict[str, Learner]
    varied: dict[str, dict[str, Learner]]  # by learner, then by each variant that changes it

    def learner_of(self, cell: Cell) -> Learner:
        """The cell's learner, with any changes that the cell's variant makes."""
        return self.varied[cell.learner].get(cell.variant, self.learners[cell.learner])


def prepare(request: Request) -> PreparedRun:
    """Load a request's data and learners, check them, and plan its trials."""
    study = defined_study(request)
    scope = narrowed(study, request)
    learners = {
        name: request.given_learners.get(name) or resolve_learner(study, name, request.folder)
        for name in scope.learners
    }
    learners = {name: behind_steps(learner, request.steps) for name, learner in learners.items()}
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
        name=request.options.name or study.name,
        study=study,
        quick=request.options.quick,
        datasets={dataset.name: dataset for dataset in datasets},
        learners={name: _info(learner, varied[name]) for name, learner in learners.items()},
        plan=plan,
        records={},
        loaded={key: [dataset.name for dataset in some] for key, some in loaded.items()},
    )
    return PreparedRun(run, learners, varied)


def _place(data: str) -> str | Path:
    """Resolve a file's path, so that every way of writing it compares equal."""
    return Path(data).expanduser().resolve() if is_file(data) else data


def _entry(study: Study, name: str) -> DataSource:
    """Find a dataset's source: the study's own entry if any, so that its reading options hold."""
    own = [source for source in study.datasets if source.key == name] or [
        source for source in study.datasets if _place(source.data) == _place(name)
    ]
    if len(own) > 1:
        raise StudyError(f"{name} is in the study twice. Name {own[0].key!r} or {own[1].key!r}.")
    if not own and (twins := [s for s in study.datasets if s.key == DataSource(data=name).key]):
        raise StudyError(
            f"{name} is not the study's {twins[0].data}, but has its name. "
            f"Use {option('datasets', twins[0].key)} for that one, or rename the file."
        )
    return own[0] if own else DataSource(data=name)


def defined_study(request: Request) -> Study:
    """Make the study, with the options for its protocol applied. Its scope is still the whole."""
    study = validate(request.table)
    protocol = request.options.protocol.model_dump(exclude_unset=True)
    if request.options.quick:
        protocol = {"folds": min(study.quick.folds, study.protocol.folds)} | protocol
    changes: StudyTable = {"protocol": protocol | _implied_resampling(protocol, study)}
    if request.options.preprocessing:
        ways = {"preprocessing": list(request.options.preprocessing)}
        changes["experiment"] = dict.fromkeys(study.experiments, ways)
    changes["learner"] = _params_from_options(study, request.options)
    return validate(merged(request.table, changes))


def _params_from_options(study: Study, options: RunOptions) -> StudyTable:
    """By learner, the parameters that its tuner takes from an option."""
    bases = {name: name for name in LEARNERS}
    bases |= {name: spec.base for name, spec in study.learner.items() if spec.base}
    changes = {}
    for name, base in bases.items():
        given = {p: getattr(options, o) for o, p in tuner_of(base).params_by_option.items()}
        if params := {param: value for param, value in given.items() if value is not None}:
            changes[name] = {"params": params}
    return changes


def _implied_resampling(options: dict[str, Any], study: Study) -> dict[str, str]:
    """Infer the resampling: a test fraction means a hold-out, and outer folds anything else."""
    named = options.get("resampling")
    if "test_fraction" in options:
        if "outer_folds" in options or named not in (None, "holdout"):
            raise StudyError(
                f"{option('test_fraction')} goes with {option('resampling', 'holdout')}, which "
                "has no folds."
            )
        return {"resampling": "holdout"}
    if "outer_folds" in options and named == "holdout":
        raise StudyError(
            f"{option('outer_folds')} goes with {option('resampling', 'cv')} or time, not holdout."
        )
    if "outer_folds" in options and not named and study.protocol.resampling == "holdout":
        return {"resampling": "cv"}
    return {}


def narrowed(study: Study, request: Request) -> Study:
    """Limit the study to the datasets, learners, experiments and repeats that were asked for."""
    sources = study.datasets
    if request.scope.datasets:
        sources = tuple(_entry(study, name) for name in request.scope.datasets)
    elif request.options.quick and study.quick.datasets:
        sources = tuple(
            s for s in sources if s.data in study.quick.datasets or s.data not in catalog()
        )
    if not sources:
        raise StudyError("The study names no datasets.")
    sources = tuple(dict.fromkeys(sources))
    _require_distinct([source.key for source in sources], "datasets", "name")
    for experiment in request.scope.experiments:
        if experiment not in study.experiments:
            raise unknown("experiment", experiment, study.experiments)
    repeats = study.repeats
    if request.options.quick:
        repeats = study.quick.repeats if repeats == "auto" else min(study.quick.repeats, repeats)
    scope = {
        "datasets": sources,
        "learners": tuple(dict.fromkeys(request.scope.learners or study.learners)),
        "experiments": tuple(request.scope.experiments or study.experiments),
        "repeats": request.options.repeats or repeats,
    }
    return study.model_copy(update=scope)


def _load(study: Study, request: Request) -> dict[str, list[Dataset]]:
    """Load the datasets of each of the study's entries, by the entry's key."""
    given = request.given_datasets
    sources = {s.key: for_resampling(s, study.protocol.resampling) for s in study.datasets}
    wanted = [source for source in sources.values() if source.data not in given]
    options = request.options
    cache = (options.out or Path()) / "data_cache"
    read = load_all(wanted, options.source, cache, printer(options.verbose))
    read |= {source: [given[source.data]] for source in sources.values() if source.data in given}
    return {
        key: [
            _with_positive(_with_splits(dataset, request, study.protocol.seed), source, request)
            for dataset in read[source]
        ]
        for key, source in sources.items()
    }


def _with_splits(dataset: Dataset, request: Request, seed: int) -> Dataset:
    if request.splits is None:
        return dataset
    table = as_frame(dataset.X, frame_layout(dataset, hold_places=False))
    return with_splitter(dataset, request.splits, table, seed)


def _with_positive(dataset: Dataset, source: DataSource, request: Request) -> Dataset:
    """Choose the dataset's positive class, unless the user named one."""
    if source.positive is not None:
        return dataset
    if source.data in catalog() and not request.keeps_packaged_positive:
        dataset = with_default_positive(dataset)
    if request.resumes:
        dataset = with_stored_positive(dataset, source.key, request.resumes)
    return dataset


def for_resampling(source: DataSource, resampling: str | None) -> DataSource:
    """Have a table's dates read if it is split in time, whether or not a column is named."""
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
        str(learner.code.folder or ""),
        {variant: changed.identity for variant, changed in varied.items()},
    )
