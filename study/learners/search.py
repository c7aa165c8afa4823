"""The plain scikit-learn searches, and the choice of a winner that every search shares."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.problem import Problem, Training
from study.learners.risks import leanings, leanings_of_decisions
from study.metrics.metric import Response
from study.metrics.registry import METRICS

Params = dict[str, Any]
Axes = Mapping[str, Sequence[Any]]
Fit = Callable[[Params, Training, int], Any]

ROUNDS = "n_estimators"
NEAR_TIE = 0.5  # standard errors of the CV score
PATIENCE = 3  # checkpoints without a better CV score


@dataclass(frozen=True)
class Tuned:
    params: Params
    cv_score: float
    surface: dict[str, Any]
    engine: str = "sklearn"
    details: dict[str, Any] = field(default_factory=dict)
    leanings: Array | None = None  # the winner's out-of-fold ones, if the problem has risks


def rounded(scores: Array) -> Any:
    """As lists for the store, with six digits of the largest, whatever their unit."""
    largest = float(np.abs(scores).max())
    return scores.round(6 - min(int(np.log10(largest or 1)), 0)).tolist()


def choose(problem: Problem, axes: Axes, responses: Sequence[Array], **more: Any) -> Tuned:
    """The best candidate. A tie goes to the earliest value of the first axis, then the next.

    Each fold's responses begin with the candidates, in the order of the axes.
    """
    scores = np.reshape(problem.cv_scores(responses), [len(values) for values in axes.values()])
    losses, found = problem.metric.loss(scores).ravel(), None
    winner = int(np.argmin(losses))
    if problem.risks:
        found = np.concatenate(responses, axis=-1)
        found = found.reshape(-1, *found.shape[-2:])
        winner = _best_of_near_ties(problem, losses, found) if problem.risks.breaks_ties else winner
    best = np.unravel_index(winner, scores.shape)
    return Tuned(
        params={name: values[int(i)] for (name, values), i in zip(axes.items(), best, strict=True)},
        cv_score=float(scores[best]),
        surface={"axes": {k: list(v) for k, v in axes.items()}, "scores": rounded(scores)},
        leanings=None if found is None else found[winner, : problem.classes].astype(float),
        **more,
    )


def _best_of_near_ties(problem: Problem, losses: Array, found: Array) -> int:
    """Error and AUC hardly see how good the probabilities are, so log-loss decides among these."""
    if problem.metric.response == "probabilities":
        return int(np.argmin(losses))
    truth = np.concatenate(problem.truths)
    sizes = np.unique(truth, return_counts=True)[1]
    proper = replace(problem, metric=METRICS["log-loss"]).score([truth], [found]).round(12)
    # A candidate can rank rows well by differences too faint to be turned into risks.
    gains = -sizes @ np.log(sizes / len(truth)) / len(truth) - proper
    losses = np.where((gains >= gains.max() / 2) | (gains.max() <= 0), losses, np.inf)
    rows = len(sizes) ** 2 / (1 / sizes).sum() if problem.metric.is_by_class else len(truth)
    best = losses.min()
    near = np.flatnonzero(losses <= best + NEAR_TIE * np.sqrt(best * (1 - best) / rows))
    return int(near[np.argmin(proper[near])])


def candidates(axes: Axes) -> Iterator[Params]:
    return (dict(zip(axes, values, strict=True)) for values in product(*axes.values()))


def towards(positive: int | None, decision: Array) -> Array:
    """scikit-learn's decision values speak for the second class."""
    return decision if positive == 1 else -decision


def respond(model: Any, X: Array, response: Response, positive: int | None) -> Array:
    if response != "score":
        answer = np.asarray(model.predict(X))
    elif hasattr(model, "decision_function"):
        answer = towards(positive, np.asarray(model.decision_function(X)))
    else:
        answer = np.asarray(model.predict_proba(X))[:, positive]
    if answer.size != len(X):
        raise ValueError(f"The learner gave an array of shape {answer.shape} for {len(X)} rows.")
    if response == "label" and not np.array_equal(answer, answer.astype(int)):
        raise ValueError("The learner predicted numbers that are not class labels.")
    return answer.ravel().astype(int if response == "label" else float)


def _collect(problem: Problem, model: Any, X: Array) -> Array:
    if not problem.risks:
        return respond(model, X, problem.metric.response, problem.positive)
    found = leanings(model, X, problem.classes, problem.risks.source).T
    if problem.risks.keeps_labels:
        return np.vstack([found, respond(model, X, "label", None)])
    return found


def grid_search(problem: Problem, axes: Axes, fit: Fit) -> Tuned:
    responses = [
        np.array([_collect(problem, fit(p, training, seed), scored) for p in candidates(axes)])
        for training, scored, seed in problem.each_fold()
    ]
    return choose(problem, axes, responses)


def _rounds_last(axes: Axes) -> tuple[Axes, list[int]]:
    return {name: values for name, values in axes.items() if name != ROUNDS}, sorted(axes[ROUNDS])


def staged_search(problem: Problem, axes: Axes, fit: Fit) -> Tuned:
    """One fit a fold, with every smaller number of rounds read off its staged predictions."""
    others, rounds = _rounds_last(axes)

    def stages(model: Any, scored: Array) -> list[Array]:
        if problem.response == "leanings":
            decisions = model.staged_decision_function(scored)
            staged = [leanings_of_decisions(d, model, problem.classes).T for d in decisions]
        elif problem.response == "score":
            staged = [towards(problem.positive, d) for d in model.staged_decision_function(scored)]
        else:
            staged = list(model.staged_predict(scored))
        return [staged[min(count, len(staged)) - 1] for count in rounds]  # boosting may end early

    longest = [params | {ROUNDS: rounds[-1]} for params in candidates(others)]
    responses = [
        np.array([stages(fit(params, training, seed), scored) for params in longest])
        for training, scored, seed in problem.each_fold()
    ]
    return choose(problem, {**others, ROUNDS: rounds}, responses)


def early_stopping_search(problem: Problem, axes: Axes, fit: Fit) -> Tuned:
    """All folds add rounds in step, until the CV score has stopped improving."""
    others, rounds = _rounds_last(axes)
    folds = list(problem.each_fold())
    collected: list[list[Array]] = []  # by candidate, and then by fold
    for params in candidates(others):
        first = params | {ROUNDS: rounds[0], "warm_start": True}
        models = [fit(first, training, seed) for training, _, seed in folds]
        curve: list[Array] = []
        for count in rounds:
            responses = []
            for model, (training, scored, _) in zip(models, folds, strict=True):
                if count > rounds[0]:
                    fit_weighted(model.set_params(**{ROUNDS: count}), training)
                responses.append(_collect(problem, model, scored))
            curve.append(problem.cv_scores(responses))
            collected.append(responses)
            if len(curve) - 1 - np.argmin(problem.metric.loss(np.array(curve))) >= PATIENCE:
                break
        # A stopped model stays as it is, and the earlier count wins the tie.
        collected += collected[-1:] * (len(rounds) - len(curve))
    by_fold = [np.array(responses) for responses in zip(*collected, strict=True)]
    return choose(problem, {**others, ROUNDS: rounds}, by_fold)


def fit_weighted(model: Any, training: Training) -> Any:
    weights = training.class_weights
    if weights is None:
        model.fit(training.X, training.y)
    else:
        model.fit(training.X, training.y, sample_weight=weights[training.y])
    return model
