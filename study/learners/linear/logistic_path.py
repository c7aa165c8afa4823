"""Logistic models under L1 and L2 penalties, each solved from the one before by Newton's method.

Under an L1 penalty a step keeps every weight's sign, and stops a weight at zero. Weights at zero
stay out of it unless their gradient outweighs the penalty.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.linalg.lapack import dposv
from scipy.sparse.linalg import LinearOperator, cg

from study.core.dataset import Array

MOST_FACTORED = 200  # free weights. With more, conjugate gradients are quicker than Cholesky.
MOST_STEPS, MOST_HALVINGS, MOST_CG_STEPS = 100, 30, 50
CG_TOLERANCE = 0.1
TOLERANCE = 1e-4  # the share of the objective that the last step may gain
DAMPING = 1e-8  # one-hot columns, and the classes' intercepts, leave some directions flat


class LogisticPath:
    """The mean log-loss, by `row_weights`, plus l1 * sum(|w|) + l2 / 2 * sum(w^2).

    Weights are [output, column], with the unpenalised intercept last. Two classes have one output.
    """

    def __init__(self, X: Array, y: Array, row_weights: Array | None = None) -> None:
        self.classes, codes = np.unique(y, return_inverse=True)
        if len(self.classes) < 2:
            raise ValueError("A logistic model needs two classes, and the rows hold one class.")
        self._centre = X.mean(axis=0)
        self._columns = np.vstack([(X - self._centre).T, np.ones(len(y))])
        self._shares = (np.ones(len(y)) if row_weights is None else row_weights) / len(y)
        outputs = np.arange(len(self.classes))[len(self.classes) == 2 :]
        self._targets = (codes == outputs[:, None]).astype(float)
        self._is_penalised = np.arange(len(self._columns)) < X.shape[1]

    def along(self, penalties: Sequence[tuple[float, float]]) -> Iterator[tuple[Array, Array]]:
        """The coefficients and the intercepts for each (l1, l2). Falling penalties are quickest."""
        weights = before = np.zeros((len(self._targets), len(self._columns)))
        for l1, l2 in penalties:
            penalty = l1 * self._is_penalised, l2 * self._is_penalised
            onward = 2 * weights - before
            starts = weights, np.where(onward * weights > 0, onward, 0)
            before, weights = weights, self._solve(starts, *penalty)
            yield weights[:, :-1], weights[:, -1] - weights[:, :-1] @ self._centre

    def _state(self, weights: Array, l1: Array, l2: Array) -> tuple[float, Array, Array]:
        """The objective, the probabilities as [output, row], and the weights."""
        logits = weights @ self._columns
        top = np.maximum(logits[0], 0) if len(logits) == 1 else logits.max(axis=0)
        powers = np.exp(logits - top)
        total = powers[0] + np.exp(-top) if len(logits) == 1 else powers.sum(axis=0)
        losses = np.log(total) + top - (logits * self._targets).sum(axis=0)
        penalty = np.vdot(weights, l1 * np.sign(weights) + l2 / 2 * weights)
        return float(losses @ self._shares + penalty), powers / total, weights

    def _solve(self, starts: Sequence[Array], l1: Array, l2: Array) -> Array:
        states = (self._state(start, l1, l2) for start in starts)
        objective, chances, weights = min(states, key=lambda state: state[0])
        for _ in range(MOST_STEPS):
            gradient = ((chances - self._targets) * self._shares) @ self._columns.T + l2 * weights
            signs = np.where(weights == 0, -np.sign(gradient), np.sign(weights))
            is_free = (weights != 0) | (np.abs(gradient) >= l1)
            gradient = (gradient + l1 * signs) * is_free
            step = self._newton_step(chances, gradient, is_free, l2)
            is_last = -np.vdot(gradient, step) < TOLERANCE * objective
            for _ in range(MOST_HALVINGS):
                moved = weights + step
                state = self._state(np.where(l1 * moved * signs < 0, 0, moved), l1, l2)
                if state[0] <= objective:
                    break
                step /= 2
            else:
                break
            objective, chances, weights = state
            if is_last:
                break
        return weights

    def _newton_step(self, chances: Array, gradient: Array, is_free: Array, l2: Array) -> Array:
        step, (outputs, columns) = np.zeros_like(gradient), np.nonzero(is_free)
        if len(columns) <= MOST_FACTORED:
            curvature = self._curvature(chances, outputs, columns)
            diagonal = np.einsum("ii->i", curvature)
            diagonal += l2[columns] + DAMPING * (diagonal + DAMPING)
            _, solution, failure = dposv(curvature, -gradient[is_free])
            if not failure:
                step[is_free] = solution
                return step
        used = np.flatnonzero(is_free.any(axis=0))
        step[:, used] = self._by_gradients(chances, gradient[:, used], is_free[:, used], used, l2)
        return step

    def _curvature(self, chances: Array, outputs: Array, columns: Array) -> Array:
        X = self._columns[columns]
        if len(chances) == 1:
            X *= np.sqrt(self._shares * chances[0] * (1 - chances[0]))
            return X @ X.T
        roots = np.sqrt(chances)[outputs]
        X *= roots * np.sqrt(self._shares)
        across = X * roots
        curvature, ends = (
            -(across @ across.T),
            np.searchsorted(outputs, np.arange(len(chances) + 1)),
        )
        for own in map(slice, ends, ends[1:]):
            curvature[own, own] += X[own] @ X[own].T
        return curvature

    def _by_gradients(
        self, chances: Array, gradient: Array, is_free: Array, used: Array, l2: Array
    ) -> Array:
        """The same step, roughly, without ever forming the curvature."""
        X, weighted = self._columns[used], chances * self._shares
        diagonal = (weighted * (1 - chances)) @ (X * X).T
        ridge = l2[used] + DAMPING * (diagonal + DAMPING)

        def times(flat: Array) -> Array:
            direction = flat.reshape(gradient.shape)
            moves = direction @ X
            moves -= (chances * moves).sum(axis=0)
            return (((weighted * moves) @ X.T + ridge * direction) * is_free).ravel()

        shape, scale = (gradient.size,) * 2, (diagonal + ridge).ravel()
        solution, _ = cg(
            LinearOperator(shape, times, dtype=float),
            -gradient.ravel(),
            rtol=CG_TOLERANCE,
            maxiter=MOST_CG_STEPS,
            M=LinearOperator(shape, lambda flat: flat / scale, dtype=float),
        )
        return solution.reshape(gradient.shape)
