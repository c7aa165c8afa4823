"""The learner `knn`: nearest neighbours."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.utils.validation import _check_sample_weight

from study.core.dataset import EVERY_TASK, Array
from study.core.trial import Record, Trial
from study.learners.either_task import build_by_task
from study.learners.learner import Learner
from study.learners.problem import Problem, Training
from study.learners.saved_classes import SavedClass
from study.learners.search import Fit, Tuned, choose_winner, responses_of_probabilities
from study.learners.tuner import FastTuner, Size, Space

COUNT, WEIGHTS = "n_neighbors", "weights"
MOST_COMPARED_ROWS = 10_000  # up to here a search tree rarely pays, with many neighbours


class NeighboursClassifier(KNeighborsClassifier):
    """Nearest neighbours in which a vote counts as much as its class's mean `sample_weight`."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        super().fit(X, y)
        self.class_weights_ = None
        if sample_weight is not None:
            weights = _check_sample_weight(sample_weight, self._y)
            self.class_weights_ = np.bincount(self._y, weights) / np.bincount(self._y)
        return self

    def predict_proba(self, X: Any) -> Any:
        shares = super().predict_proba(X)
        return shares if self.class_weights_ is None else _reweighed(shares, self.class_weights_)

    def predict(self, X: Any) -> Array:
        if getattr(self, "class_weights_", None) is None:
            return super().predict(X)
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def _reweighed(shares: Array, class_weights: Array) -> Array:
    """Weigh probabilities, which are [..., class], and make them add up to 1 again."""
    return shares * class_weights / (shares @ class_weights)[..., None]


def _weights(distances: Array, kind: str) -> Array:
    """As in scikit-learn, neighbours at distance 0 leave no weight for the others."""
    if kind == "uniform":
        return np.ones_like(distances)
    is_there = distances == 0
    return np.where(is_there[:, :1], is_there, 1 / np.where(is_there, 1, distances))


@dataclass(frozen=True)
class NeighboursTuner(FastTuner):
    """The search of k-NN, in which one look-up of the most neighbours serves all smaller counts."""

    def takes(self, name: str, value: Any) -> bool:
        return name != WEIGHTS or value in ("uniform", "distance")

    def adapt(self, model: Any, training: Training, engine: str) -> Any:
        if engine == "fast" and model.algorithm == "auto" and len(training.y) <= MOST_COMPARED_ROWS:
            model.set_params(algorithm="brute")
        return model

    def search(self, space: Space, problem: Problem, fit: Fit) -> Tuned:
        """Search up to half of the smallest fold's rows, since more tell only the class shares."""
        fewest = min(len(training.y) for training, _, _ in problem.each_fold())
        counts = [count for count in space.grid[COUNT] if count <= fewest / 2]
        counts = counts or [min(*space.grid[COUNT], fewest)]
        return super().search(Space({**space.grid, COUNT: counts}, space.params), problem, fit)

    def methods(
        self, subject: str, space: Space, trials: Sequence[Trial], records: Sequence[Record]
    ) -> Iterator[str]:
        tried = {count for record in records for count in record.surface["axes"][COUNT]}
        grid = {**space.grid, COUNT: sorted(tried) or space.grid[COUNT]}
        yield from super().methods(subject, Space(grid, space.params), trials, records)
        if any(len(record.surface["axes"][COUNT]) < len(space.grid[COUNT]) for record in records):
            yield "It took at most half of a tuning fold's training rows as neighbours."

    def fast_search(self, space: Space, problem: Problem, fit: Fit) -> Tuned:
        def respond(training: Training, scored: Array, seed: int) -> Array:
            y, most = training.y, {COUNT: max(space.grid[COUNT])}
            targets = np.eye(problem.classes)[y] if problem.classes else y[:, None]
            nearest: dict[str, tuple[Array, Array]] = {}
            means = []
            for settings in space.each_setting():
                count, kind = settings.pop(COUNT), settings.pop(WEIGHTS)
                if (key := str(settings)) not in nearest:
                    distances, rows = fit(settings | most, training, seed).kneighbors(scored)
                    nearest[key] = distances, targets[rows]
                distances, found = nearest[key]
                weights = _weights(distances[:, :count], kind)
                mean = (weights[:, None] @ found[:, :count])[:, 0] / weights.sum(axis=1)[:, None]
                by_class = training.class_weights
                means.append((mean if by_class is None else _reweighed(mean, by_class)).T)
            return (
                responses_of_probabilities(problem, np.array(means))
                if problem.classes
                else np.array(means)[:, 0]
            )

        responses = [respond(*fold) for fold in problem.each_fold()]
        return choose_winner(problem, space.grid, responses, engine="fast")

    def fast_seconds(self, space: Space, size: Size) -> float:
        pairs = size.rows**2 * len(space.grid.get("p", [2])) * (size.folds > 0)
        explained = size.rows * min(size.rows / 4, 500) * size.attributes
        return 0.004 * size.folds + (pairs + explained) * (5e-9 + 5e-10 * size.attributes)


LEARNERS = [
    Learner(
        "knn",
        "k-NN",
        "Nearest neighbours, tuned over their number, their weights and the distance",
        build_by_task(NeighboursClassifier, KNeighborsRegressor),
        grid={
            "n_neighbors": [151, 101, 65, 41, 27, 17, 11, 7, 5, 3, 1],
            "weights": ["uniform", "distance"],
            "p": [2, 1],
        },
        tasks=EVERY_TASK,
        tuner=NeighboursTuner(trees=1, may_rise=("n_neighbors",)),
        saved_classes=(SavedClass(NeighboursClassifier, "neighbours-classifier"),),
    ),
]
