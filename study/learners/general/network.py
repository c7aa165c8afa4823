"""The learner `mlp`: a small neural network, stopped early in the tuning folds."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils import check_random_state
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from study.core.dataset import EVERY_TASK, Array
from study.learners.either_task import EitherTask
from study.learners.learner import Learner
from study.learners.problem import Problem, Training
from study.learners.rounds import Stages, rounds_search
from study.learners.saved_classes import SavedClass
from study.learners.search import Fit, Params, Tuned, responses_of_model
from study.learners.tuner import Size, Space, Tuner

EPOCHS = "epochs"
PATIENCE = 2  # counts of epochs without a better CV score
USUAL_EPOCHS = 70  # by then
CELLS_AT_ONCE = 2**21
BATCHES, MOST_BATCH_ROWS = 2, 256  # a small table still gets a few steps an epoch


class Network(EitherTask):
    """scikit-learn's multilayer perceptron, trained by Adam. A quantity is standardised first.

    It has `depth` hidden layers of `width` units. `decay` weighs the L2 penalty against the mean
    loss.
    """

    def __init__(
        self,
        regression: bool,
        width: int = 64,
        depth: int = 1,
        decay: float = 1e-3,
        learning_rate: float = 0.01,
        epochs: int = 50,
        random_state: Any = None,
    ) -> None:
        self.regression = regression
        self.width = width
        self.depth = depth
        self.decay = decay
        self.learning_rate = learning_rate
        self.epochs = epochs
        self.random_state = random_state

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        next(self.stages(X, y, sample_weight, [self.epochs]))
        del self.model_._optimizer  # twice the size of the weights, and of no use in predicting
        return self

    def stages(
        self, X: Array, y: Array, sample_weight: Array | None, counts: Sequence[int]
    ) -> Iterator[Self]:
        """Train, and give the model after each of these rising numbers of epochs."""
        X, y = validate_data(self, X, y, dtype=np.float32, y_numeric=self.regression)
        weights = _check_sample_weight(sample_weight, X, dtype=np.float32)
        batch = int(np.clip(len(y) // BATCHES, 1, MOST_BATCH_ROWS))
        rng = check_random_state(self.random_state)
        self.model_ = (MLPRegressor if self.regression else MLPClassifier)(
            hidden_layer_sizes=(self.width,) * self.depth,
            alpha=self.decay * batch,  # it is divided by the batch's size
            batch_size=batch,
            learning_rate_init=self.learning_rate,
            shuffle=False,
            random_state=rng.randint(2**31),
        )
        more: dict[str, Any] = {}
        if self.regression:
            self.centre_, self.unit_ = float(y.mean()), float(y.std() or 1)
            y = ((y - self.centre_) / self.unit_).astype(np.float32)
        else:
            check_classification_targets(y)
            self.classes_ = more["classes"] = np.unique(y)
        # Each call costs as much as several epochs, so it gets the rows of many, in whole batches.
        used, at_once = len(y) // batch * batch, max(CELLS_AT_ONCE // X.size, 1)
        for done, count in pairwise([0, *counts]):
            for first in range(done, count, at_once):
                epochs = range(min(at_once, count - first))
                rows = np.concatenate([rng.permutation(len(y))[:used] for _ in epochs])
                self.model_.partial_fit(X[rows], y[rows], sample_weight=weights[rows], **more)
            yield self

    def _checked(self, X: Array) -> Array:
        check_is_fitted(self)
        return validate_data(self, X, dtype=np.float64, reset=False)

    def predict(self, X: Array) -> Array:
        X = self._checked(X)
        answers = self.model_.predict(X)
        return self.centre_ + self.unit_ * answers if self.regression else answers

    @available_if(lambda self: not self.regression)
    def predict_proba(self, X: Array) -> Array:
        X = self._checked(X)
        return self.model_.predict_proba(X)


class NetworkTuner(Tuner):
    """The network's search, in which one training run serves every number of epochs."""

    def search(self, space: Space, problem: Problem, fit: Fit) -> Tuned:
        def stager(training: Training, scored: Array, seed: int) -> Stages:
            def stages(params: Params, counts: Sequence[int]) -> Iterator[Array]:
                settings = {"random_state": seed} | space.params | params
                model = Network(not problem.classes, **settings)
                trained = model.stages(training.X, training.y, training.row_weights, counts)
                return (responses_of_model(problem, stage, scored) for stage in trained)

            return stages

        return rounds_search(problem, space.grid, stager, PATIENCE, EPOCHS)

    def seconds(self, space: Space, size: Size) -> float:
        searched = space.fits_per_fold(EPOCHS)
        epoch = 1.2e-3 + size.rows * (1.5e-6 + 1e-8 * size.attributes)
        return min(USUAL_EPOCHS, max(space.grid[EPOCHS])) * epoch * (searched * size.folds + 1)


LEARNERS = [
    Learner(
        "mlp",
        "Network",
        "A neural network, tuned over its depth and penalty, with early stopping",
        Network,
        params={"width": 64, "learning_rate": 0.01},
        grid={
            "depth": [1, 2],
            "decay": [0.01, 0.0001],
            "epochs": [4, 8, 14, 22, 35, 55, 85, 130, 200, 300],
        },
        tasks=EVERY_TASK,
        tuner=NetworkTuner(may_rise=("epochs",)),
        saved_classes=(SavedClass(Network, "network"),),
    ),
]
