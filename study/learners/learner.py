"""What a learner is: an estimator, its grid, and the tuner that searches it."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from study.core.dataset import CLASSIFICATION, Task
from study.core.plain_data import plain
from study.core.trial import digest
from study.evaluation.preprocessing import Encoding
from study.evaluation.steps import seeded
from study.learners.problem import Problem, Training
from study.learners.search import Fit, Params, Tuned, fit_weighted
from study.learners.tuner import Space, Tuner

COMBINATION = "parameters"  # an axis whose values are dicts of parameters, for a list of grids


class Inspection(NamedTuple):
    """What a fitted model tells about itself: numbers to compare, and things to draw."""

    measures: dict[str, float]
    details: dict[str, Any]


def spelt_out(params: Params) -> Params:
    combination = params.get(COMBINATION)
    if not isinstance(combination, dict):
        return params
    return {name: value for name, value in params.items() if name != COMBINATION} | combination


@dataclass(frozen=True)
class UserCode:
    """The user's code that a learner calls. An edit to it makes the stored trials stale."""

    digest: str = ""
    installed: dict[str, str] = field(default_factory=dict)  # modules that a worker must match
    folder: Path | None = None  # where it may import more from, once it runs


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
    tuner: Tuner = field(default_factory=Tuner)
    adapt: Callable[..., Any] | None = None  # to its input
    inspect: Callable[[Any, Training], Inspection] | None = None
    gives_log_odds: bool = True  # if it has probabilities: whether they are meant as such
    estimator: str = ""  # what `build` makes, if not the shipped learner of this name
    is_users: bool = False
    is_bare: bool = False  # a user's estimator with no steps of its own before it
    code: UserCode = field(default_factory=UserCode)
    steps: tuple[Any, ...] = ()  # the user's unfitted transformers, which come before it

    @property
    def space(self) -> Space:
        return Space(self.grid, self.params)

    @property
    def settings(self) -> dict[str, Any]:
        """Its part of the protocol. The grid's order decides ties, so it is kept."""
        settings = {
            "estimator": self.estimator or self.name,
            "params": self.params,
            "grid": [list(axis) for axis in self.grid.items()],
            "encoding": self.encoding,
        }
        return plain(settings | ({"steps": self.steps} if self.steps else {}))

    @property
    def identity(self) -> str:
        return digest([self.settings, self.code.digest])

    @property
    def suitable_preprocessing(self) -> str:
        """One, or several with commas between them, of which the CV score chooses.

        Trees, which take codes, need none. Nor does a user's estimator that prepares its own input.
        """
        if self.steps:
            return "standardised"
        if self.is_bare:
            return "raw,standardised"
        return "raw" if self.is_users or self.encoding == "codes" else "standardised"

    def make(self, params: Params, regression: bool, seed: int) -> Any:
        model = self.build(regression, **self.params | spelt_out(params))
        return seeded(model, seed)

    def example(self, regression: bool, **changes: Any) -> Any:
        """An unfitted estimator at the grid's first point."""
        return self.make(self.untuned.params | changes, regression, seed=0)

    @property
    def untuned(self) -> Tuned:
        """The grid's first point, without a search."""
        return Tuned({name: values[0] for name, values in self.grid.items()}, None, {})

    def fitter(self, problem: Problem) -> Fit:
        def fit(params: Params, training: Training, seed: int) -> Any:
            model = self.make(params, problem.classes == 0, seed)
            model = self.tuner.adapt(model, training, problem.engine)
            if self.adapt:
                model = self.adapt(model, training, problem.engine)
            return fit_weighted(model, training)

        return fit

    def tune(self, problem: Problem) -> Tuned:
        return self.tuner.search(self.space, problem, self.fitter(problem))
