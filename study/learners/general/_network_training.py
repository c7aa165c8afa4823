"""Trains a multilayer perceptron by Adam, with the arithmetic of scikit-learn's.

That one spends most of a small batch's time on checks, and on a loss that nothing here reads. Here
all weights lie in one vector too, so that Adam's step is a few operations in all.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from scipy.special import expit

from study.core.dataset import Array

MEAN_DECAY, SQUARE_DECAY, EPSILON = 0.9, 0.999, 1e-8  # Adam's usual (Kingma and Ba, 2015)


def _by_layer(flat: Array, units: Sequence[int]) -> tuple[list[Array], list[Array]]:
    """View one vector as each layer's weights, followed by each layer's intercepts."""
    shapes = list(pairwise(units))
    parts = np.split(flat, np.cumsum([rows * columns for rows, columns in shapes] + [*units[1:]]))
    weights = [part.reshape(shape) for part, shape in zip(parts, shapes, strict=False)]
    return weights, parts[len(shapes) : -1]


class Trainer:
    """A network with these numbers of `units`, from its inputs to its outputs, as it learns.

    `penalty` weighs half the squared weights against a batch's summed loss.
    """

    def __init__(
        self, units: Sequence[int], regression: bool, penalty: float, rate: float, seed: int
    ) -> None:
        self.regression, self.penalty, self.rate, self.steps = regression, penalty, rate, 0
        self._penalised = sum(rows * columns for rows, columns in pairwise(units))
        vectors = np.zeros((4, self._penalised + sum(units[1:])), np.float32)
        self.values, self._gradient, self._mean, self._square = vectors
        self.weights, self.intercepts = _by_layer(self.values, units)
        self._of_weights, self._of_intercepts = _by_layer(self._gradient, units)
        rng = np.random.RandomState(seed)
        for weights, intercepts in zip(self.weights, self.intercepts, strict=True):
            bound = np.sqrt(6 / sum(weights.shape))  # Glorot and Bengio (2010)
            weights[:] = rng.uniform(-bound, bound, weights.shape)
            intercepts[:] = rng.uniform(-bound, bound, intercepts.shape)

    def learn(self, X: Array, targets: Array, row_weights: Array) -> None:
        """Take one step on a batch. `targets` are [row, output]."""
        *inputs, errors = self._forward(X)
        errors -= targets
        errors *= row_weights[:, None]
        for layer in reversed(range(len(inputs))):
            np.dot(inputs[layer].T, errors, out=self._of_weights[layer])
            np.add.reduce(errors, axis=0, out=self._of_intercepts[layer])
            if layer:
                errors = np.dot(errors, self.weights[layer].T)
                errors *= inputs[layer] > 0
        self._gradient[: self._penalised] += self.penalty * self.values[: self._penalised]
        self._gradient /= row_weights.sum()
        self._step()

    def outputs(self, X: Array) -> Array:
        """Predict, as [row, output]: a value, the second class's probability, or every class's."""
        return self._forward(X)[-1]

    def _forward(self, X: Array) -> list[Array]:
        """Give each layer's input, and last the network's output."""
        found = [X]
        for weights, intercepts in zip(self.weights, self.intercepts, strict=True):
            if len(found) > 1:
                np.maximum(found[-1], 0, out=found[-1])
            found.append(np.dot(found[-1], weights))
            found[-1] += intercepts
        output = found[-1]
        if output.shape[1] > 1:
            output -= output.T.copy().max(axis=0)[:, None]  # quicker than along short rows
            np.exp(output, out=output)
            output /= output.sum(axis=1, keepdims=True)
        elif not self.regression:
            expit(output, out=output)
        return found

    def _step(self) -> None:
        self.steps += 1
        self._mean *= MEAN_DECAY
        self._mean += (1 - MEAN_DECAY) * self._gradient
        self._square *= SQUARE_DECAY
        self._square += (1 - SQUARE_DECAY) * self._gradient**2
        rate = self.rate * np.sqrt(1 - SQUARE_DECAY**self.steps) / (1 - MEAN_DECAY**self.steps)
        self.values -= rate * self._mean / (np.sqrt(self._square) + EPSILON)
