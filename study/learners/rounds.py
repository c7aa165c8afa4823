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
    choose_winner,
    fit_weighted,
    responses_of_decisions,
    responses_of_model,
)
from study.metrics.registry import METRICS

# From a candidate and the rising counts of rounds, to one fold's responses after each count.
Stages = Callable[[Params, Sequence[int]], Iterator[Array]]
# Makes those from the training rows, the rows to score and a seed.
Stager = Callable[[Training, Array, int], Stages]


def rounds_search(
    problem: Problem, axes: Axes, stager: Stager, patience: float, axis: str = ROUNDS, **more: Any
) -> Tuned:
    """Search a grid whose `axis` counts rounds, with one growing model for all of its counts.

    All folds add rounds in step, and stop early once `patience` counts have brought no better CV
    score.
    """
    others, counts = {k: values for k, values in axes.items() if k != axis}, sorted(axes[axis])
    folds = [stager(*fold) for fold in problem.each_fold()]
    stopping = problem
    if problem.risks:  # recalibration would hide the overfitting that shows when to stop
        own = replace(problem.risks, source="own")
        stopping = replace(problem, risks=own, metric=METRICS["log-loss"])
    collected: list[Sequence[Array]] = []  # by candidate, and then by fold
    for params in candidates(others):
        curve: list[Sequence[Array]] = []
        losses = []
        for responses in zip(*(stages(params, counts) for stages in folds), strict=True):
            curve.append(responses)
            if patience < len(counts):
                losses.append(stopping.metric.loss(stopping.cv_scores(responses)))
                if len(losses) - 1 - np.argmin(losses) >= patience:
                    break
        # A stopped model stays as it is, and the earlier count wins the tie.
        collected += curve + curve[-1:] * (len(counts) - len(curve))
    by_fold = [np.array(responses) for responses in zip(*collected, strict=True)]
    return choose_winner(problem, {**others, axis: counts}, by_fold, **more)


def at_counts(rounds: Iterator[Any], counts: Sequence[int], read: Callable[..., Array]) -> Any:
    """Give `read` of the state after each count of rounds. If they end early, the last stays."""
    done, state = 0, None
    for count in counts:
        for _ in range(count - done):
            state = next(rounds, state)
        done = count
        yield read(state)


def stages_by_staged_decisions(problem: Problem, fit: Fit) -> Stager:
    """Get each count's responses from one fit, by scikit-learn's `staged_decision_function`."""

    def stager(training: Training, scored: Array, seed: int) -> Stages:
        def stages(params: Params, counts: Sequence[int]) -> Iterator[Array]:
            model = fit(params | {ROUNDS: counts[-1]}, training, seed)
            return at_counts(
                model.staged_decision_function(scored),
                counts,
                lambda found: responses_of_decisions(
                    problem, np.atleast_2d(found.T), model.classes_
                ),
            )

        return stages

    return stager


def stages_by_warm_starts(problem: Problem, fit: Fit) -> Stager:
    """Get each count's responses by adding rounds to one model, through its `warm_start`."""

    def stager(training: Training, scored: Array, seed: int) -> Stages:
        def stages(params: Params, counts: Sequence[int]) -> Iterator[Array]:
            model = fit(params | {ROUNDS: counts[0], "warm_start": True}, training, seed)
            for count in counts:
                if count > counts[0]:
                    fit_weighted(model.set_params(**{ROUNDS: count}), training)
                yield responses_of_model(problem, model, scored)

        return stages

    return stager
