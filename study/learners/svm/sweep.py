"""An RBF-SVM's decisions over a whole Cost and Gamma grid, one class pair at a time."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from study.learners.compiled.lanes import aligned_zeros, padded
from study.learners.svm.newton import EXTRA_COLUMNS
from study.learners.svm.smo import Dual, cost_paths, kernel_exponents
from study.model.dataset import Array

MAX_FREE = 4096  # Newton's factor then takes 135 MB
MAX_CHAIN = 10  # each quadrupling of Gamma also quadruples the kernel's rounding error


def sweep_svm(
    X: Array,
    y: Array,
    scored: Array,
    costs: Sequence[float],
    gammas: Sequence[float],
    *,
    max_steps: int,
    class_weights: Array | None = None,
    tolerance: float = 1e-3,
) -> tuple[Array, Array, int]:
    """Labels and decision values as [cost, gamma, row], and how many solves hit the cap.

    Costs and gammas rise. The decision values are those of two classes, positive for the second.
    """
    if not (np.isfinite(X).all() and np.isfinite(scored).all()):
        raise ValueError("The SVM sweep needs finite input.")
    classes = np.unique(y)
    if len(classes) < 2:
        raise ValueError("The SVM needs rows of two classes.")
    votes = np.zeros((classes[-1] + 1, len(gammas), len(costs), len(scored)), np.int16)
    capped = 0
    for first, second in combinations(classes, 2):
        rows = (y == first) | (y == second)
        scale = np.ones(rows.sum()) if class_weights is None else class_weights[y[rows]]
        dual = make_dual(np.where(y[rows] == first, 1.0, -1.0), scale, len(scored))
        decisions, hits = solve_pair(dual, X[rows], scored, costs, gammas, tolerance, max_steps)
        capped += hits
        votes[first] += decisions > 0
        votes[second] += decisions <= 0
    return votes.argmax(axis=0).swapaxes(0, 1), -decisions.swapaxes(0, 1), capped


def make_dual(signs: Array, scale: Array, scored: int) -> Dual:
    rows, width = len(signs), padded(len(signs))
    columns = width + padded(scored)
    free = min(rows, MAX_FREE)
    factor_width = padded(free + EXTRA_COLUMNS)
    names = "signs scale weights gradient lower upper rise_bar fall_bar before"
    vectors = {name: aligned_zeros(width, np.float64) for name in names.split()}
    vectors["signs"][:rows], vectors["scale"][:rows] = signs, scale
    return Dual(
        kernel=aligned_zeros(rows * columns, np.float64).reshape(rows, columns),
        free=np.zeros(rows + 1, np.uint32),
        step=aligned_zeros(factor_width, np.float64),
        pivots=np.zeros(free),
        factor=aligned_zeros(free * factor_width, np.float64),
        **vectors,
    )


def solve_pair(
    dual: Dual,
    X: Array,
    scored: Array,
    costs: Sequence[float],
    gammas: Sequence[float],
    tolerance: float,
    max_steps: int,
) -> tuple[Array, int]:
    """Decisions as [gamma, cost, row]. `dual` is left holding the last solution."""
    width = len(dual.gradient)
    columns = np.zeros((X.shape[1], dual.kernel.shape[1]))
    columns[:, : len(X)] = X.T
    columns[:, width : width + len(scored)] = scored.T
    rows = np.array(X, dtype=np.float64, order="C")
    decisions = np.empty((len(gammas), len(costs), padded(len(scored))))
    capped = 0
    for chain in _quadrupling_chains(gammas):
        kernel_exponents(rows, columns, float(gammas[chain.start]), dual.kernel)
        np.exp(dual.kernel, out=dual.kernel)
        capped += cost_paths(dual, np.array(costs, float), tolerance, max_steps, decisions[chain])
    return decisions[..., : len(scored)], capped


def _quadrupling_chains(gammas: Sequence[float]) -> list[slice]:
    starts = [0]
    for g in range(1, len(gammas)):
        if gammas[g] != 4 * gammas[g - 1] or g - starts[-1] == MAX_CHAIN:
            starts.append(g)
    return [slice(*ends) for ends in zip(starts, [*starts[1:], len(gammas)], strict=True)]
