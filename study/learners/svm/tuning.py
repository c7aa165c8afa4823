"""The RBF-SVM, tuned over Cost and Gamma, and in regression over epsilon too."""

from dataclasses import replace
from typing import Any

import numpy as np

from study.core.dataset import Array
from study.learners.learner import Inspection, Learner
from study.learners.problem import Problem, Training
from study.learners.search import Axes, Params, Tuned, choose, fit_weighted, grid_search, towards
from study.learners.svm.estimators import (
    SupportVectorClassifier,
    SupportVectorRegressor,
    standardised,
)

EPSILONS = (0.1, 0.25, 0.5)  # in standard deviations of the target, where a study gives none


def build_svm(regression: bool, epsilon: float = EPSILONS[0], **params: Any) -> Any:
    if regression:
        return SupportVectorRegressor(epsilon=epsilon, **params)
    return SupportVectorClassifier(**params)


def _epsilons(learner: Learner) -> Any:
    fixed = [learner.params["epsilon"]] if "epsilon" in learner.params else EPSILONS
    return learner.grid.get("epsilon", fixed)


def check_svm(learner: Learner) -> None:
    grid, params = (set(names) - {"epsilon"} for names in (learner.grid, learner.params))
    if grid != {"cost", "gamma"} or params != {"max_iter"}:
        raise ValueError(
            "give cost and gamma (and epsilon, for regression) under grid, and only max_iter "
            "under params"
        )
    if not all(type(value) in (int, float) and 0 <= value < np.inf for value in _epsilons(learner)):
        raise ValueError("epsilon takes numbers from 0 up")
    for name in ("cost", "gamma", "max_iter"):
        values = learner.grid.get(name) or [learner.params.get(name)]
        if not all(type(value) in (int, float) and 0 < value < np.inf for value in values):
            raise ValueError(f"{name} takes numbers above 0")


def svm_axes(learner: Learner, regression: bool) -> Axes:
    axes = {name: sorted(set(learner.grid[name])) for name in ("cost", "gamma")}
    return axes | {"epsilon": sorted(set(_epsilons(learner)))} if regression else axes


def tune_svm(learner: Learner, problem: Problem) -> Tuned:
    axes = svm_axes(learner, problem.classes == 0)
    if problem.engine == "fast":
        return _sweep(learner, problem, axes)
    capped = []

    def fit(params: Params, training: Training, seed: int) -> Any:
        model = learner.make(params | {"max_libsvm_rows": np.inf}, problem.classes == 0, seed)
        capped.append(_capped_solves(fit_weighted(model, training)))
        return model

    return replace(grid_search(problem, axes, fit), details={"capped_in_search": sum(capped)})


def _sweep(learner: Learner, problem: Problem, axes: Axes) -> Tuned:
    from study.learners.svm.sweep import sweep_svm, sweep_svr

    cap = learner.params["max_iter"]

    def respond(training: Training, scored: Array) -> tuple[Array, int]:
        if problem.classes == 0:
            target = standardised(training.y)
            values, hits = sweep_svr(
                training.X, target.values, scored, *axes.values(), max_steps=cap
            )
            return target.centre + target.unit * values, hits
        labels, decisions, hits = sweep_svm(
            training.X,
            training.y,
            scored,
            axes["cost"],
            axes["gamma"],
            max_steps=cap,
            class_weights=training.class_weights,
        )
        wants_labels = problem.metric.response == "label"
        return labels if wants_labels else towards(problem.positive, decisions), hits

    folds = (respond(training, scored) for training, scored, _ in problem.each_fold())
    responses, capped = zip(*folds, strict=True)
    details = {"capped_in_search": sum(capped)}
    return choose(problem, axes, problem.cv_scores(responses), engine="fast", details=details)


def _capped_solves(model: Any) -> int:
    return int(np.sum(model.n_iter_ >= model.max_iter))


def inspect_svm(model: Any, training: Training) -> Inspection:
    measures = {"support_vectors": float(len(model.support_))}
    return Inspection(measures, {"capped_in_refit": _capped_solves(model)})


def compile_svm() -> None:
    from study.learners.svm.sweep import sweep_svm

    sweep_svm(np.eye(2), np.arange(2), np.eye(2), [1.0], [1.0], max_steps=10)
