"""The search of a learner that grows round by round, so that one fit serves every length."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.problem import Problem, Training
from study.learners.search import (
    ROUNDS,
    Axes,
    Fit,
    Params,
    Tuned,
    candidates,
    choose,
    collect,
    fit_weighted,
    from_decisions,
)
from study.metrics.registry import METRICS

# From a candidate and the rising counts of rounds, to one fold's responses after each count.
Stages = Callable[[Params, Sequence[int]], Iterator[Array]]
# Makes those from the training rows, the rows to score and a seed.
Stager = Callable[[Training, Array, int], Stages]


def rounds_search(
    problem: Problem, axes: Axes, stager: Stager, patience: float, axis: str = ROUNDS, **more: Any
) -> Tuned:
    """All folds add rounds in step, until `patience` counts have brought no better CV score."""
    others, counts = {k: values for k, values in axes.items() if k != axis}, sorted(axes[axis])
    folds = [stager(*fold) for fold in problem.each_fold()]
    judge = problem
    if problem.risks:  # recalibration would hide the overfitting that shows when to stop
        own = replace(problem.risks, source="own")
        judge = replace(problem, risks=own, metric=METRICS["log-loss"])
    collected: list[Sequence[Array]] = []  # by candidate, and then by fold
    for params in candidates(others):
        curve: list[Sequence[Array]] = []
        losses = []
        for responses in zip(*(stages(params, counts) for stages in folds), strict=True):
            curve.append(responses)
            if patience < len(counts):
                losses.append(judge.metric.loss(judge.cv_scores(responses)))
                if len(losses) - 1 - np.argmin(losses) >= patience:
                    break
        # A stopped model stays as it is, and the earlier count wins the tie.
        collected += curve + curve[-1:] * (len(counts) - len(curve))
    by_fold = [np.array(responses) for responses in zip(*collected, strict=True)]
    return choose(problem, {**others, axis: counts}, by_fold, **more)


def at_counts(rounds: Iterator[Any], counts: Sequence[int], read: Callable[..., Array]) -> Any:
    """Reads what each of these rounds yields. If the rounds end early, the last one stays."""
    done, state = 0, None
    for count in counts:
        for _ in range(count - done):
            state = next(rounds, state)
        done = count
        yield read(state)


def by_staged_decisions(problem: Problem, fit: Fit) -> Stager:
    """For an estimator with scikit-learn's `staged_decision_function`."""

    def stager(training: Training, scored: Array, seed: int) -> Stages:
        def stages(params: Params, counts: Sequence[int]) -> Iterator[Array]:
            model = fit(params | {ROUNDS: counts[-1]}, training, seed)
            return at_counts(
                model.staged_decision_function(scored),
                counts,
                lambda found: from_decisions(problem, np.atleast_2d(found.T), model.classes_),
            )

        return stages

    return stager


def by_warm_starts(problem: Problem, fit: Fit) -> Stager:
    """For an estimator with scikit-learn's `warm_start`."""

    def stager(training: Training, scored: Array, seed: int) -> Stages:
        def stages(params: Params, counts: Sequence[int]) -> Iterator[Array]:
            model = fit(params | {ROUNDS: counts[0], "warm_start": True}, training, seed)
            for count in counts:
                if count > counts[0]:
                    fit_weighted(model.set_params(**{ROUNDS: count}), training)
                yield collect(problem, model, scored)

        return stages

    return stager
