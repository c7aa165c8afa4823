"""The Newton step of a logistic model under an L1 penalty, found one weight at a time."""

from functools import partial

import numpy as np

from study.core.dataset import Array
from study.learners.compiled.jit import kernel

MOST_SWEEPS = 300
SMALL_GAIN = 1e-3  # of a sweep, as a share of all before it: then a fresh Newton step gains more


@partial(kernel, allocates=True, fastmath=True)
def descend(
    columns: Array,
    probabilities: Array,
    shares: Array,
    gradient: Array,
    weights: Array,
    l1: Array,
    l2: Array,
    least_gain: float,
) -> Array:
    """The weights that minimise the penalties plus the loss's quadratic approximation.

    `gradient` includes the L2 penalty. Only weights that are off zero, or pulled off it, can move.
    """
    outputs, places = np.nonzero((weights != 0) | (np.abs(gradient) >= l1))
    weighted, moved = probabilities * shares, weights.copy()
    # How far each logit has moved, and the mean of that under each row's probabilities.
    moves, mean_moves = np.zeros(probabilities.shape), np.zeros(len(shares))
    curvatures, gained = np.zeros(len(places)), 0.0
    for sweep in range(MOST_SWEEPS):
        gain = 0.0
        for number in range(len(places)):
            k, j = outputs[number], places[number]
            x, probability, mass, move = columns[j], probabilities[k], weighted[k], moves[k]
            if sweep == 0:
                summed = 1e-12 + l2[j]
                for i in range(len(x)):
                    summed += mass[i] * (1 - probability[i]) * x[i] * x[i]
                curvatures[number] = summed
            slope, curvature = (
                gradient[k, j] + l2[j] * (moved[k, j] - weights[k, j]),
                curvatures[number],
            )
            for i in range(len(x)):
                slope += mass[i] * x[i] * (move[i] - mean_moves[i])
            free = moved[k, j] - slope / curvature
            new = np.sign(free) * max(abs(free) - l1[j] / curvature, 0.0)
            step = new - moved[k, j]
            if step != 0:
                moved[k, j], gain = new, gain + curvature * step * step / 2
                for i in range(len(x)):
                    move[i] += step * x[i]
                    mean_moves[i] += step * x[i] * probability[i]
        gained += gain
        if gain <= max(SMALL_GAIN * gained, least_gain):
            break
    return moved
