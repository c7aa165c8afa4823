"""Comparing learners on one's own data."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from study.api.compare_inputs import (
    Data,
    is_packaged,
    learners_of,
    named_learners,
    named_tables,
    sources_of,
)
from study.api.result import Result
from study.api.session import Session, listed
from study.core.caller import public
from study.core.errors import StudyError
from study.data.formats.cells import as_text
from study.data.packaged.catalog import catalog
from study.data.source import default_name, is_file
from study.studies.request import Request
from study.studies.study_file import comparison_study
from study.studies.variants import stability_variants


@public
def compare(
    data: Data | Sequence[str | Path] | Mapping[str, Data],
    target: str | None = None,
    *,
    learners: Sequence[Any] | Mapping[str, Any] | None = None,
    grids: Mapping[str, Any] | None = None,
    metric: str | None = None,
    experiments: Sequence[str] | None = None,
    repeats: int | None = None,
    resampling: str | None = None,
    outer_folds: int | None = None,
    test_fraction: float | None = None,
    test: Data | None = None,
    preprocessing: Sequence[str] | None = None,
    missing_cells: Literal["impute", "mark"] | None = None,
    folds: int | None = None,
    budget: Literal["auto", "full"] | None = None,
    seed: int | None = None,
    engine: Literal["fast", "sklearn"] | None = None,
    forest_tuning: Literal["paper", "grid"] | None = None,
    quick: bool = False,
    source: Literal["packaged", "openml"] = "packaged",
    name: str | None = None,
    out: str | Path | None = None,
    report: bool = False,
    dry_run: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    verbose: bool = True,
    **reading: Any,
) -> Result:
    """Find out which learner is better on a table, and how sure that is.

    Parameters
    ----------
    data
        A DataFrame, a file's path, a packaged dataset's name or "openml:ID". For several tables,
        a list of paths and names, or a dict from your names to any of these.
    target
        The column to predict. By default the last.
    learners
        Shipped learners' names and estimator objects, or a dict from your names to those.
        By default the random forest and the SVM.
    grids
        For a learner's name, the values of each parameter to tune over, or a list of such dicts.
    metric
        What is tuned for and compared, such as "auc". By default error, or RMSE in regression.
        Where 90% of the rows are of one class, it is AUC or balanced accuracy.
    experiments
        More to run beside generalisation, such as "noise". "stability" repeats the comparison
        under four more seeds and another resampling.
    repeats
        How often the resampling is repeated. By default 4 for "cv", 10 for "holdout" and 2 for
        "time", and fewer on large tables.
    resampling
        "cv" (the default), "holdout" or "time". Rows that are alike in time always get "time".
    outer_folds
        The folds of "cv" (5), or the test blocks of "time" (10).
    test_fraction
        The share of the rows that "holdout" tests on (a third).
    test
        A separate test table, in place of resampling.
    preprocessing
        Any of "raw", "scaled" and "standardised", to choose among by the tuning score.
        By default each learner gets the one that suits it.
    missing_cells
        "mark" (the default) lets learners see that a cell was missing. "impute" only fills it in.
    folds
        The folds for tuning (10, or 5 under the budget of a large table).
    budget
        "auto" (the default) cuts down the tuning on large or wide tables, and says how. "full" does
        not. `folds`, `repeats` and `grids` win over the budget.
    seed
        Every random stream starts here (0).
    engine
        "sklearn" searches grids in plain scikit-learn, which is far slower.
    forest_tuning
        "paper" for the paper's two steps, or "grid" for one cross-validated grid.
    quick
        Use fewer repeats and folds, for a first look.
    source
        Where the packaged datasets are read from.
    name, out
        With `out`, trials are stored in `out`/results/`name`, and reused. By default the name is
        the first table's, and changed data or settings start the next free one.
    report
        Also write the HTML report.
    dry_run
        Only say what was read, and how long the run would take.
    jobs, scheduler
        The number of local workers (every core), or the address of a Dask scheduler.
    timeout
        Fail a trial that takes more seconds than this.
    verbose
        Print what was read, and the progress.
    **reading
        How to read the table: `task`, `group`, `time`, `independent_rows`, `drop`, `keep`,
        `categorical`, `positive`, `missing`, `complete_rows`, `header`, `decimal`, `encoding`,
        `sheet` and `skip_rows`. They mean what the command line's options of those names do.

    Examples
    --------
    >>> result = study.compare("mydata.csv", target="diagnosis", learners=["rf", "logistic"])
    >>> print(result)
    >>> result.differences
    """
    session = Session("compare", out, jobs, scheduler, timeout, verbose, dry_run, report)
    tables = named_tables(data)
    if not (target is None or isinstance(target, str | int)):
        raise StudyError("target must be the name of a column of data, not the column's values.")
    if test is not None and (resampling or outer_folds or test_fraction):
        raise StudyError("--test takes the place of resampling, so give only one of them.")
    if reading.get("time") and (resampling not in (None, "time") or test_fraction):
        raise StudyError(
            "--time tests forward in time, so it cannot be used with another --resampling."
        )
    reading["target"] = None if target is None else as_text(target)
    reading = {key: value for key, value in reading.items() if value is not None}
    sources, frames = sources_of(tables, test, reading, resampling)
    named, more = named_learners(learners), listed(experiments) or []
    variants = stability_variants(seed or 0, resampling or "cv") if "stability" in more else {}
    more = [experiment for experiment in more if experiment != "stability"]
    specs, objects = learners_of(named, grids or {})
    table = comparison_study(
        name or _first_name(tables),
        list(named),
        _is_regression(tables, reading),
        more,
        datasets=sources,
        learner=specs,
        variant=variants,
        protocol={"metric": metric and metric.lower().replace("_", "-").replace(" ", "-")},
        **({} if repeats is None else {"repeats": repeats}),
    )
    if strays := set(grids or ()) - set(table["learners"]):
        raise StudyError(f"grids names {min(strays)!r}, which is not among the learners.")
    request = Request(
        table,
        name=name,
        quick=quick,
        fits_metric=True,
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
        repeats=repeats,
        given_datasets=frames,
        given_learners=objects,
    )
    prepared = session.prepare(request, describe_packaged=True)
    if idle := set(more) - {cell.experiment for cell in prepared.run.plan}:
        raise StudyError(f"The experiment {min(idle)} does not apply to any of these datasets.")
    return session.carry_out(request, prepared, may_rename=True)


def _first_name(tables: list[tuple[str | None, Data]]) -> str:
    """Of the user's first table, if there is one."""
    own = [table for table in tables if not isinstance(table[1], str) or is_file(table[1])]
    name, item = (own or tables)[0]
    is_path = isinstance(item, str | Path) and name in (None, str(item))
    return default_name(str(item)) if is_path else str(name)


def _is_regression(tables: list[tuple[str | None, Data]], reading: dict[str, Any]) -> bool:
    packaged = {catalog()[str(item)].task for _, item in tables if is_packaged(item)}
    return reading.get("task") == "regression" or packaged == {"regression"}
