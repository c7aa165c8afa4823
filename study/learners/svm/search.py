"""The RBF-SVM's search: over Cost and Gamma, and in regression over epsilon too."""

from dataclasses import replace
from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.learner import Inspection
from study.learners.problem import Problem, Training
from study.learners.search import (
    Axes,
    Fit,
    Params,
    Tuned,
    choose_winner,
    grid_search,
    toward_positive,
)
from study.learners.svm.estimators import (
    SupportVectorClassifier,
    SupportVectorRegressor,
    standardised,
)
from study.learners.tuner import Space

EPSILONS = (0.1, 0.25, 0.5)  # in standard deviations of the target, where a study gives none


def build_svm(regression: bool, epsilon: float = EPSILONS[0], **params: Any) -> Any:
    """Make the SVM for the task. Only regression has an epsilon."""
    if regression:
        return SupportVectorRegressor(epsilon=epsilon, **params)
    return SupportVectorClassifier(**params)


def epsilons(space: Space) -> Any:
    """Give the values of epsilon to search: the grid's, the fixed one, or the default three."""
    fixed = [space.params["epsilon"]] if "epsilon" in space.params else EPSILONS
    return space.grid.get("epsilon", fixed)


def svm_axes(space: Space, regression: bool) -> Axes:
    """Give the grid with rising values, and in regression with epsilon as a third axis."""
    axes = {name: sorted(set(space.grid[name])) for name in ("cost", "gamma")}
    return axes | {"epsilon": sorted(set(epsilons(space)))} if regression else axes


def search_svm(space: Space, problem: Problem, fit: Fit) -> Tuned:
    """Tune the SVM by cross-validation, with our solver or with LIBSVM as the engine says."""
    axes = svm_axes(space, problem.classes == 0)
    if problem.engine == "fast":
        return _sweep(space, problem, axes)
    capped = []

    def fit_in_libsvm(params: Params, training: Training, seed: int) -> Any:
        model = fit(params | {"max_libsvm_rows": np.inf}, training, seed)
        capped.append(_capped_solves(model))
        return model

    tuned = grid_search(problem, axes, fit_in_libsvm)
    return replace(tuned, details={"capped_in_search": sum(capped)})


def _sweep(space: Space, problem: Problem, axes: Axes) -> Tuned:
    from study.learners.svm.sweep import sweep_svm, sweep_svr

    cap = space.params["max_iter"]

    def respond(training: Training, scored: Array) -> tuple[Array, int]:
        if problem.classes == 0:
            target = standardised(training.y)
            values, hits = sweep_svr(
                training.X,
                target.values,
                scored,
                *axes.values(),
                max_steps=cap,
                row_weights=training.row_weights,
            )
            return target.centre + target.unit * values, hits
        labels, decisions, hits = sweep_svm(
            training.X,
            training.y,
            scored,
            axes["cost"],
            axes["gamma"],
            max_steps=cap,
            row_weights=training.row_weights,
            by_class=problem.response == "logits" and problem.classes > 2,
        )
        if problem.response == "logits":
            return _as_logits(decisions, problem.classes), hits
        wants_labels = problem.metric.response == "label"
        return labels if wants_labels else toward_positive(problem.positive, decisions), hits

    folds = (respond(training, scored) for training, scored, _ in problem.each_fold())
    responses, capped = zip(*folds, strict=True)
    details = {"capped_in_search": sum(capped)}
    return choose_winner(problem, axes, responses, engine="fast", details=details)


def _as_logits(decisions: Array, classes: int) -> Array:
    if classes == 2:
        return np.stack([np.zeros_like(decisions), decisions], axis=-2)
    lacking = classes - decisions.shape[2]  # the last classes may have no row in this fold
    return np.pad(decisions, [(0, 0), (0, 0), (0, lacking), (0, 0)])


def _capped_solves(model: Any) -> int:
    return int(np.sum(model.n_iter_ >= model.max_iter))


def inspect_svm(model: Any, training: Training) -> Inspection:
    """Count the support vectors, and the solves of the refit that hit the iteration cap."""
    measures = {"support_vectors": float(len(model.support_))}
    return Inspection(measures, {"capped_in_refit": _capped_solves(model)})
