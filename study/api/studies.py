"""Running a shipped study or a study file, and opening a stored run."""

from study.api.carry_out import carry_out, prepare_aloud
from study.api.result import Result
from study.api.with_options import with_options
from study.options.runs import LoadOptions, StudyOptions
from study.running.run_names import default_run
from study.running.stored_runs import load_run
from study.studies.request import study_request
from study.studies.study_file import read_study


@with_options("study")
def run_study(options: StudyOptions) -> Result:
    """Run a shipped study or a study file. Only the trials that are not yet stored are computed.

    Examples
    --------
    >>> result = study.run_study("paper", quick=True, datasets=["iris"])
    >>> result.tables["table3"]
    """
    prepared = prepare_aloud(study_request(options), describe_packaged=False)
    return carry_out(prepared, options, "run_study", add=options.add)


@with_options("name", "out")
def load(options: LoadOptions) -> Result:
    """Open a stored run.

    Examples
    --------
    >>> study.load("mydata").findings
    """
    name = options.name
    if name is None:
        own = str(read_study(str(options.study or "paper"))[0]["name"])
        name = default_run(options.out, own, options.quick, is_chosen=options.study is not None)
    return Result(load_run(options.out, name))
