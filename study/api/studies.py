"""Running a shipped study or a study file, and opening a stored run."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from study.api.result import Result
from study.api.session import Session, listed
from study.core.caller import public
from study.running.run_names import default_run
from study.running.stored_runs import load_run
from study.studies.request import Request
from study.studies.study_file import read_study


@public
def run_study(
    study: str | Path = "paper",
    *,
    quick: bool = False,
    datasets: Sequence[str] | None = None,
    learners: Sequence[str] | None = None,
    experiments: Sequence[str] | None = None,
    repeats: int | None = None,
    resampling: str | None = None,
    outer_folds: int | None = None,
    test_fraction: float | None = None,
    preprocessing: Sequence[str] | None = None,
    missing_cells: Literal["impute", "mark"] | None = None,
    folds: int | None = None,
    budget: Literal["auto", "full"] | None = None,
    seed: int | None = None,
    engine: Literal["fast", "sklearn"] | None = None,
    forest_tuning: Literal["paper", "grid"] | None = None,
    source: Literal["packaged", "openml"] = "packaged",
    name: str | None = None,
    out: str | Path | None = ".",
    add: bool = False,
    report: bool = False,
    dry_run: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    verbose: bool = True,
) -> Result:
    """Run a shipped study or a study file. Only the trials that are not yet stored are computed.

    Parameters
    ----------
    study
        A shipped study's name, or the path of a TOML file.
    quick
        Cut the study down to about a minute. Its claims are then not tested.
    datasets, learners, experiments, repeats
        Take these instead of the study's own.
    resampling, outer_folds, test_fraction, preprocessing, missing_cells
        Change the study's protocol, as in `compare`.
    folds, seed, engine, forest_tuning
        Change the study's protocol. They mean what they do in `compare`.
    budget
        As in `compare`, but a study's default is "full".
    source
        Where the packaged datasets are read from.
    name, out
        The run is stored in `out`/results/`name`. By default it has the study's name.
        With `out=None` nothing is stored.
    add
        Let the run go on covering what earlier calls asked for, and not only what this one does.
    report
        Also write the HTML report.
    dry_run
        Only say how many trials are missing, and how long they would take.
    jobs, scheduler, timeout, verbose
        As in `compare`.

    Examples
    --------
    >>> result = study.run_study("paper", quick=True, datasets=["iris"])
    >>> result.tables["table3"]
    """
    session = Session("run_study", out, jobs, scheduler, timeout, verbose, dry_run, report)
    request = Request(
        *read_study(str(study)),
        name=name,
        quick=quick,
        source=source,
        protocol={
            "seed": seed,
            "missing_cells": missing_cells,
            "folds": folds,
            "budget": budget,
            "engine": engine,
            "resampling": resampling,
            "outer_folds": outer_folds,
            "test_fraction": test_fraction,
        },
        forest_tuning=forest_tuning,
        preprocessing=listed(preprocessing),
        datasets=listed(datasets),
        learners=listed(learners),
        experiments=listed(experiments),
        repeats=repeats,
    )
    return session.carry_out(request, session.prepare(request, describe_packaged=False), add=add)


@public
def load(
    name: str | None = None,
    out: str | Path = ".",
    *,
    study: str | Path | None = None,
    quick: bool = False,
) -> Result:
    """Open a stored run.

    Parameters
    ----------
    name
        The run's name. By default the only run that there is, or else the study's.
    out
        The folder that holds results/.
    study, quick
        Without `name`, open this study's run, or its quick run. By default the paper's.

    Examples
    --------
    >>> study.load("mydata").findings
    """
    if name is None:
        own = str(read_study(str(study or "paper"))[0]["name"])
        name = default_run(Path(out), own, quick, is_chosen=study is not None)
    return Result(load_run(Path(out), name))
