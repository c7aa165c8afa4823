"""Running a shipped study or a study file, and opening a stored run."""

from dataclasses import replace

from study.api.compare_inputs import learner_definitions, named_learners
from study.api.execution import prepare_and_describe, run_prepared
from study.api.result import Result
from study.api.with_options import with_options
from study.core.errors import StudyError
from study.learners.registry import LEARNERS
from study.options.runs import LoadOptions, StudyOptions
from study.running.stored_plans import chosen_run
from study.running.stored_runs import load_run
from study.studies.request import Request, study_request
from study.studies.study_file import merged, validate


@with_options("study")
def run_study(options: StudyOptions) -> Result:
    """Run a shipped study or a study file. Only the trials that are not yet stored are computed.

    Examples
    --------
    >>> result = study.run_study("paper", quick=True, datasets=["iris"])
    >>> result.tables["table3"]
    """
    prepared = prepare_and_describe(
        _with_own_learners(study_request(options)), describe_packaged=False
    )
    return run_prepared(prepared, options, "run_study", add=options.add)


def _with_own_learners(request: Request) -> Request:
    """Add the caller's own learners to the study, so that the request can refer to them by name."""
    named = named_learners(request.scope.learners)
    new = {name: given for name, given in named.items() if not _is_name(given, name)}
    if taken := new.keys() & {*LEARNERS, *validate(request.table).learner}:
        raise StudyError(
            f"The study has a learner {min(taken)!r} already. Give yours another name."
        )
    specs, objects = learner_definitions(new, {})
    return replace(
        request,
        table=merged(
            request.table, {"learner": {n: s for n, s in specs.items() if n not in objects}}
        ),
        scope=request.scope.model_copy(update={"learners": tuple(named)}),
        given_learners=objects,
    )


def _is_name(given: object, name: str) -> bool:
    return isinstance(given, str) and given == name


@with_options("name", "out")
def load(options: LoadOptions) -> Result:
    """Open a stored run, to read its results or write its report. Nothing is fitted.

    Examples
    --------
    >>> study.load("mydata").findings
    """
    return Result(load_run(options.out, chosen_run(options)))
