"""Nearest neighbours."""

from typing import Any

from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

from study.learners.problem import Problem
from study.learners.search import Axes, Fit, Tuned, grid_search


def build_neighbours(regression: bool, **params: Any) -> Any:
    return (KNeighborsRegressor if regression else KNeighborsClassifier)().set_params(**params)


def search_neighbours(problem: Problem, axes: Axes, fit: Fit) -> Tuned:
    """No more neighbours than the smallest fold has rows."""
    fewest = min(len(training.y) for training, _, _ in problem.each_fold())
    counts = list(dict.fromkeys(min(count, fewest) for count in axes["n_neighbors"]))
    return grid_search(problem, {**axes, "n_neighbors": counts}, fit)
