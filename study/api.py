"""The same studies from Python: DataFrames and estimators in, DataFrames out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Literal, TypeAlias

import pandas as pd
from pydantic import ValidationError

from study.analysis.scores import scores_frame
from study.data.cells import as_text, cells_from_frame
from study.data.dataset import Dataset
from study.data.loading import default_name
from study.data.own_table import dataset_from_cells
from study.data.source import DataSource
from study.data.summary import what_was_read
from study.errors import StudyError
from study.learners.custom import learner_from_object
from study.learners.resolve import adjusted
from study.reporting.contents import Contents
from study.reporting.formats import table_as_frame
from study.reporting.output import write_report
from study.request import Request, prepare
from study.running.run import Run, load_run
from study.spec import LearnerSpec
from study.study_file import default_study, explain, read_study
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
    learners: Sequence[str] | Mapping[str, Any] = ("rf", "svm"),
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
        data = {"data" if isinstance(data, pd.DataFrame) else default_name(str(data)): data}
    if not isinstance(learners, Mapping):
        learners = {x if isinstance(x, str) else type(x).__name__: x for x in learners}
    if strays := set(grids or ()) - set(learners):
        raise StudyError(f"grids names {min(strays)!r}, which is not among the learners.")
    sources, frames = _sources(data, target, test, reading)
    specs, objects = {}, {}
    for key, learner in learners.items():
        grid = {
            k: [getattr(v, "item", lambda v=v: v)() for v in values]
            for k, values in (grids or {}).get(key, {}).items()
        }
        if isinstance(learner, str):
            kind = "estimator" if ":" in learner else "base"
            specs[key] = {"grid": grid} | ({} if learner == key else {kind: learner})
        else:
            objects[key] = adjusted(learner_from_object(key, learner), LearnerSpec(grid=grid))
            specs[key] = {}
    table = default_study(
        name=name or next(iter(data)).replace(":", "-"),
        datasets=sources,
        learners=list(learners),
        learner=specs,
        experiments=list(dict.fromkeys(["generalisation", *experiments])),
        repeats=repeats,
        protocol={"seed": seed, "folds": folds, "metric": metric, "engine": engine},
    )
    request = Request(table, given_datasets=frames, given_learners=objects)
    return _carry_out(request, out, _resources("compare", jobs, scheduler, timeout, verbose))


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
    request = replace(request, datasets=datasets, learners=learners, repeats=repeats)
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
