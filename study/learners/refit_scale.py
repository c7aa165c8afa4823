"""Bringing the tuning folds' predictions to the level and spread of the refitted model's.

Calibration learns from the folds' models, and is then applied to the refit. That is sound where
both learn from much the same rows. It is not where the folds go forward in time, leave out
whole centres, hold only a sample, or halve a rare class: the refit has then learned what
calibration would correct again.
"""

from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.problem import Problem, Training
from study.learners.risks import logits
from study.learners.search import Fit, Tuned
from study.stats.recalibration import without_outliers

COMPARED_ROWS = 1000


def on_scale_of_refit(
    problem: Problem, tuned: Tuned, fit: Fit, refit: Any, training: Training
) -> Array:
    """The winner's out-of-fold logits as [class, row], as the refit would have given them.

    Each fold's model is fitted again, and compared with the refit on made-up rows. Each of their
    cells is drawn from its own column, so that neither model has seen them.
    """
    assert problem.risks and tuned.logits is not None
    source, scored = problem.risks.source, problem.X[problem.folds >= 0]
    drawn = np.random.default_rng(problem.seed).integers(
        len(scored), size=(COMPARED_ROWS, scored.shape[1])
    )
    made_up = np.take_along_axis(scored, drawn, axis=0)

    def level_and_spread(model: Any, learned_from: Training) -> tuple[Array, float]:
        found = logits(model, learned_from.transform(made_up), problem.classes, source).T
        (found,) = without_outliers(found[None])
        found = found - found.mean(axis=0)
        return found.mean(axis=1, keepdims=True), float(np.sqrt(found.var(axis=1).mean()))

    level, spread = level_and_spread(refit, training)
    ends = np.cumsum([len(truth) for truth in problem.truths])
    by_fold = np.split(tuned.logits, ends[:-1], axis=1)
    moved = []
    for found, (own_rows, _, seed) in zip(by_fold, problem.each_fold(), strict=True):
        own_level, own_spread = level_and_spread(fit(tuned.params, own_rows, seed), own_rows)
        stretch = spread / own_spread if own_spread > 1e-6 * spread else 1.0
        moved.append(level + stretch * (found - own_level))
    return np.concatenate(moved, axis=1)
