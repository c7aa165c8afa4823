"""The random forest, tuned by the paper's two steps or over one grid."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from math import isqrt
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from study.learners.forest.vote_forest import VoteForest, tree_labels
from study.learners.learner import Learner, Size
from study.learners.problem import Problem, Training
from study.learners.search import Tuned, choose
from study.model.dataset import Array

MTRY_RULES = {
    "all": lambda attributes: range(1, attributes + 1),
    "sqrt": lambda attributes: [isqrt(attributes)],
    "third": lambda attributes: [max(attributes // 3, 1)],
}


def build_forest(
    regression: bool,
    tuning: str,
    oob_step: int,
    oob_from: int,
    oob_tolerance: float,
    ntree: int = 100,
    mtry: int | None = None,
    nodesize: int = 1,
) -> Any:
    if regression:
        return RandomForestRegressor(ntree, max_features=mtry, min_samples_split=nodesize + 1)
    return VoteForest(ntree, mtry, nodesize)


def check_forest(learner: Learner) -> None:
    params = learner.params
    if len(learner.grid) != 3 or len(params) != 4:
        raise ValueError(
            "its grid takes ntree, mtry and nodesize, "
            "and its params tuning, oob_step, oob_from and oob_tolerance"
        )
    for name, values in [*learner.grid.items(), ("oob_step", [params["oob_step"]])]:
        is_rule = name == "mtry" and len(values) == 1 and values[0] in MTRY_RULES
        if not is_rule and not all(type(value) is int and value > 0 for value in values):
            rules = f", or one of {', '.join(MTRY_RULES)}" if name == "mtry" else ""
            raise ValueError(f"{name} takes whole numbers from 1{rules}")
    if params["tuning"] not in ("paper", "grid"):
        raise ValueError("tuning is paper or grid")
    if params["oob_tolerance"] < 0 or params["oob_from"] < 0:
        raise ValueError("oob_tolerance and oob_from cannot be negative")


def forest_axes(learner: Learner, attributes: int) -> dict[str, list[int]]:
    mtries = learner.grid["mtry"]
    if mtries[0] in MTRY_RULES:
        mtries = MTRY_RULES[mtries[0]](attributes)
    return {
        "ntree": sorted(set(learner.grid["ntree"])),
        "mtry": sorted({min(mtry, attributes) for mtry in mtries}),
        "nodesize": sorted(set(learner.grid["nodesize"])),
    }


def tune_forest(learner: Learner, problem: Problem) -> Tuned:
    if problem.classes == 0 or problem.remedy.weighs_classes:
        problem = replace(problem, engine="sklearn")  # the sweep counts whole rows of classes
    axes, details = forest_axes(learner, problem.X.shape[1]), {}
    if learner.params["tuning"] == "paper" and problem.out_of_bag_is_valid:
        ntree, nodesize, curves = _settle(learner, problem, axes)
        axes |= {"ntree": [ntree], "nodesize": [nodesize]}
        details = {"out_of_bag": curves}
    responses = [
        np.array([_response(problem, votes) for votes in _votes(problem, *fold, axes)])
        for fold in problem.each_fold()
    ]
    scores = problem.cv_scores(responses).swapaxes(1, 2)
    return choose(problem, axes, scores, engine=problem.engine, details=details)


def _settle(
    learner: Learner, problem: Problem, axes: dict[str, list[int]]
) -> tuple[int, int, dict[str, Any]]:
    """The paper's first step: nodesize and ntree from the out-of-bag curves."""
    step, most = learner.params["oob_step"], axes["ntree"][-1]
    counts = [*range(step, most, step), most]
    training = problem.training()
    default_mtry = MTRY_RULES["sqrt" if problem.classes else "third"](training.X.shape[1])
    read_at = axes | {"ntree": counts, "mtry": list(default_mtry)}
    curves = np.transpose(
        [
            [_out_of_bag_score(problem, training.y, votes) for votes in stage[:, 0]]
            for stage in _votes(problem, training, None, problem.seed, read_at)
        ]
    )
    tolerance = learner.params["oob_tolerance"]
    losses = problem.metric.loss(curves)
    if problem.metric.name == "error":
        losses = np.round(losses * len(training.y))
        tolerance = max(int(round(tolerance * len(training.y), 9)), 1)
    elif problem.classes == 0:
        tolerance *= losses[:, -1].min()  # a loss in the target's units has no natural scale
    start = min(learner.params["oob_from"], most)
    best, ntree = settled(losses, counts, start, axes["ntree"][0], tolerance)
    drawn = {"ntree": counts, "nodesize": axes["nodesize"], "scores": curves.round(6).tolist()}
    return ntree, axes["nodesize"][best], drawn


def settled(
    losses: Array, counts: Sequence[int], start: int, fewest: int, tolerance: float
) -> tuple[int, int]:
    """The curve that is lowest from `start` trees on, and the count from which it stays put."""
    best = int(np.argmin(losses[:, np.array(counts) >= start].mean(axis=1).round(12)))
    steady = np.abs(losses[best] - losses[best, -1]).round(12) <= tolerance
    return best, next(n for i, n in enumerate(counts) if n >= fewest and steady[i:].all())


def _out_of_bag_score(problem: Problem, y: Array, votes: Array) -> float:
    voted = votes.any(axis=-1)
    response = _response(problem, votes[voted])
    return float(problem.metric.over_folds([y[voted]], [response], problem.positive))


def _response(problem: Problem, votes: Array) -> Array:
    if problem.metric.response == "label":
        return votes.argmax(axis=-1).astype(np.int16)
    if problem.metric.response == "score":
        return votes[..., problem.positive] / votes.sum(axis=-1)
    return votes[..., 0] / votes[..., 1]


def _votes(
    problem: Problem, training: Training, scored: Array | None, seed: int, axes: dict[str, Any]
) -> Iterator[Array]:
    grid = axes["ntree"], axes["nodesize"], axes["mtry"]
    if problem.engine == "fast":
        from study.learners.forest.sweep import sweep_forest

        return sweep_forest(training.X, training.y, scored, problem.classes, *grid, seed)
    X, y, weights = training.X, training.y, training.class_weights
    return iter(plain_votes(X, y, scored, problem.classes, *grid, seed, weights))


def plain_votes(
    X: Array,
    y: Array,
    scored: Array | None,
    classes: int,
    ntrees: Sequence[int],
    nodesizes: Sequence[int],
    mtries: Sequence[int],
    seed: int,
    class_weights: Array | None = None,
) -> Array:
    """As `sweep_forest`, with one scikit-learn forest for each nodesize and mtry.

    In regression (no classes) a row's "votes" are the sum of its predictions and their number.
    """
    rows = np.ascontiguousarray(X if scored is None else scored, np.float32)
    shape = (len(ntrees), len(nodesizes), len(mtries), len(rows), classes or 2)
    stages = np.zeros(shape, np.int32 if classes else float)
    for (s, nodesize), (m, mtry) in product(enumerate(nodesizes), enumerate(mtries)):
        kind = RandomForestClassifier if classes else RandomForestRegressor
        forest = kind(
            ntrees[-1], max_features=mtry, min_samples_split=nodesize + 1, random_state=seed
        )
        # scikit-learn would apply class weights to the bootstrap, not to the splits.
        if class_weights is not None:
            forest = VoteForest(ntrees[-1], mtry, nodesize, seed).fit(X, y, class_weights[y])
        else:
            forest.fit(X, y)
        bags = forest.estimators_samples_ if scored is None else [[]] * ntrees[-1]
        votes = np.zeros(shape[-2:])
        for grown, (tree, bag) in enumerate(zip(forest.estimators_, bags, strict=True), start=1):
            voters = np.delete(np.arange(len(rows)), bag)
            if classes:
                votes[voters, forest.classes_[tree_labels(tree, rows[voters])]] += 1
            else:
                votes[voters, 0] += tree.predict(rows)[voters]
                votes[voters, 1] += 1
            if grown in ntrees:
                stages[ntrees.index(grown), s, m] = votes
    return stages


def compile_forest() -> None:
    from study.learners.forest.sweep import sweep_forest

    next(sweep_forest(np.eye(2), np.arange(2), None, 2, [1], [1], [1], 0))


def forest_cost(learner: Learner, size: Size) -> float:
    axes = forest_axes(learner, size.attributes)
    paper = learner.params["tuning"] == "paper"
    trees = axes["ntree"][-1] * (0.5 if paper else 1)
    plain_tree = 8e-4 + 1.5e-7 * size.rows * axes["mtry"][-1]
    if size.fast and size.classes and not size.weighted:
        forks = min(len(axes["mtry"]), 4) / 4
        searched = 4e-9 * forks * size.rows**1.3 * size.attributes * size.classes**0.5
    else:
        searched = plain_tree * len(axes["mtry"]) * (1 if paper else len(axes["nodesize"]))
    return trees * (searched * size.folds + plain_tree)
