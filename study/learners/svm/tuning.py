"""The RBF-SVM, tuned over Cost and Gamma."""

from dataclasses import replace
from typing import Any

import numpy as np
from sklearn.svm import SVC

from study.learners.learner import Inspection, Learner, Size
from study.learners.problem import Problem, Training
from study.learners.search import Params, Tuned, choose, grid_search, towards

MAX_SWEEP_ROWS = 16_000  # of two classes together: their kernel then takes about 2 GB


def build_svm(regression: bool, max_iter: int, cost: float = 1.0, gamma: float = 1.0) -> SVC:
    return SVC(C=cost, gamma=gamma, max_iter=max_iter)


def check_svm(learner: Learner) -> None:
    if set(learner.grid) != {"cost", "gamma"} or set(learner.params) != {"max_iter"}:
        raise ValueError("give cost and gamma under grid, and only max_iter under params")
    for name, values in [*learner.grid.items(), ("max_iter", [learner.params["max_iter"]])]:
        if not all(type(value) in (int, float) and 0 < value < np.inf for value in values):
            raise ValueError(f"{name} takes numbers above 0")


def tune_svm(learner: Learner, problem: Problem) -> Tuned:
    axes = {name: sorted(set(learner.grid[name])) for name in ("cost", "gamma")}
    counts = np.sort(np.bincount(problem.y))
    pair_rows = 2 * counts[-1] if problem.remedy.adds_rows else counts[-2:].sum()
    if problem.engine == "fast" and pair_rows <= MAX_SWEEP_ROWS:
        return _sweep(learner, problem, axes)
    capped = []

    def fit(params: Params, training: Training, seed: int) -> SVC:
        model = learner.fitter(problem)(params, training, seed)
        capped.append(_capped_solves(model))
        return model

    return replace(grid_search(problem, axes, fit), details={"capped_in_search": sum(capped)})


def _sweep(learner: Learner, problem: Problem, axes: dict[str, Any]) -> Tuned:
    from study.learners.svm.sweep import sweep_svm

    responses, capped = [], 0
    for training, scored, _ in problem.each_fold():
        labels, decisions, hits = sweep_svm(
            training.X,
            training.y,
            scored,
            axes["cost"],
            axes["gamma"],
            max_steps=learner.params["max_iter"],
            class_weights=training.class_weights,
        )
        wants_labels = problem.metric.response == "label"
        responses.append(labels if wants_labels else towards(problem.positive, decisions))
        capped += hits
    details = {"capped_in_search": capped}
    return choose(problem, axes, problem.cv_scores(responses), engine="fast", details=details)


def _capped_solves(model: SVC) -> int:
    return int(np.sum(model.n_iter_ >= model.max_iter))


def inspect_svm(model: SVC, training: Training) -> Inspection:
    measures = {"support_vectors": float(len(model.support_))}
    return Inspection(measures, {"capped_in_refit": _capped_solves(model)})


def compile_svm() -> None:
    from study.learners.svm.sweep import sweep_svm

    sweep_svm(np.eye(2), np.arange(2), np.eye(2), [1.0], [1.0], max_steps=10)


def svm_cost(learner: Learner, size: Size) -> float:
    solves = len(learner.grid["cost"]) * len(learner.grid["gamma"]) * size.folds
    pairs = size.classes * (size.classes - 1) / 2
    solve = pairs * (3e-6 + 1.5e-10 * (2 * size.rows / size.classes) ** 2.35)
    return 0.05 + solves * (solve if size.fast and size.rows <= MAX_SWEEP_ROWS else 60 * solve)
