"""The checks of what else scikit-learn, SciPy and NumPy hand to compiled code."""

from math import comb
from typing import Any

import numpy as np

from study.learners.saved_classes import require, require_indices, require_shape


def check_libsvm(svm: Any) -> None:
    """Check that the arrays of scikit-learn's SVM agree in size, as LIBSVM assumes."""
    if not any(name.endswith("_") for name in vars(svm)):  # not fitted
        return
    vectors, classes = len(svm.support_), len(svm._n_support)
    pairs = comb(classes, 2)
    require_shape(svm.support_, (vectors,), "the support vectors' numbers")
    require_shape(svm._dual_coef_, (classes - 1, vectors), "an SVM's weights")
    require_shape(svm._intercept_, (pairs,), "an SVM's intercepts")
    if svm._impl in ("c_svc", "nu_svc"):
        require_indices(svm._n_support, vectors + 1, "a class's number of support vectors")
        is_whole = svm._n_support.sum() == vectors and classes == len(svm.classes_) > 1
        require(is_whole, "an SVM's classes do not match its support vectors")
    else:
        require(classes == 2, "an SVM for a quantity has classes")
    is_calibrated = len(svm._probA) or getattr(svm, "_effective_probability", svm.probability)
    for coefficients in (svm._probA, svm._probB):
        require_shape(coefficients, (pairs if is_calibrated else 0,), "an SVM's calibration")
    if svm._sparse:
        require(svm._dual_coef_.data.size == (classes - 1) * vectors, "an SVM lacks weights")
    if callable(svm.kernel) or svm.kernel == "precomputed":
        require_indices(svm.support_, svm.shape_fit_[0], "a support vector's number")
    else:
        require_shape(svm.support_vectors_, (vectors, svm.n_features_in_), "the support vectors")


def check_neighbours(model: Any) -> None:
    """Check that a nearest-neighbours model's rows, targets and search tree agree in size."""
    if not hasattr(model, "_fit_X"):
        return
    shape = (model.n_samples_fit_, model.n_features_in_)
    require_shape(model._fit_X, shape, "the neighbours")
    if model._tree is not None:
        require_shape(model._tree.get_arrays()[0], shape, "the search tree's rows")
    if hasattr(model, "_y"):
        require(len(model._y) == shape[0], "the neighbours and their targets differ in number")
    if hasattr(model, "classes_") and not model.outputs_2d_:
        require_indices(model._y, len(model.classes_), "a neighbour's class")


def check_search_tree(tree: Any) -> None:
    """Check a KD tree or a ball tree, in which node i has the children 2i + 1 and 2i + 2."""
    data, order, nodes, bounds, *numbers, metric, _ = tree.__getstate__()
    (rows, columns), count = data.shape, len(nodes)
    require(count == numbers[2] > 0, "a search tree's number of nodes is wrong")
    require_shape(order, (rows,), "a search tree's order")
    require_indices(order, rows, "a search tree's row")
    for end in ("idx_start", "idx_end"):
        require_indices(nodes[end], rows + 1, "a search tree's row")
    splits = np.flatnonzero(nodes["is_leaf"] == 0)
    require_indices(2 * splits + 2, count, "a search tree's child node")
    sides = 2 if type(tree).__name__.startswith("KD") else 1
    require_shape(bounds, (sides, count, columns), "a search tree's bounds")
    require(metric is not None, "a search tree has no metric")
    if type(metric).__name__.startswith("Minkowski"):
        weights = metric.__getstate__()[1]
        require(len(weights) in (0, columns), "a metric has weights for other columns")


def check_k_means(model: Any) -> None:
    """Check that the clusters' centres have the model's number of columns."""
    if hasattr(model, "cluster_centers_"):
        shape = (max(len(model.cluster_centers_), 1), model.n_features_in_)
        require_shape(model.cluster_centers_, shape, "the clusters' centres")


def check_factorisation(model: Any) -> None:
    """Check the shape of a matrix factorisation's components."""
    if hasattr(model, "components_"):
        shape = (model.n_components_, model.n_features_in_)
        require_shape(model.components_, shape, "the components")


def check_spline(spline: Any) -> None:
    """Check a spline's knots. Its constructor would refuse the equal ones of a constant column."""
    knots, degree = spline.t, spline.k
    require_shape(knots, (knots.size,), "a spline's knots")
    require(np.isfinite(knots).all() and (np.diff(knots) >= 0).all(), "a spline's knots are mixed")
    pieces = len(knots) - degree - 1
    require(0 <= degree < pieces <= len(spline.c), "a spline lacks knots or coefficients")


def check_sparse_matrix(matrix: Any) -> None:
    """Check that a sparse matrix's indices stay within it."""
    if hasattr(matrix, "indptr"):  # the other layouts check themselves when they are built
        require((np.diff(matrix.indptr) >= 0).all(), "a sparse matrix's rows overlap")
        matrix.check_format(full_check=True)


def check_random_state(generator: Any) -> None:
    """Check that a random generator's position lies within its state."""
    state = generator.get_state(legacy=False)["state"]
    if "pos" in state:
        require(0 <= state["pos"] <= len(state["key"]), "a generator's position is out of range")
