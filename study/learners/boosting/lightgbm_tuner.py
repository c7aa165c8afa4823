"""LightGBM's search: each fold is binned once, and rounds are scored as they come."""

from collections.abc import Iterator, Sequence

import numpy as np

from study.core.dataset import Array
from study.learners.boosting.estimators import load_lightgbm
from study.learners.boosting.lightgbm_model import LightGBM, adapt_lightgbm
from study.learners.problem import Problem, Training
from study.learners.rounds import Stages, rounds_search
from study.learners.search import ROUNDS, Fit, Params, Tuned, from_decisions
from study.learners.tuner import Size, Space, Tuner

PATIENCE = 2  # counts of rounds without a better CV score
USUAL_ROUNDS = 120  # by then


class LightGbmTuner(Tuner):
    def search(self, space: Space, problem: Problem, fit: Fit) -> Tuned:
        def stager(training: Training, scored: Array, seed: int) -> Stages:
            model = LightGBM(not problem.classes, random_state=seed).set_params(**space.params)
            model = adapt_lightgbm(model, training, problem.engine)
            rows = model.binned(training.X, training.y, training.row_weights)

            def stages(params: Params, counts: Sequence[int]) -> Iterator[Array]:
                booster = load_lightgbm().Booster(model.set_params(**params).settings(), rows)
                raw, done = np.zeros(()), 0
                for count in counts:
                    first = booster.current_iteration()
                    for _ in range(count - done):
                        booster.update()
                    # A round that finds no split adds no tree.
                    if booster.current_iteration() > first:
                        raw = raw + booster.predict(scored, first, raw_score=True, num_threads=1)
                    done = count
                    if problem.classes:
                        yield from_decisions(problem, np.atleast_2d(raw.T), model.classes_)
                    else:
                        yield model.answers(raw)

            return stages

        return rounds_search(problem, space.grid, stager, PATIENCE)

    def seconds(self, space: Space, size: Size) -> float:
        searched = space.fits_a_fold()
        rounds = min(USUAL_ROUNDS, max(space.grid[ROUNDS]))
        tree = 5e-5 + size.attributes * (4e-6 + 2e-9 * size.rows)
        trees = rounds * size.outputs
        return trees * tree * (searched * size.folds + 2)
