"""Which check each part of a model gets."""

import warnings
from collections.abc import Callable
from typing import Any

from study.evaluation.preprocessing import check_levels
from study.evaluation.steps import FillMissing
from study.models.checks import own_learners, sklearn_arrays, sklearn_trees
from study.models.parts import Part
from study.models.stored_names import kinds_of

# By `kinds_of`, so a subclass gets the check too.
CHECKS: dict[str, Callable[[Any], None]] = {
    kind: check
    for kinds, check in {
        "classifier regressor": own_learners.check_trained_model,
        "fill-missing": check_levels,
        "forest-classifier forest-regressor": own_learners.check_forest,
        "vote-forest": own_learners.check_vote_forest,
        "svm-classifier svm-regressor": own_learners.check_svm,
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
    """In their order, so that a check can rely on what its part holds."""
    for part in {id(part.value): part for part in parts}.values():
        for kind in part.kinds:
            if kind in CHECKS:
                CHECKS[kind](part.value)


def try_a_row(model: Any, is_from_other_version: bool) -> None:
    """Raises what predicting would, for the parts that Python itself checks.

    The row is made of medians and commonest levels, which a user's estimator may rightly refuse.
    """
    is_users = "users-estimator" in kinds_of(type(model.estimator))
    if is_users and not is_from_other_version:
        return
    preprocessor = model.preprocessor
    usual = preprocessor.step(FillMissing).fill_[None, : len(preprocessor.categorical)]
    try:
        with warnings.catch_warnings(action="ignore"):
            rows = preprocessor.transform(usual.copy())
            model._predict(rows)
            model._probability_columns(rows)
    except ValueError:
        if not is_users:
            raise
