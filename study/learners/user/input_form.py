"""Which form of the table a user's estimator takes, found by trying it on some rows."""

import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import FunctionTransformer

from study.core.dataset import Array, Dataset
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.trial import digest
from study.data.limits import has_too_many_levels
from study.evaluation.preprocessing import Encoding, Preprocessor
from study.evaluation.users_frame import Layout
from study.learners.learner import Learner
from study.learners.problem import Training
from study.learners.user.fitted_parts import WAY_OUT
from study.learners.user.text_input import with_missing_texts, with_steps
from study.learners.user.wrapper import OwnEstimator, frame_layout, own_labels, takes_one_column

TRIED_ROWS = 1000
COLUMN_PARAMETERS = ("categorical_features", "categorical_feature", "cat_features")


class Form(NamedTuple):
    """One way to hand the table to a user's estimator."""

    encoding: Encoding
    numbered: bool  # the classes, from 0
    empty_texts: bool  # a missing text is "", and not NaN


_FOUND: dict[str, Form] = {}  # so that a worker tries each pairing once


def naming_of(dataset: Dataset) -> str:
    """A digest of what a user's estimator sees, and the dataset's fingerprint does not cover."""
    order = np.argsort(dataset.file_places).tolist()
    return digest([frame_layout(dataset, hold_places=True), own_labels(dataset), order])


def _parts(model: Any) -> list[Any]:
    return [model, *(part for part in model.get_params().values() if hasattr(part, "fit"))]


def _selections(model: Any) -> Iterator[Any]:
    """Each list of columns that the estimator names."""
    for part in _parts(model):
        if isinstance(part, ColumnTransformer):
            yield from (columns for _, step, columns in part.transformers if step != "drop")
    for name, value in model.get_params().items():
        if name.rpartition("__")[2] in COLUMN_PARAMETERS and not isinstance(value, str | None):
            yield value


def _selects_columns(model: Any) -> bool:
    return any(isinstance(p, ColumnTransformer) for p in _parts(model)) or any(
        True for _ in _selections(model)
    )


def is_bare(model: Any) -> bool:
    """A Pipeline, at any depth, shows that the user has chosen how the input is prepared."""
    with suppress(AttributeError):  # one without tags
        if model.__sklearn_tags__().input_tags.positive_only:  # it could not take z-scores
            return False
    return not any(isinstance(part, Pipeline) for part in _parts(model))


def _layout(model: Any, dataset: Dataset, kept: Array | None = None) -> Layout:
    """The user's own code may count columns too."""
    libraries = ("sklearn", "imblearn", "lightgbm", "xgboost", "catboost")
    has_own_code = any(
        isinstance(part, FunctionTransformer) or not type(part).__module__.startswith(libraries)
        for part in _parts(model)
    )
    return frame_layout(dataset, has_own_code or _selects_columns(model), kept)


def _refuse_left_out_columns(name: str, model: Any, dataset: Dataset) -> None:
    layout = _layout(model, dataset)
    blank = {c["name"]: place for place, c in enumerate(layout) if c["source"] is None}
    for selection in _selections(model):
        items = selection if isinstance(selection, list | tuple | np.ndarray) else [selection]
        named = [item for item in items if isinstance(item, str | np.integer) or type(item) is int]
        for column, place in blank.items():
            if column in named or place in named or place - len(layout) in named:
                reason = next(role.reason for role in dataset.roles if role.name == column)
                raise StudyError(
                    f"The learner {name} selects the column {column!r}, which was left out of "
                    f"{dataset.name} ({reason}). Pass {option('keep', column)} if it is an "
                    "attribute."
                )


def _encodings(learner: Learner, model: Any, dataset: Dataset) -> list[Encoding]:
    """In the order in which they are tried."""
    if learner.encoding != "frame" or _selects_columns(model):
        return [learner.encoding]  # in encoded arrays, a position would mean another column
    if any(has_too_many_levels(len(column.levels or ())) for column in dataset.columns):
        return ["frame"]
    try:
        is_ready = isinstance(model, Pipeline) or model.__sklearn_tags__().input_tags.allow_nan
    except AttributeError:
        is_ready = False
    # Other code may compute with missing cells, or with a category's numbers, and not complain.
    has_codes = any(len(c.levels or ()) > 2 and "category" not in c.dtype for c in dataset.columns)
    if is_ready or not (has_codes or np.isnan(dataset.X).any()):
        return ["frame", "one-hot"]
    return ["one-hot", "frame"]


def _in_form(learner: Learner, dataset: Dataset, form: Form) -> Learner:
    def adapt(model: Any, training: Training | None = None, *_: Any) -> OwnEstimator:
        kept = training.preprocessor.kept if training else None
        layout = None
        if form.encoding == "frame":
            layout = with_missing_texts(_layout(model, dataset, kept), dataset, form.empty_texts)
        return OwnEstimator(model, layout, own_labels(dataset), form.numbered)

    return replace(learner, encoding=form.encoding, adapt=adapt)


def _samples(dataset: Dataset) -> Iterator[Array]:
    """Some rows with every class and each column's missing cells, and then all rows."""
    rows = np.argsort(dataset.file_places)
    if len(rows) > TRIED_ROWS:
        chosen = np.zeros(len(rows), bool)
        chosen[np.random.default_rng(0).choice(len(rows), TRIED_ROWS, replace=False)] = True
        chosen[np.isnan(dataset.X).argmax(axis=0)] = True
        chosen[[np.argmax(dataset.y == code) for code in range(len(dataset.classes))]] = True
        yield rows[chosen[rows]]
    yield rows


def _find_form(learner: Learner, dataset: Dataset) -> Form:
    model = learner.example(regression=not dataset.classes)
    _refuse_left_out_columns(learner.name, model, dataset)
    # A weight for a class must never land on another, as it would if they were numbered anew.
    names_classes = any(
        name.endswith("class_weight") and isinstance(value, dict)
        for name, value in [
            *model.get_params().items(),
            *((k, v) for k, vs in learner.grid.items() for v in vs),
        ]
    )
    numberings = [False] if names_classes or not dataset.classes else [False, True]
    lacks_texts = np.isnan(dataset.X[:, [column.is_text for column in dataset.columns]]).any()
    forms = [
        Form(encoding, numbered, empty_texts)
        for empty_texts in ([False, True] if lacks_texts else [True])
        for encoding, numbered in product(_encodings(learner, model, dataset), numberings)
    ]
    reasons, way_out = [], ""
    if takes_one_column(model) and len(dataset.columns) > 1:
        way_out = " Its first step takes one column. Name that column in a ColumnTransformer."
    for rows, form in product(_samples(dataset), forms):
        tried = _in_form(learner, dataset, form)
        kind = "scaled" if learner.steps else "raw"  # which suits a step that takes no negatives
        preprocessor = Preprocessor(dataset.categorical, kind, None, form.encoding)
        preprocessor = with_steps(preprocessor, learner, dataset)
        try:
            X = preprocessor.fit_resample(dataset.X[rows], dataset.y[rows])[0]
            assert tried.adapt
            with warnings.catch_warnings(action="ignore"):
                tried.adapt(learner.example(not dataset.classes)).fit(X, dataset.y[rows]).predict(X)
            return form
        except (Exception, SystemExit) as error:  # the user's code can raise anything
            reasons.append(f"{type(error).__name__}: {' '.join(str(error).split())[:300]}")
            if isinstance(error, NotFittedError):
                way_out = f" It may expect a part that is fitted already. {WAY_OUT}"
    raise StudyError(
        f"The learner {learner.name} cannot be fitted to {dataset.name}. "
        + " Given another form of the table: ".join(dict.fromkeys([reasons[0], reasons[-1]]))
        + way_out
    )


def for_dataset(learner: Learner, dataset: Dataset) -> Learner:
    """A user's learner in the first form that works. Nothing that it learns on the way is kept."""
    if not learner.is_users:
        return learner
    texts = [column.name for column in dataset.text_columns]
    pairing = digest([learner.identity, dataset.fingerprint, naming_of(dataset), texts])
    if pairing not in _FOUND:
        _FOUND[pairing] = _find_form(learner, dataset)
    return _in_form(learner, dataset, _FOUND[pairing])
