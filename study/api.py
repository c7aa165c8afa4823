"""The same studies from Python: DataFrames and estimators in, DataFrames out."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeAlias

import numpy as np
import pandas as pd
from pydantic import ValidationError

from study.analysis.scores import scores_frame
from study.data.cells import as_text, cells_from_frame
from study.data.dataset import Dataset
from study.data.own_table import dataset_from_cells
from study.data.source import DataSource, default_name
from study.data.summary import what_was_read
from study.errors import StudyError
from study.learners.custom import learner_from_object
from study.learners.learner import Learner
from study.learners.resolve import adjusted
from study.reporting.contents import Contents
from study.reporting.formats import table_as_frame
from study.reporting.output import write_report
from study.request import Request, prepare
from study.running.run import Run, load_run
from study.spec import LearnerSpec
from study.study_file import comparison_study, explain, read_study
from study.workflow import Resources, execute

Data: TypeAlias = pd.DataFrame | str | Path


@dataclass(frozen=True)
class Result:
    """A finished run. Scores and differences are fractions, except in `tables`."""

    _run: Run

    @cached_property
    def _contents(self) -> Contents:
        return Contents(self._run)

    @property
    def findings(self) -> list[str]:
        """The verdict in sentences, after a caveat if the run is quick or incomplete."""
        return [*filter(None, [self._contents.caveat]), *self._contents.answer]

    @property
    def scores(self) -> pd.DataFrame:
        """One row a trial, as in scores.csv."""
        return scores_frame(self._run)

    @property
    def differences(self) -> pd.DataFrame:
        """First less second in the main experiment's test score, by the corrected test."""
        main = self._contents.main
        rows = [
            (name, main.learners[a], main.learners[b], e.mean, e.low, e.high, e.p, e.significant)
            for (name, a, b), e in main.pairs.items()
        ]
        columns = ["dataset", "first", "second", "difference", "low", "high", "p", "significant"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def claims(self) -> pd.DataFrame:
        """The scorecard, one row for each part of a claim."""
        rows = [
            (claim.number, claim.claim.text, claim.verdict, part.label, part.figure, part.verdict)
            for claim in self._contents.claims
            for part in claim.checks
        ]
        columns = ["number", "claim", "verdict", "part", "figure", "part_verdict"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {t.name: table_as_frame(t).infer_objects() for t in self._contents.tables}

    def report(self, out: str | Path = ".") -> Path:
        """Write reports/<run>/ under `out`, and give the page's path."""
        return write_report(self._contents, Path(out))

    def __repr__(self) -> str:
        return "\n".join(self.findings)


def compare(
    data: Data | Mapping[str, Data],
    target: str | None = None,
    *,
    learners: Sequence[Any] | Mapping[str, Any] | None = None,
    grids: Mapping[str, Mapping[str, Sequence[Any]]] | None = None,
    metric: str | None = None,
    experiments: Sequence[str] = (),
    repeats: int = 10,
    folds: int = 10,
    seed: int = 0,
    engine: Literal["fast", "sklearn"] = "fast",
    test: Data | None = None,
    name: str | None = None,
    out: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    verbose: bool = True,
    **reading: Any,
) -> Result:
    """Compare learners on one table, or on several by name.

    `learners` lists shipped names, or maps your names to shipped names and estimator objects.
    `grids` gives their grids. `reading` takes the keys of a study file's dataset, such as `group`
    and `drop`. Trials are stored, and reused, only if `out` is given.
    """
    if not isinstance(data, Mapping):
        data = {default_name(str(data)) if isinstance(data, str | Path) else "data": data}
    if not data or not all(isinstance(item, pd.DataFrame | str | Path) for item in data.values()):
        raise StudyError("data is a DataFrame, a path, a dataset's name, or a dict of those.")
    if not (target is None or isinstance(target, str | int)):
        raise StudyError("target is the name of a column of data, not its values.")
    sources, frames = _sources(data, target, test, reading)
    named = _named(learners)
    specs, objects = _learners(named, grids or {})
    table = comparison_study(
        name or str(next(iter(data))),
        list(named),
        reading.get("task") == "regression",
        _listed(experiments) or (),
        datasets=sources,
        learner=specs,
        repeats=repeats,
        protocol={"seed": seed, "folds": folds, "metric": metric, "engine": engine},
    )
    for stray in set(grids or ()) - set(table["learners"]):
        raise StudyError(f"grids names {stray!r}, which is not among the learners.")
    request = Request(table, given_datasets=frames, given_learners=objects)
    return _carry_out(request, out, _resources("compare", jobs, scheduler, timeout, verbose))


def _listed(given: Any) -> list[Any] | None:
    """One name or estimator stands for a list of it."""
    if given is None:
        return None
    is_one = isinstance(given, str) or hasattr(given, "fit") or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def _named(learners: Any) -> Mapping[str, Any]:
    if isinstance(learners, Mapping):
        return learners
    named: dict[str, Any] = {}
    for place, learner in enumerate(_listed(learners) or (), start=1):
        name = learner if isinstance(learner, str) else type(learner).__name__
        named[f"{name} {place}" if name in named and name != learner else name] = learner
    return named


def _learners(
    named: Mapping[str, Any], grids: Mapping[str, Any]
) -> tuple[dict[str, Any], dict[str, Learner]]:
    """A study's `learner` table, and the learners that are made of objects."""
    specs, objects = {}, {}
    for key in dict.fromkeys([*named, *grids]):
        learner, axes = named.get(key, key), grids.get(key, {})
        if not isinstance(axes, Mapping):
            raise StudyError(f"grids[{key!r}] is a dict from each parameter to its values.")
        grid = {axis: _listed(values) or [] for axis, values in axes.items()}
        for axis, values in grid.items():
            if not values:
                raise StudyError(f"grids[{key!r}] gives no values for {axis}.")
            grid[axis] = [v.item() if isinstance(v, np.generic) else v for v in values]
        if isinstance(learner, str):
            kind = "estimator" if ":" in learner else "base"
            specs[key] = {"grid": grid} | ({} if learner == key else {kind: learner})
        else:
            objects[key] = adjusted(learner_from_object(key, learner), LearnerSpec(grid=grid))
            specs[key] = {}
    return specs, objects


def _sources(
    data: Mapping[str, Data], target: str | None, test: Data | None, reading: dict[str, Any]
) -> tuple[list[dict[str, Any]], dict[str, Dataset]]:
    if test is not None and len(data) > 1:
        raise StudyError("test goes with one training table.")
    sources = []
    frames: dict[str, Dataset] = {}
    for name, item in data.items():
        keys = {"name": name, "target": None if target is None else as_text(target), **reading}
        if test is not None and isinstance(test, pd.DataFrame) != isinstance(item, pd.DataFrame):
            raise StudyError("data and test must both be DataFrames, or both be files.")
        if not isinstance(item, pd.DataFrame):
            sources.append(keys | {"data": str(item), "test": test and str(test)})
            continue
        try:
            source = DataSource(data=f"frame {len(frames) + 1}", **keys)
        except ValidationError as error:
            raise StudyError(explain(error, DataSource)) from error
        held_out = None if test is None else cells_from_frame("the test table", test)
        frames[source.data] = dataset_from_cells(
            name, cells_from_frame(name, item), source, held_out
        )
        sources.append(source.model_dump())
    return sources, frames


def run_study(
    study: str | Path = "paper",
    *,
    quick: bool = False,
    datasets: Sequence[str] | None = None,
    learners: Sequence[str] | None = None,
    repeats: int | None = None,
    seed: int | None = None,
    name: str | None = None,
    out: str | Path | None = ".",
    jobs: int | None = None,
    scheduler: str | None = None,
    timeout: float | None = None,
    verbose: bool = True,
) -> Result:
    """Run a shipped study or a study file, as `python -m study run` does."""
    request = Request(*read_study(str(study)), name=name, quick=quick, protocol={"seed": seed})
    request = replace(request, datasets=_listed(datasets), learners=_listed(learners))
    request = replace(request, repeats=repeats)
    return _carry_out(request, out, _resources("run_study", jobs, scheduler, timeout, verbose))


def load(name: str = "paper", out: str | Path = ".") -> Result:
    """Open a stored run."""
    return Result(load_run(Path(out), name))


def _resources(
    function: str, jobs: int | None, scheduler: str | None, timeout: float | None, verbose: bool
) -> Resources:
    if (jobs is not None and jobs < 1) or (timeout is not None and timeout <= 0):
        raise StudyError("jobs and timeout must be above 0.")
    say = print if verbose else lambda _: None
    return Resources(jobs, scheduler, timeout, say, command=f"study.{function}(...)")


def _carry_out(request: Request, out: str | Path | None, resources: Resources) -> Result:
    with TemporaryDirectory() as scratch:
        prepared = prepare(replace(request, out=Path(out or ".")))
        for dataset in prepared.run.datasets.values():
            if not dataset.doi:
                resources.say("\n".join(what_was_read(dataset)))
        return Result(execute(replace(prepared, out=Path(out or scratch)), resources))
