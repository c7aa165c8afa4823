"""Which check each part of a model gets."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from study.data.schema.saved_schema import SHARES
from study.evaluation.preprocessing import check_levels
from study.evaluation.steps import FillMissing, KeepColumns
from study.learners.saved_classes import require, require_indices, require_shape
from study.models.checks import sklearn_arrays, sklearn_trees
from study.models.parts import Part
from study.models.stored_names import declarations_of, kinds_of


def check_trained_model(model: Any) -> None:
    """Check that a model's preprocessor and training statistics match its columns."""
    require("preprocessor" in kinds_of(type(model.preprocessor)), "it has no preprocessor")
    columns = len(model.reading["columns"])
    require_shape(model.preprocessor.categorical, (columns,), "the column types")
    if (kept := model.preprocessor.kept) is not None:
        for places in (kept, model.preprocessor.step(KeepColumns).kept):
            require_indices(places, columns, "a selected column")
    if training := model.reading.get("training"):
        for name in ("gaps", "medians", "nonzero"):
            require_shape(training[name], (columns,), "the training statistics")
        require_shape(training["quantiles"], (len(SHARES), columns), "the training statistics")
    for part in (model.reading, model.reading.get("fuller", {})):
        if seen := part.get("seen"):
            is_sound = 0 <= seen["twins"] <= len(seen["digests"])
            require(is_sound, "its training rows' digests are wrong")


def check_padding(step: Any) -> None:
    """Check that each input has a place of its own among the constants."""
    require_shape(step.constants, step.sources_.shape, "the constant columns")
    require_indices(step.places, len(step.constants), "a column's place")
    require((step.places[1:] > step.places[:-1]).all(), "its columns' places are out of order")


# For the classes that no learner declares. They go by `kinds_of`, so subclasses get them too.
CHECKS: dict[str, Callable[[Any], None]] = {
    kind: check
    for kinds, check in {
        "classifier regressor": check_trained_model,
        "fill-missing": check_levels,
        "pad-columns": check_padding,
        "Tree": sklearn_trees.check_tree,
        "BaseDecisionTree": sklearn_trees.check_decision_tree,
        "BaseGradientBoosting": sklearn_trees.check_gradient_boosting,
        "BaseHistGradientBoosting": sklearn_trees.check_histogram_boosting,
        "BaseLibSVM": sklearn_arrays.check_libsvm,
        "NeighborsBase": sklearn_arrays.check_neighbours,
        "KDTree BallTree": sklearn_arrays.check_search_tree,
        "KMeans MiniBatchKMeans": sklearn_arrays.check_k_means,
        "NMF": sklearn_arrays.check_factorisation,
        "BSpline": sklearn_arrays.check_spline,
        "spmatrix sparray": sklearn_arrays.check_sparse_matrix,
        "RandomState": sklearn_arrays.check_random_state,
    }.items()
    for kind in kinds.split()
}


def check_parts(parts: list[Part]) -> None:
    """Run the checks of each part. Inner parts come first, so a check can rely on them."""
    for part in {id(part.value): part for part in parts}.values():
        for kind in part.kinds:
            if kind in CHECKS:
                CHECKS[kind](part.value)
        for saved in declarations_of(part.kinds):
            if saved.check:
                saved.check(part.value)


def try_a_row(model: Any, is_from_other_version: bool) -> None:
    """Predict one typical row, so that damage which Python itself notices shows on loading.

    The row is made of medians and commonest levels, which a user's estimator may rightly refuse.
    """
    may_refuse = "users-estimator" in kinds_of(type(model.estimator))
    if may_refuse and not is_from_other_version:
        return
    preprocessor = model.preprocessor
    usual = np.zeros((1, len(preprocessor.categorical)))
    kept = np.arange(usual.size) if preprocessor.kept is None else preprocessor.kept
    usual[0, kept] = preprocessor.step(FillMissing).fill_[: len(kept)]
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = preprocessor.transform(usual)
            model._columns(rows)
    except ValueError:
        if not may_refuse:
            raise
