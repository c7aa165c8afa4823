"""A user's estimator gets the table as the user has it: their DataFrame, and their labels."""

import warnings
import zlib
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.pipeline import Pipeline
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import validate_data

from study.core.dataset import Array, Dataset
from study.core.errors import NoProbabilitiesWarning
from study.evaluation.users_frame import Layout, as_frame
from study.learners.row_weights import weight_arguments

# What a layout takes from a column. Trial keys rest on it, so it must not grow.
DESCRIBED = ("name", "levels", "dtype", "values", "categories")
SUM_TOLERANCE = 0.02  # of a row's probabilities, which may have been rounded


def frame_layout(dataset: Dataset, hold_places: bool, kept: Array | None = None) -> Layout:
    """Describe the columns of the DataFrame that a user's estimator gets.

    With `hold_places`, a column that was left out, or is not among the `kept` ones, stays as
    zeros, so that positions hold.
    """
    columns = dataset.columns if kept is None else [dataset.columns[place] for place in kept]
    known = {
        column.name: {"source": place} | {key: getattr(column, key) for key in DESCRIBED}
        for place, column in enumerate(columns)
    }
    if not hold_places:
        return list(known.values())
    names = [role.name for role in dataset.roles if role.role not in ("target", "dropped")]
    names = names or [column.name for column in dataset.columns]
    return [known.get(name, {"name": name, "source": None}) for name in names]


def own_labels(dataset: Dataset) -> list[Any]:
    """List the class labels as the user's table has them, in the order of our codes."""
    return list(dataset.labels or dataset.classes)


def takes_one_column(model: Any) -> bool:
    """Whether it takes one column and no table, as TfidfVectorizer and skrub's encoders do."""
    if isinstance(model, Pipeline):
        return takes_one_column(model.steps[0][1])
    if getattr(model, "__single_column_transformer__", False):
        return True
    try:
        tags = model.__sklearn_tags__().input_tags
    except AttributeError:  # one without tags
        return False
    return bool(tags.string and not tags.two_d_array)


def _checked(probabilities: Array) -> Array:
    """Put NaN in each row that holds no probabilities, so that it is never scored."""
    is_valid = (probabilities.min(axis=1) > -1e-6) & (
        np.abs(probabilities.sum(axis=1) - 1) <= SUM_TOLERANCE
    )
    if is_valid.all():
        return probabilities
    example = np.array2string(probabilities[np.argmin(is_valid)], precision=3, threshold=6)
    warnings.warn(
        f"Its predict_proba gave rows that are no probabilities, such as {example}. Each row must "
        "hold numbers from 0 to 1 that add up to 1.",
        NoProbabilitiesWarning,
        stacklevel=3,
    )
    return np.where(is_valid[:, None], probabilities, np.nan)


def _has(method: str) -> Any:
    return available_if(lambda self: hasattr(self.model, method))


class OwnEstimator(BaseEstimator):
    """Takes our arrays and class codes, and speaks to the user's `model` in its own terms.

    Without a `layout` the model gets arrays. With `numbered`, it gets the classes that are present
    numbered from 0 in the labels' order, as XGBoost needs.
    """

    # A model that was saved without this gets the rows as they come, and its probabilities are
    # not checked, so that it predicts as it did.
    is_guarded_ = False

    def __init__(
        self, model: Any, layout: Layout | None, labels: Sequence[Any], numbered: bool
    ) -> None:
        self.model = model
        self.layout = layout
        self.labels = labels
        self.numbered = numbered

    def _input(self, X: Array) -> Any:
        if self.layout is None:
            return X
        frame, given = as_frame(X, self.layout), [c for c in self.layout if c["source"] is not None]
        is_one_column = len(given) == 1 and takes_one_column(self.model)
        return frame[given[0]["name"]] if is_one_column else frame

    def _ask(self, method: str, X: Array) -> Array:
        """The model's answers. It gets the rows shuffled, since their order can tell the class."""
        answer = getattr(self.model, method)
        if not self.is_guarded_ or not isinstance(X, np.ndarray) or X.ndim != 2:
            return np.asarray(answer(self._input(X)))
        order = np.random.default_rng(zlib.crc32(X[:100].tobytes())).permutation(len(X))
        answers = np.asarray(answer(self._input(X[order])))
        if answers.shape[:1] != order.shape:
            raise ValueError(
                f"The learner gave an array of shape {answers.shape} for {len(X)} rows."
            )
        return answers[np.argsort(order)]

    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        validate_data(self, X, skip_check_array=True)  # the model says what input it can take
        self.is_guarded_ = True
        if len(self.labels):
            self.classes_ = np.unique(y)
            own = np.array(self.labels)[self.classes_]
            self.names_ = (np.argsort(np.argsort(own)) if self.numbered else own).tolist()
            y = np.array(self.names_)[np.searchsorted(self.classes_, y)]
        self.model.fit(self._input(X), y, **weight_arguments(self.model, sample_weight))
        return self

    def predict(self, X: Array) -> Array:
        answers = self._ask("predict", X)
        if not len(self.labels):
            return answers
        codes = dict(zip(self.names_, self.classes_, strict=True))
        if strays := set(answers.ravel().tolist()) - codes.keys():
            raise ValueError(f"The learner predicted {strays.pop()!r}, which is not a class.")
        return np.array([codes[answer] for answer in answers.ravel().tolist()])

    def _columns(self) -> list[int]:
        """Where each of our classes stands among the model's."""
        theirs = np.asarray(getattr(self.model, "classes_", sorted(self.names_))).tolist()
        return [theirs.index(name) for name in self.names_]

    @_has("predict_proba")
    def predict_proba(self, X: Array) -> Array:
        found = self._ask("predict_proba", X)
        return (_checked(found) if self.is_guarded_ else found)[:, self._columns()]

    @_has("decision_function")
    def decision_function(self, X: Array) -> Array:
        decisions = self._ask("decision_function", X)
        if decisions.size > len(X):
            is_by_class = decisions.shape[1] == len(self.names_)
            return decisions[:, self._columns()] if is_by_class else decisions
        return decisions.ravel() if self._columns() == [0, 1] else -decisions.ravel()
