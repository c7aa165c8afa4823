"""The grid search that fits every candidate, and the choice of a winner that all searches share.

A *candidate* is one point of the grid. Its *responses* are what it says about a fold's held-out
rows, in the form that `Problem.response` asks for: labels, scores, logits or values.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np

from study.core.dataset import Array
from study.core.roles.weights import effective_rows
from study.learners.problem import Problem, Training
from study.learners.risks import logits, logits_of_decisions, logits_of_shares
from study.learners.row_weights import weight_arguments
from study.metrics.metric import Response
from study.metrics.registry import METRICS

Params = dict[str, Any]
Axes = Mapping[str, Sequence[Any]]
Fit = Callable[[Params, Training, int], Any]

ROUNDS = "n_estimators"
NEAR_TIE = 0.5  # standard errors of the CV score


@dataclass(frozen=True)
class Tuned:
    """A search's outcome: the winner, its CV score, and in `surface` every candidate's score."""

    params: Params
    cv_score: float | None
    surface: dict[str, Any]
    engine: str = "sklearn"
    details: dict[str, Any] = field(default_factory=dict)
    logits: Array | None = None  # the winner's out-of-fold ones, if the problem has risks
    responses: Array | None = None  # the winner's out-of-fold ones, as [..., row]


def rounded(scores: Array) -> Any:
    """Round scores to six digits of the largest, whatever their unit, as lists for the store."""
    largest = float(np.abs(scores).max())
    return scores.round(6 - min(int(np.log10(largest or 1)), 0)).tolist()


def choose_winner(problem: Problem, axes: Axes, responses: Sequence[Array], **more: Any) -> Tuned:
    """Score every candidate from its responses in each fold, and give the best.

    Each fold's array has the candidates first, in the order of the axes. A tie goes to the earliest
    value of the first axis, then of the next.
    """
    calibrated = None
    if problem.risks and problem.risks.breaks_ties:
        calibrated = problem.calibrated(problem.truths, responses, problem.scored_weights)
    shape = [len(values) for values in axes.values()]
    scores = np.reshape(problem.cv_scores(responses, calibrated), shape)
    losses, found = problem.metric.loss(scores).ravel(), np.concatenate(responses, axis=-1)
    found = found.reshape(len(losses), *found.shape[-2 if problem.risks else -1 :])
    winner = int(np.argmin(losses))
    if calibrated is not None and problem.metric.response != "probabilities":
        winner = _best_of_near_ties(problem, losses, calibrated.reshape(found.shape))
    best = np.unravel_index(winner, scores.shape)
    return Tuned(
        params={name: values[int(i)] for (name, values), i in zip(axes.items(), best, strict=True)},
        cv_score=float(scores[best]),
        surface={"axes": {k: list(v) for k, v in axes.items()}, "scores": rounded(scores)},
        logits=found[winner, : problem.classes].astype(float) if problem.risks else None,
        responses=found[winner].copy(),
        **more,
    )


def _best_of_near_ties(problem: Problem, losses: Array, probabilities: Array) -> int:
    """Choose by log-loss among the nearly best, since error and AUC hardly see probabilities."""
    truth, weights = np.concatenate(problem.truths), problem.scored_weights
    by_fold = None if weights is None else [weights]
    proper = METRICS["log-loss"].over_folds([truth], [probabilities], problem.positive, by_fold)
    proper = proper.round(12)
    totals = np.bincount(truth, weights)[np.unique(truth)]
    # A candidate can rank rows well by differences too faint to be turned into risks.
    gains = -totals @ np.log(totals / totals.sum()) / totals.sum() - proper
    losses = np.where((gains >= gains.max() / 2) | (gains.max() <= 0), losses, np.inf)
    weights = np.ones(len(truth)) if weights is None else weights
    sizes = np.array([effective_rows(weights[truth == label]) for label in np.unique(truth)])
    by_class = len(sizes) ** 2 / (1 / sizes).sum()
    rows = by_class if problem.metric.is_by_class else effective_rows(weights)
    best = losses.min()
    near = np.flatnonzero(losses <= best + NEAR_TIE * np.sqrt(best * (1 - best) / rows))
    return int(near[np.argmin(proper[near])])


def candidates(axes: Axes) -> Iterator[Params]:
    """Give each point of the grid, with the last axis changing fastest."""
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def toward_positive(positive: int | None, decision: Array) -> Array:
    """Turn decision values, which speak for the second class, into scores for the positive one."""
    return decision if positive == 1 else -decision


def respond(model: Any, X: Array, response: Response, positive: int | None) -> Array:
    """Give a fitted model's label, score or value for each row, and refuse a malformed answer."""
    if response != "score":
        answer = np.asarray(model.predict(X))
    elif hasattr(model, "decision_function"):
        answer = toward_positive(positive, np.asarray(model.decision_function(X)))
    else:
        answer = np.asarray(model.predict_proba(X))[:, positive]
    if answer.size != len(X):
        raise ValueError(f"The learner gave an array of shape {answer.shape} for {len(X)} rows.")
    if response == "label" and not np.array_equal(answer, answer.astype(int)):
        raise ValueError("The learner predicted numbers that are not class labels.")
    return answer.ravel().astype(int if response == "label" else float)


def responses_of_model(problem: Problem, model: Any, X: Array) -> Array:
    """Give a fitted candidate's responses for these rows, in the form that the problem needs."""
    if not problem.risks:
        return respond(model, X, problem.metric.response, problem.positive)
    found = logits(model, X, problem.classes, problem.risks.source).T
    if problem.risks.keeps_labels:
        return np.vstack([found, respond(model, X, "label", None)])
    return found


def grid_search(problem: Problem, axes: Axes, fit: Fit) -> Tuned:
    """Fit every candidate in every fold, and give the best."""
    responses = [
        np.array(
            [responses_of_model(problem, fit(p, training, seed), scored) for p in candidates(axes)]
        )
        for training, scored, seed in problem.each_fold()
    ]
    return choose_winner(problem, axes, responses)


def responses_of_decisions(problem: Problem, decisions: Array, present: Array) -> Array:
    """Give the responses that follow from decision values, which are [..., output, row].

    There is an output for each of the `present` classes, or just one: a predicted value, or the
    decision for the second of two classes.
    """
    if not problem.classes:
        return decisions[..., 0, :]
    if problem.response == "logits":
        return logits_of_decisions(decisions, present, problem.classes)
    if problem.response == "score":  # which needs two classes, and so has one output
        return toward_positive(problem.positive, decisions[..., 0, :])
    if decisions.shape[-2] == 1:
        return present[(decisions[..., 0, :] > 0).astype(int)]
    return present[decisions.argmax(axis=-2)]


def responses_of_probabilities(problem: Problem, shares: Array) -> Array:
    """Give the responses that follow from probabilities, which are [..., class, row]."""
    if problem.response == "logits":
        return logits_of_shares(shares)
    return (
        shares.argmax(axis=-2) if problem.response == "label" else shares[..., problem.positive, :]
    )


def fit_weighted(model: Any, training: Training) -> Any:
    """Fit the model on the training rows, with their weights if they have any and it takes them."""
    model.fit(training.X, training.y, **weight_arguments(model, training.row_weights))
    return model
