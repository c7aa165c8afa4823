"""An RBF-SVM's decisions over a whole grid: for regression, or one class pair at a time."""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.lanes import aligned_zeros, padded
from study.learners.svm.dual import TOLERANCE, Dual, Goal, make_dual, regression, two_classes
from study.learners.svm.estimators import with_margins
from study.learners.svm.kernel_rows import KernelRows, kernel_sums
from study.learners.svm.rbf import as_columns, fill_kernel
from study.learners.svm.smo import cost_paths
from study.learners.svm.working_sets import WorkingSets

# All of these steer the solver, and are rough estimates with no measurement on record.
# Working sets are faster on many rows, but compute each Gamma's kernel from the attributes.
# So the more attributes there are, the longer it pays to store the whole kernel.
STORED_ROWS, STORED_ROWS_PER_ATTRIBUTE = 3000, 150
MAX_STORED_BYTES = 2_000_000_000
MAX_FREE = 4096  # rows in a Newton step, whose factor then takes 135 MB
MAX_CHAIN = 10  # Gammas from one kernel: squaring it saves time, but quadruples its rounding error


class Grid(NamedTuple):
    """The values to solve for, with Costs and Gammas rising, and when a solve stops."""

    costs: Sequence[float]
    gammas: Sequence[float]
    epsilons: Sequence[float]
    tolerance: float
    max_steps: int


def sweep_svm(
    X: Array,
    y: Array,
    scored: Array,
    costs: Sequence[float],
    gammas: Sequence[float],
    *,
    max_steps: int,
    row_weights: Array | None = None,
    tolerance: float = TOLERANCE,
    by_class: bool = False,
) -> tuple[Array, Array, int]:
    """Fit a classifier at every Cost and Gamma, and predict the `scored` rows with each.

    Labels and decision values as [cost, gamma, row], and how many solves hit the cap.

    Costs and gammas rise. The decision values are those of two classes, positive for the second.
    With `by_class` they are [cost, gamma, class, row], as scikit-learn's for more than two classes.
    """
    X, scored = _finite(X), _finite(scored)
    classes = np.unique(y)
    if len(classes) < 2:
        raise ValueError("The SVM needs rows of two classes.")
    grid = Grid(costs, gammas, [0.0], tolerance, max_steps)
    votes = np.zeros((classes[-1] + 1, len(gammas), len(costs), len(scored)), np.int16)
    capped, margins = 0, np.zeros(votes.shape if by_class else ())
    for first, second in combinations(classes, 2):
        rows = (y == first) | (y == second)
        scale = np.ones(rows.sum()) if row_weights is None else row_weights[rows]
        goal = two_classes(np.where(y[rows] == first, 1.0, -1.0), scale)
        solved, hits = _solve_grid(goal, X[rows], scored, grid)
        decisions = solved[:, 0]
        capped += hits
        votes[first] += decisions > 0
        votes[second] += decisions <= 0
        if by_class:
            margins[first] += decisions
            margins[second] -= decisions
    labels = votes.argmax(axis=0).swapaxes(0, 1)
    if by_class:
        return labels, with_margins(votes, margins).transpose(2, 1, 0, 3), capped
    return labels, -decisions.swapaxes(0, 1), capped


def sweep_svr(
    X: Array,
    y: Array,
    scored: Array,
    costs: Sequence[float],
    gammas: Sequence[float],
    epsilons: Sequence[float],
    *,
    max_steps: int,
    row_weights: Array | None = None,
    tolerance: float = TOLERANCE,
) -> tuple[Array, int]:
    """Fit a regression at every Cost, Gamma and epsilon, and predict the `scored` rows.

    Predictions as [cost, gamma, epsilon, row], and how many solves hit the cap.
    """
    goal = regression(_finite(y), row_weights)
    grid = Grid(costs, gammas, epsilons, tolerance, max_steps)
    predictions, capped = _solve_grid(goal, _finite(X), _finite(scored), grid)
    return predictions.transpose(2, 0, 1, 3), capped


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise ValueError("The SVM sweep needs finite input.")
    return np.require(values, np.float64, ["C", "W"])


def _is_worth_storing(rows: int, attributes: int, scored: int) -> bool:
    is_faster = rows <= STORED_ROWS + STORED_ROWS_PER_ATTRIBUTE * attributes
    return is_faster and 8 * rows * (rows + scored) <= MAX_STORED_BYTES


def _solve_grid(goal: Goal, X: Array, scored: Array, grid: Grid) -> tuple[Array, int]:
    """Decisions as [gamma, epsilon, cost, row]."""
    if _is_worth_storing(len(X), X.shape[1], len(scored)):
        return solve_stored(stored_dual(goal, len(scored)), X, scored, grid)
    decisions = np.empty((len(grid.gammas), len(grid.epsilons), len(grid.costs), len(scored)))
    gammas = zip(grid.gammas, decisions, strict=True)
    return decisions, sum(_solve_by_sets(goal, X, scored, g, grid, out) for g, out in gammas)


def _solve_by_sets(
    goal: Goal, X: Array, scored: Array, gamma: float, grid: Grid, out: Array
) -> int:
    solver, capped = WorkingSets(goal, KernelRows(X, float(gamma))), 0
    for e, epsilon in enumerate(grid.epsilons):
        solver.restart(float(epsilon))
        for c, cost in enumerate(grid.costs):
            steps = solver.solve(float(cost), grid.tolerance, int(grid.max_steps))
            capped += steps >= grid.max_steps
            support = solver.weights != 0
            sums = kernel_sums(X[support], solver.weights[support], scored, float(gamma))
            out[e, c] = sums + solver.intercept
    return capped


def stored_dual(goal: Goal, scored: int) -> Dual:
    """Allocate a dual problem with room for its whole kernel matrix, scored rows included."""
    rows = len(goal.targets)
    matrix = aligned_zeros(rows * (padded(rows) + padded(scored)), np.float64)
    return make_dual(goal, matrix.reshape(rows, -1), MAX_FREE)


def solve_stored(dual: Dual, X: Array, scored: Array, grid: Grid) -> tuple[Array, int]:
    """Solve the whole grid on a stored kernel matrix, and count the solves that hit the cap.

    Decisions as [gamma, epsilon, cost, row]. `dual` is left holding the last solution.
    """
    columns = as_columns(X, scored)
    costs, epsilons = np.array(grid.costs, float), np.array(grid.epsilons, float)
    decisions = np.empty((len(grid.gammas), len(epsilons), len(costs), padded(len(scored))))
    stop = grid.tolerance, int(grid.max_steps)
    capped = 0
    for chain in _quadrupling_chains(grid.gammas):
        fill_kernel(X, columns, float(grid.gammas[chain.start]), dual.kernel)
        capped += cost_paths(dual, costs, epsilons, *stop, decisions[chain])
    return decisions[..., : len(scored)], capped


def _quadrupling_chains(gammas: Sequence[float]) -> list[slice]:
    starts = [0]
    for g in range(1, len(gammas)):
        if gammas[g] != 4 * gammas[g - 1] or g - starts[-1] == MAX_CHAIN:
            starts.append(g)
    return [slice(*ends) for ends in zip(starts, [*starts[1:], len(gammas)], strict=True)]
