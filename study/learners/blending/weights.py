"""Finds a blend's weights from its members' out-of-fold predictions."""

from collections.abc import Callable, Mapping

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax

from study.core.dataset import Array
from study.learners.blending.estimator import LEAST_PROBABILITY
from study.learners.problem import Problem
from study.learners.search import Tuned, responses_of_probabilities, rounded
from study.stats.convergence import warn_unconverged

# Each member counts as if one more row had spoken for it alone, which evens the weights a little.
PRIOR_ROWS = 1.0
Loss = Callable[[Array], tuple[float, Array]]  # from weights, to a value and its gradient


def best_weights(answers: Array, truth: Array, row_weights: Array) -> Array:
    """Positive weights with a sum of 1, for the least log-loss or squared error.

    `answers` are probabilities as [member, class, row], or values as [member, row].
    """
    loss = (_log_loss if answers.ndim == 3 else _gaussian_loss)(answers, truth, row_weights)

    def with_prior(logs: Array) -> tuple[float, Array]:
        weights = softmax(logs)
        value, gradient = loss(weights)
        gradient = weights * gradient - PRIOR_ROWS
        return value - PRIOR_ROWS * np.log(weights).sum(), gradient - weights * gradient.sum()

    start = np.zeros(len(answers))
    found = minimize(
        with_prior, start, jac=True, method="L-BFGS-B", bounds=[(-20, 20)] * len(start)
    )
    if found.status == 1:  # it ran out of steps
        warn_unconverged("The search for the blend's weights")
    return softmax(found.x)


def _log_loss(probabilities: Array, truth: Array, row_weights: Array) -> Loss:
    of_truth = probabilities[:, truth, np.arange(len(truth))] + LEAST_PROBABILITY

    def loss(weights: Array) -> tuple[float, Array]:
        blended = weights @ of_truth
        return -float(row_weights @ np.log(blended)), -of_truth @ (row_weights / blended)

    return loss


def _gaussian_loss(values: Array, truth: Array, row_weights: Array) -> Loss:
    """Minus the log-likelihood of normal errors, whose variance is estimated too."""
    errors, rows = values - truth, row_weights.sum()
    products = errors * row_weights @ errors.T
    products = products / (products.max() or 1) + 1e-12

    def loss(weights: Array) -> tuple[float, Array]:
        squares = weights @ products @ weights
        return rows / 2 * np.log(squares), rows * (products @ weights) / squares

    return loss


def tuned_blend(problem: Problem, out_of_fold: Mapping[str, Array]) -> Tuned:
    """Weigh the members by their answers for the tuning folds' rows, which lie end to end.

    The CV score, the calibration and the threshold are cross-fitted: each fold is blended by
    weights that were found on the other folds.
    """
    answers, truths = np.array(list(out_of_fold.values()), float), problem.truths
    truth = np.concatenate(truths)
    truth = truth if problem.classes else truth / problem.target_scale
    row_weights = np.ones(len(truth)) if problem.weights is None else problem.scored_weights
    assert row_weights is not None
    folds, responses = np.repeat(np.arange(len(truths)), list(map(len, truths))), []
    for is_own in (folds == fold for fold in range(len(truths))):
        weights = best_weights(answers[..., ~is_own], truth[~is_own], row_weights[~is_own])
        responses.append(_responses(problem, np.tensordot(weights, answers[..., is_own], 1)))
    score, joined = problem.cv_scores(responses), np.concatenate(responses, axis=-1)
    return Tuned(
        params=dict(zip(out_of_fold, best_weights(answers, truth, row_weights), strict=True)),
        cv_score=float(score),
        surface={"axes": {}, "scores": rounded(np.asarray(score))},
        engine=problem.engine,
        logits=joined if problem.risks else None,
        responses=joined,
    )


def _responses(problem: Problem, blended: Array) -> Array:
    if problem.risks:
        return np.log(blended + LEAST_PROBABILITY)
    return responses_of_probabilities(problem, blended) if problem.classes else blended
