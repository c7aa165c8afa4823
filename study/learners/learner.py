"""What a learner is: an estimator, its grid, and how that grid is searched."""

from collections.abc import Callable
from dataclasses import dataclass, field
from math import prod
from pathlib import Path
from typing import Any, NamedTuple

from study.core.dataset import CLASSIFICATION, Task
from study.core.plain_data import plain
from study.core.trial import digest
from study.evaluation.preprocessing import Encoding
from study.learners.problem import Problem, Training
from study.learners.search import Axes, Fit, Params, Tuned, fit_weighted, grid_search

COMBINATION = "parameters"  # an axis whose values are dicts of parameters, for a list of grids


class Size(NamedTuple):
    rows: int  # in training
    attributes: int
    classes: int  # 0 in regression
    folds: int
    fast: bool
    weighted: bool


class Inspection(NamedTuple):
    """What a fitted model tells about itself: numbers to compare, and things to draw."""

    measures: dict[str, float]
    details: dict[str, Any]


def spelt_out(params: Params) -> Params:
    combination = params.get(COMBINATION)
    if not isinstance(combination, dict):
        return params
    return {name: value for name, value in params.items() if name != COMBINATION} | combination


def searched_by(search: Callable[[Problem, Axes, Fit], Tuned]) -> Callable[..., Tuned]:
    def tune(learner: "Learner", problem: Problem) -> Tuned:
        return search(problem, learner.grid, learner.fitter(problem))

    return tune


def costs_like(trees: float, per_class: bool = False) -> Callable[["Learner", Size], float]:
    """For a learner whose candidate takes about as long to fit as this many trees."""

    def seconds(learner: "Learner", size: Size) -> float:
        searched = prod(len(v) for name, v in learner.grid.items() if name != "n_estimators")
        tree = 1e-3 + 1.5e-7 * size.rows * size.attributes
        models = {0: 2, 2: 1}.get(size.classes, size.classes) if per_class else 1
        return trees * models * tree * (searched * size.folds + 1)

    return seconds


@dataclass(frozen=True)
class Learner:
    name: str
    label: str
    about: str
    build: Callable[..., Any]  # (regression, **params) gives an unfitted estimator
    params: Params = field(default_factory=dict)
    grid: dict[str, Any] = field(default_factory=dict)
    tasks: tuple[Task, ...] = CLASSIFICATION
    encoding: Encoding = "one-hot"
    preprocessing: str = ""  # the suitable one, if not what its encoding suggests
    tune: Callable[["Learner", Problem], Tuned] = field(default=searched_by(grid_search))
    adapt: Callable[..., Any] | None = None  # to its input, and to the engine
    inspect: Callable[[Any, Training], Inspection] | None = None
    compile: Callable[[], None] | None = None  # set where there is a compiled sweep
    check: Callable[["Learner"], None] | None = None  # for settings that no estimator validates
    cost: Callable[["Learner", Size], float] = field(default=costs_like(10))
    estimator: str = ""  # what `build` makes, if not the shipped learner of this name
    is_users: bool = False
    code: str = ""  # a digest of a user's source
    installed: dict[str, str] = field(default_factory=dict)  # modules that a worker must match
    folder: Path | None = None  # where its code may import more from, once it runs

    @property
    def settings(self) -> dict[str, Any]:
        """Its part of the protocol. The grid's order decides ties, so it is kept."""
        settings = {
            "estimator": self.estimator or self.name,
            "params": self.params,
            "grid": [list(axis) for axis in self.grid.items()],
            "encoding": self.encoding,
        }
        return plain(settings)

    @property
    def identity(self) -> str:
        return digest([self.settings, self.code])

    @property
    def suitable_preprocessing(self) -> str:
        """Trees, which are the learners that take codes, need none."""
        return self.preprocessing or ("raw" if self.encoding == "codes" else "standardised")

    def make(self, params: Params, regression: bool, seed: int) -> Any:
        model = self.build(regression, **self.params | spelt_out(params))
        unseeded = [
            name
            for name, value in model.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        model.set_params(**dict.fromkeys(unseeded, seed))
        return model

    def example(self, regression: bool, **changes: Any) -> Any:
        """An unfitted estimator at the grid's first point."""
        first = {name: values[0] for name, values in self.grid.items()}
        return self.make(first | changes, regression, seed=0)

    def fitter(self, problem: Problem) -> Fit:
        def fit(params: Params, training: Training, seed: int) -> Any:
            model = self.make(params, problem.classes == 0, seed)
            if self.adapt:
                model = self.adapt(model, training, problem.engine)
            return fit_weighted(model, training)

        return fit
