"""A large problem, solved a working set at a time. Its kernel is never stored whole.

Most weights stay on a bound. A working set holds the free ones and those nearest to leaving theirs,
and only its own kernel is stored. The gradient of all rows is brought up to date after each set,
and a solve ends when all rows meet LIBSVM's criterion.
"""

import math

import numpy as np
from scipy.spatial.distance import cdist

from study.core.dataset import Array
from study.learners.compiled.jit import kernel
from study.learners.compiled.lanes import aligned_zeros, padded
from study.learners.svm.dual import (
    TOLERANCE,
    Dual,
    Goal,
    intercept,
    make_dual,
    raise_cost,
    restart,
    set_offsets,
)
from study.learners.svm.kernel_rows import KernelRows
from study.learners.svm.large_newton import LargeNewton
from study.learners.svm.smo import solve

# All of these steer the solver. They are rough estimates, with no measurement on record.
# `benchmarks/svm.py` times a change.

# A larger set needs fewer updates of the whole gradient, but its kernel grows with the square.
NEWCOMERS = 512  # the fewest rows that a set takes beside the free ones
FREE_ROWS_PER_NEWCOMER = 4  # so that a large set takes more
ALL_FREE = 3500  # with more free rows than this, a set takes a neighbourhood of them
NEAR = 1024  # the first size of a neighbourhood
MOST_NEAR = 8192  # the set's kernel and Newton's factor then take up to 1.6 GB
VISITS = 12  # to each free row, after which neighbourhoods are taken to be too small
SPARE_MEMORY = 1.5  # times a set's kernel, so that a slightly larger set needs no fresh pages

# While rows outside the set are far from right, more precision inside is wasted.
SLACK = 0.2  # a set is solved to this share of the whole problem's violation
FINEST = 0.5  # but never beyond this share of the tolerance
COST_FACTOR = 4  # between the Costs on the way to a large one: more of them make each easier
ROUGH = 0.1  # the tolerance for those

# LAPACK's Newton step is faster than the compiled one on many rows, but is called from Python.
SMALL_NEWTON = 600  # free rows; more go to LAPACK
STEPS_BETWEEN_LOOKS = 3000  # of SMO, before the free rows are counted again
LAPACK_SQUARE_WORK = 3000  # its step's work is free^3, plus this many times free^2
SMO_WORK_PER_ROW = 2000  # in that unit, and overstated so that SMO gets about a tenth of the time


@kernel
def _restart(dual: Dual, epsilon: float) -> None:
    restart(dual, epsilon)


@kernel
def _raise_cost(dual: Dual, cost: float, previous: float) -> None:
    raise_cost(dual, cost, previous)


@kernel
def _intercept(dual: Dual) -> float:
    return intercept(dual)


@kernel
def _set_all_offsets(dual: Dual) -> None:
    for row in range(len(dual.kernel)):
        set_offsets(dual, row)


@kernel
def _solve(dual: Dual, tolerance: float, max_steps: int) -> int:
    return solve(dual, tolerance, max_steps)


class WorkingSets:
    """The solver of one large problem. Call `restart`, and then `solve` with rising Costs."""

    def __init__(self, goal: Goal, rows: KernelRows) -> None:
        self._rows, self._count = rows, len(goal.targets)
        self._dual = make_dual(goal, np.empty((self._count, 0)), 0)
        self._memory = np.empty(0)
        self._newton = LargeNewton()
        self._near, self._visits = NEAR, 0.0
        self._cost = 0.0

    @property
    def weights(self) -> Array:
        return self._dual.weights[: self._count]

    @property
    def intercept(self) -> float:
        return float(_intercept(self._dual))

    def restart(self, epsilon: float) -> None:
        _restart(self._dual, epsilon)
        self._cost = 0.0

    def solve(self, cost: float, tolerance: float, max_steps: int) -> int:
        """Solve at this Cost, and give the steps taken: `max_steps` only if the cap came first."""
        dual, steps = self._dual, 0
        _raise_cost(dual, cost, self._cost or cost)
        self._cost, self._visits = cost, 0.0
        while steps < max_steps:
            rising = (dual.gradient - dual.rise_offset)[: self._count]
            falling = (dual.gradient + dual.fall_offset)[: self._count]
            violation = rising.max() - falling.min()
            if violation < tolerance:
                break
            chosen = self._choose(rising, falling)
            enough = max(tolerance * FINEST, violation * SLACK)
            steps += max(1, self._improve(chosen, enough, max_steps - steps))
        return steps

    def _choose(self, rising: Array, falling: Array) -> Array:
        """The free rows, and the others whose slopes lie furthest on the wrong side."""
        level, is_free = self.intercept, rising == falling
        violations = rising - level, level - falling
        if is_free.sum() > max(ALL_FREE, self._near):
            is_free = self._neighbourhood(is_free, int(np.maximum(*violations).argmax()))
        half = min(max(NEWCOMERS, is_free.sum() // FREE_ROWS_PER_NEWCOMER) // 2, self._count - 1)
        chosen = is_free.copy()
        for side in violations:
            chosen[np.argpartition(np.where(is_free, np.inf, -side), half)[:half]] = True
        return np.flatnonzero(chosen)

    def _neighbourhood(self, is_free: Array, centre: int) -> Array:
        """Many free rows mean a narrow kernel, under which mainly neighbours hinder each other."""
        rows, X = np.flatnonzero(is_free), self._rows.X
        distances = cdist(X[[centre]], X, "sqeuclidean")[0, rows]
        near = np.zeros_like(is_free)
        near[rows[np.argpartition(distances, self._near)[: self._near]]] = True
        self._visits += self._near / len(rows)
        if self._visits > VISITS:
            self._near, self._visits = min(2 * self._near, MOST_NEAR), 0.0
        return near

    def _improve(self, chosen: Array, tolerance: float, max_steps: int) -> int:
        part, count = self._part(chosen), len(chosen)
        steps = 0
        while steps < max_steps:
            allowed = min(_steps_before_newton(count, len(_free(part))), max_steps - steps)
            taken = _solve(part, tolerance, allowed)
            steps += taken
            if taken < allowed:
                break
            if len(free := _free(part)) > SMALL_NEWTON:
                self._newton.improve(part, free)
                _set_all_offsets(part)
        fall = self.weights[chosen] - part.weights[:count]
        self._rows.add(chosen[fall != 0], fall[fall != 0], self._dual.gradient)
        self.weights[chosen] = part.weights[:count]
        _set_all_offsets(self._dual)
        return steps

    def _part(self, chosen: Array) -> Dual:
        """The problem in these rows alone."""
        dual, count = self._dual, len(chosen)
        size = count * padded(count)
        if len(self._memory) < size:  # reused, since fresh pages are slow to touch
            self._memory = aligned_zeros(int(size * SPARE_MEMORY), np.float64)
        matrix = self._memory[:size].reshape(count, -1)
        self._rows.fill(chosen, matrix)
        goal = Goal(dual.targets[chosen], dual.least[chosen], dual.most[chosen])
        part = make_dual(goal, matrix, SMALL_NEWTON)
        _restart(part, dual.epsilon[0])
        for name in ("weights", "gradient", "lower", "upper", "rise_offset", "fall_offset"):
            getattr(part, name)[:count] = getattr(dual, name)[chosen]
        return part


def solve_once(
    goal: Goal, X: Array, cost: float, gamma: float, epsilon: float, max_steps: int
) -> tuple[WorkingSets, int]:
    """Solve at one Cost, by way of smaller ones, and give the solver and its last steps' number."""
    solver = WorkingSets(goal, KernelRows(X, gamma))
    solver.restart(epsilon)
    for power in range(int(math.log(cost, COST_FACTOR)), 0, -1):
        solver.solve(cost / COST_FACTOR**power, ROUGH, max_steps)
    return solver, solver.solve(cost, TOLERANCE, max_steps)


def _free(dual: Dual) -> Array:
    return np.flatnonzero(dual.rise_offset + dual.fall_offset == 0)


def _steps_before_newton(rows: int, free: int) -> int:
    """SMO steps that take about a tenth as long as LAPACK's step. They free the next rows."""
    if free <= SMALL_NEWTON:
        return STEPS_BETWEEN_LOOKS  # SMO takes its own Newton steps
    return free * free * (free + LAPACK_SQUARE_WORK) // (SMO_WORK_PER_ROW * rows) + 1
