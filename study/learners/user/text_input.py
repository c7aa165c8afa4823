"""How columns of text reach a user's estimator or steps. No shipped learner reads text."""

from contextlib import suppress
from typing import Any

import numpy as np
from sklearn.compose import ColumnTransformer
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

from study.core.dataset import Dataset
from study.data.limits import LIMITS
from study.evaluation.preprocessing import Preprocessor
from study.evaluation.users_frame import Layout, StepOnFrame
from study.learners.learner import Learner
from study.learners.user.wrapper import frame_layout, takes_one_column


def _may_read_text(step: Any) -> bool:
    """False for a transformer that is known to take numbers alone."""
    if isinstance(step, Pipeline):
        return _may_read_text(step.steps[0][1])
    if isinstance(step, FeatureUnion):
        return any(_may_read_text(part) for _, part in step.transformer_list)
    if isinstance(step, FunctionTransformer):
        return not isinstance(step.func, np.ufunc | None)
    if isinstance(step, ColumnTransformer) or not type(step).__module__.startswith("sklearn."):
        return True
    with suppress(AttributeError):  # one without tags
        tags = step.__sklearn_tags__().input_tags
        return bool(tags.string or tags.categorical)
    return False


def steps_read_text(learner: Learner, dataset: Dataset) -> bool:
    """Whether the table has text, and the first of the learner's steps is to get it as it is."""
    return bool(learner.steps and dataset.text_columns and _may_read_text(learner.steps[0]))


def holds_vectorizer(learner: Learner, dataset: Dataset) -> bool:
    """Whether a part of the learner's estimator reads a single column, as TfidfVectorizer does."""
    parts = learner.example(regression=not dataset.classes).get_params().values()
    return any(takes_one_column(part) for part in parts if hasattr(part, "fit"))


def with_missing_texts(layout: Layout, dataset: Dataset, as_empty: bool) -> Layout:
    """Mark the layout's columns of text. A missing text becomes "" if `as_empty`, or else NaN."""
    marks = {
        column.name: {"if_missing": "" if as_empty and column.level_type == "str" else None}
        for column in dataset.text_columns
    }
    return [column | marks.get(column["name"], {}) for column in layout]


def _on_each_text(step: Any, dataset: Dataset) -> ColumnTransformer:
    """Apply a transformer of one column to each text, and one-hot encode the other categories."""
    parts = [(f"text {i}", step, column.name) for i, column in enumerate(dataset.text_columns)]
    others = [c.name for c in dataset.columns if c.levels is not None and not c.is_text]
    encoder = "categories", OneHotEncoder(handle_unknown="ignore"), others
    return ColumnTransformer([*parts, encoder], remainder="passthrough")


def with_steps(preprocessor: Preprocessor, learner: Learner, dataset: Dataset) -> Preprocessor:
    """End an unfitted preprocessor with the learner's steps. Those that read text get a frame."""
    preprocessor.transformers = learner.steps
    if not steps_read_text(learner, dataset):
        return preprocessor
    # A marked column's missing cells stay missing, and are not filled with another row's text.
    marked = np.array([column.is_text for column in dataset.columns])
    marked |= False if preprocessor.marked is None else preprocessor.marked
    layout = with_missing_texts(frame_layout(dataset, hold_places=False), dataset, as_empty=True)
    for place in np.flatnonzero(marked & ~dataset.categorical):
        name = f"{dataset.columns[place].name} is missing"
        layout.append({"name": name, "source": len(layout), "levels": None, "dtype": "float64"})
    first, *later = learner.steps
    steps = make_pipeline(
        _on_each_text(first, dataset) if takes_one_column(first) else first, *later
    )
    preprocessor.encoding, preprocessor.always_fills, preprocessor.marked = "frame", True, marked
    preprocessor.transformers = [StepOnFrame(steps, 0, layout, LIMITS["cells"])]
    return preprocessor
