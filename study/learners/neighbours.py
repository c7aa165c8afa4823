"""Nearest neighbours."""

from typing import Any

from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from study.learners.problem import Problem
from study.learners.search import Fit, Tuned, grid_search
from study.learners.tuner import Space, Tuner


def build_neighbours(regression: bool, **params: Any) -> Any:
    return (KNeighborsRegressor if regression else KNeighborsClassifier)().set_params(**params)


class NeighboursTuner(Tuner):
    def search(self, space: Space, problem: Problem, fit: Fit) -> Tuned:
        """No more neighbours than the smallest fold has rows."""
        fewest = min(len(training.y) for training, _, _ in problem.each_fold())
        counts = list(dict.fromkeys(min(count, fewest) for count in space.grid["n_neighbors"]))
        return grid_search(problem, {**space.grid, "n_neighbors": counts}, fit)
