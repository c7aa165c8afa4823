"""Logistic models under L1 and L2 penalties, each solved from the one before by Newton's method."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.sparse.linalg import LinearOperator, cg

from study.core.dataset import Array
from study.stats.convergence import warn_unconverged
from study.stats.recalibration import logistic

MOST_FACTORED = 200  # weights. With more, conjugate gradients are quicker than Cholesky.
MOST_STEPS, MOST_HALVINGS, MOST_CG_STEPS = 100, 30, 50
CG_TOLERANCE = 0.1
TOLERANCE = 1e-4  # the share of the objective that the last step may gain
SWEEP_TOLERANCE = 1e-6  # the same for a sweep of coordinate descent
DAMPING = 1e-8  # one-hot columns, and the classes' intercepts, leave some directions flat


class _State(NamedTuple):
    """Some weights, with their mean log-loss and their probabilities as [output, row]."""

    weights: Array
    loss: float
    probabilities: Array

    def objective(self, l1: Array, l2: Array) -> float:
        weights = self.weights
        return self.loss + float(np.vdot(weights, l1 * np.sign(weights) + l2 / 2 * weights))


class LogisticPath:
    """Fits logistic models to one set of rows, under one penalty after another.

    Each minimises the mean log-loss, by `row_weights`, plus l1 * sum(|w|) + l2 / 2 * sum(w^2).
    Weights are [output, column], with the unpenalised intercept last. Two classes have one output.
    """

    def __init__(self, X: Array, y: Array, row_weights: Array | None = None) -> None:
        self.classes, codes = np.unique(y, return_inverse=True)
        if len(self.classes) < 2:
            raise ValueError("A logistic model needs two classes, and the rows hold one class.")
        self._centre = X.mean(axis=0)
        self._columns = np.ascontiguousarray(np.vstack([(X - self._centre).T, np.ones(len(y))]))
        self._shares = (np.ones(len(y)) if row_weights is None else row_weights) / len(y)
        outputs = np.arange(len(self.classes))[len(self.classes) == 2 :]
        self._targets = (codes == outputs[:, None]).astype(float)
        self._is_penalised = np.arange(len(self._columns)) < X.shape[1]
        # Where the probabilities reach 0 or 1, no curvature is left. It is in each column's unit.
        squares = np.einsum("ji,ji->j", self._columns, self._columns) / len(y)
        self._least_curvature = DAMPING**2 * np.where(squares > 0, squares, 1)

    def along(self, penalties: Sequence[tuple[float, float]]) -> Iterator[tuple[Array, Array]]:
        """The coefficients and the intercepts for each (l1, l2). Falling penalties are quickest."""
        state = self._state(before := np.zeros((len(self._targets), len(self._columns))))
        for l1, l2 in penalties:
            penalty = l1 * self._is_penalised, l2 * self._is_penalised
            onward = 2 * state.weights - before
            ahead = self._state(np.where(onward * state.weights > 0, onward, 0))
            is_nearer = ahead.objective(*penalty) < state.objective(*penalty)
            before, state = state.weights, self._solve(ahead if is_nearer else state, *penalty)
            yield state.weights[:, :-1], state.weights[:, -1] - state.weights[:, :-1] @ self._centre

    def _state(self, weights: Array) -> _State:
        logits = weights @ self._columns
        if len(logits) == 1:
            probabilities, (log_totals,) = logistic(logits)
        else:
            powers = np.exp(logits - (top := logits.max(axis=0)))
            total = powers.sum(axis=0)
            probabilities, log_totals = powers / total, np.log(total) + top
        losses = log_totals - (logits * self._targets).sum(axis=0)
        return _State(weights, float(losses @ self._shares), probabilities)

    def _solve(self, state: _State, l1: Array, l2: Array) -> _State:
        objective = state.objective(l1, l2)
        for _ in range(MOST_STEPS):
            weights, probabilities = state.weights, state.probabilities
            errors = (probabilities - self._targets) * self._shares
            gradient = errors @ self._columns.T + l2 * weights
            if l1.any():
                from study.learners.linear.coordinate_descent import descend

                rows, least = (
                    (self._columns, probabilities, self._shares),
                    SWEEP_TOLERANCE * objective,
                )
                step = descend(*rows, gradient, weights, l1, l2, least) - weights
            else:
                step = self._newton_step(probabilities, gradient, l2)
            whole = step
            for _ in range(MOST_HALVINGS):
                moved = self._state(weights + step)
                if (lowered := moved.objective(l1, l2)) <= objective:
                    break
                step = step / 2
            else:
                rise_of_l1 = (np.abs(weights + whole) - np.abs(weights)) @ l1
                if (
                    -np.vdot(gradient, whole) - rise_of_l1.sum() < TOLERANCE * objective
                ):  # only rounding is left
                    return state
                break
            gain, objective, state = objective - lowered, lowered, moved
            if gain < TOLERANCE * objective:
                return state
        warn_unconverged("The logistic model")
        return state

    def _newton_step(self, probabilities: Array, gradient: Array, l2: Array) -> Array:
        if gradient.size <= MOST_FACTORED:
            curvature = self._curvature(probabilities)
            diagonal = np.einsum("ii->i", curvature)
            diagonal += np.tile(l2 + self._least_curvature, len(probabilities)) + DAMPING * diagonal
            _, solution, failure = dposv(curvature, -gradient.ravel())
            if not failure:
                return solution.reshape(gradient.shape)
        return self._by_gradients(probabilities, gradient, l2)

    def _curvature(self, probabilities: Array) -> Array:
        X = self._columns
        if len(probabilities) == 1:
            scaled = X * np.sqrt(self._shares * probabilities[0] * (1 - probabilities[0]))
            return scaled @ scaled.T
        across = (X * (probabilities * np.sqrt(self._shares))[:, None]).reshape(-1, X.shape[1])
        curvature = -(across @ across.T)
        for output, masses in enumerate(probabilities * self._shares):
            own = slice(output * len(X), (output + 1) * len(X))
            curvature[own, own] += (X * masses) @ X.T
        return curvature

    def _by_gradients(self, probabilities: Array, gradient: Array, l2: Array) -> Array:
        """The same step, roughly, without ever forming the curvature."""
        X, weighted = self._columns, probabilities * self._shares
        diagonal = (weighted * (1 - probabilities)) @ (X * X).T
        ridge = l2 + self._least_curvature + DAMPING * diagonal

        def times(flat: Array) -> Array:
            direction = flat.reshape(gradient.shape)
            moves = direction @ X
            moves -= (probabilities * moves).sum(axis=0)
            return ((weighted * moves) @ X.T + ridge * direction).ravel()

        shape, scale = (gradient.size,) * 2, (diagonal + ridge).ravel()
        solution, _ = cg(
            LinearOperator(shape, times, dtype=float),
            -gradient.ravel(),
            rtol=CG_TOLERANCE,
            maxiter=MOST_CG_STEPS,
            M=LinearOperator(shape, lambda flat: flat / scale, dtype=float),
        )
        return solution.reshape(gradient.shape)
