"""A fitted model that takes the user's own table."""

import warnings
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from study.core.dataset import Array
from study.data.new_rows import read_new_rows
from study.learners.probabilities import probabilities
from study.learners.search import respond
from study.options.reading import RowOptions


class TrainedModel(BaseEstimator):
    """The whole path from a table to predictions: reading, preprocessing and the learner.

    `X` is a DataFrame or a file's path, with the training table's columns in any order. `card`
    says what the model was trained on, and what score to expect.
    """

    def __init__(
        self,
        reading: dict[str, Any],
        preprocessor: Any,
        estimator: Any,
        card: str,
        unit: float = 1.0,
        calibrator: Any = None,
        labels: tuple[Any, ...] = (),
    ) -> None:
        self.reading = reading
        self.preprocessor = preprocessor
        self.estimator = estimator
        self.card = card
        self.unit = unit
        self.calibrator = calibrator
        self.labels = labels

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Changes nothing, as with scikit-learn's FrozenEstimator. `study.fit` makes a new one."""
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_clone__(self) -> Self:
        return self

    def __repr__(self, N_CHAR_MAX: int = 700) -> str:
        return f"<{type(self).__name__}: {self.card.splitlines()[0].lstrip('# ')}>"

    @property
    def feature_names_in_(self) -> Array:
        """The columns that the model needs."""
        return np.array([column["name"] for column in self.reading["columns"]], object)

    def _input(self, X: Any) -> Array:
        rows = read_new_rows(self.reading, X)
        for note in rows.notes:
            warnings.warn(note, stacklevel=3)
        return self.preprocessor.transform(rows.X)

    def predict(self, X: Any) -> Array:
        """Each row's class, as one of your own labels, or in regression its value."""
        return self._predict(self._input(X))

    def _predict(self, rows: Array) -> Array:
        raise NotImplementedError

    def _chances(self, rows: Array) -> dict[str, Array]:
        return {}

    def predictions(
        self, X: Any, options: RowOptions | None = None
    ) -> tuple[pd.DataFrame, tuple[str, ...]]:
        """The rows' IDs, `prediction` and each `p_CLASS`, and notes on what was read."""
        read = read_new_rows(self.reading, X, options)
        rows = self.preprocessor.transform(read.X)
        answers = pd.DataFrame({"prediction": self._predict(rows), **self._chances(rows)})
        ids = read.ids.rename(columns={name: f"{name} (given)" for name in answers})
        return pd.concat([ids, answers], axis=1), read.notes


class TrainedRegressor(RegressorMixin, TrainedModel):
    def _predict(self, rows: Array) -> Array:
        return self.unit * respond(self.estimator, rows, "value", None)


class TrainedClassifier(ClassifierMixin, TrainedModel):
    """A classifier's `predict` is the learner's own answer, which is what was evaluated. Near a
    tie it can differ from the class with the highest calibrated probability."""

    @property
    def classes_(self) -> Array:
        """A classifier's labels, sorted."""
        return np.sort(np.array(self.labels))

    def _predict(self, rows: Array) -> Array:
        return np.array(self.labels)[respond(self.estimator, rows, "label", None)]

    def _probabilities(self, rows: Array) -> Array:
        chances = probabilities(self.estimator, self.calibrator, rows, len(self.labels))
        return chances[:, np.argsort(np.array(self.labels))]

    def predict_proba(self, X: Any) -> Array:
        """A classifier's probabilities for each row, in the order of `classes_`."""
        return self._probabilities(self._input(X))

    def _chances(self, rows: Array) -> dict[str, Array]:
        names = [f"p_{label}" for label in self.classes_]
        return dict(zip(names, self._probabilities(rows).T, strict=True))
