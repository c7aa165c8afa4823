"""The random forest's search: by the paper's two steps, or over one grid."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from math import isqrt
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestRegressor

from study.core.dataset import Array
from study.learners.forest.estimators import ForestClassifier, most_voted
from study.learners.forest.plain_forest import VoteForest, plain_votes
from study.learners.problem import Problem, Training
from study.learners.risks import logits_of_shares
from study.learners.search import Tuned, choose_winner, rounded
from study.learners.tuner import Space


def _geometric(attributes: int) -> list[int]:
    """About eight values, each twice the last, around the square root."""
    return [max(round(attributes**0.5 * 2.0**power), 1) for power in range(-3, 5)]


MTRY_RULES: dict[str, Callable[[int], Sequence[int]]] = {
    "all": lambda attributes: range(1, attributes + 1),
    "geometric": _geometric,
    "sqrt": lambda attributes: [isqrt(attributes)],
    "third": lambda attributes: [max(attributes // 3, 1)],
}


def adapt_forest(model: Any, training: Training, engine: str) -> Any:
    """Tell our forest its categorical columns, or under the engine `sklearn` swap in that one's."""
    if engine == "fast":
        return model.set_params(categorical=np.flatnonzero(training.categorical).tolist())
    if isinstance(model, ForestClassifier):
        return VoteForest(model.ntree, model.mtry, model.nodesize or 1, model.random_state)
    return RandomForestRegressor(
        model.ntree,
        max_features=model.mtry,
        min_samples_split=model.nodesize + 1,
        random_state=model.random_state,
    )


def forest_axes(space: Space, attributes: int) -> dict[str, list[int]]:
    """Give the grid as rising whole numbers, with a rule for mtry turned into its values."""
    mtries = space.grid["mtry"]
    if mtries[0] in MTRY_RULES:
        mtries = MTRY_RULES[mtries[0]](attributes)
    return {
        "ntree": sorted(set(space.grid["ntree"])),
        "mtry": sorted({min(mtry, attributes) for mtry in mtries}),
        "nodesize": sorted(set(space.grid["nodesize"])),
    }


def search_forest(space: Space, problem: Problem) -> Tuned:
    """Tune the forest by cross-validation.

    Under the paper's protocol, out-of-bag curves first settle ntree and nodesize, where they are
    valid.
    """
    axes, details = forest_axes(space, problem.attributes), {}
    if space.params["tuning"] == "paper" and problem.out_of_bag_is_valid:
        ntree, nodesize, curves = _choose_by_out_of_bag(space, problem, axes)
        axes |= {"ntree": [ntree], "nodesize": [nodesize]}
        details = {"out_of_bag": curves}
    responses = [
        np.array(
            [
                responses_of_votes(problem, v, seed)
                for v in _votes(problem, training, scored, seed, axes)
            ]
        )
        for training, scored, seed in problem.each_fold()
    ]
    responses = [part.swapaxes(1, 2) for part in responses]  # mtry comes before nodesize
    return choose_winner(problem, axes, responses, engine=problem.engine, details=details)


def _choose_by_out_of_bag(
    space: Space, problem: Problem, axes: dict[str, list[int]]
) -> tuple[int, int, dict[str, Any]]:
    """The paper's first step: nodesize and ntree from the out-of-bag curves."""
    step, most = space.params["oob_step"], axes["ntree"][-1]
    counts = [*range(step, most, step), most]
    training = problem.training()
    if problem.risks:  # the votes as they are show well enough where the curves settle
        problem = replace(problem, risks=replace(problem.risks, source="own"))
    default_mtry = MTRY_RULES["sqrt" if problem.classes else "third"](training.X.shape[1])
    read_at = axes | {"ntree": counts, "mtry": list(default_mtry)}
    curves = np.transpose(
        [
            [_out_of_bag_score(problem, training, votes) for votes in stage[:, 0]]
            for stage in _votes(problem, training, None, problem.seed, read_at)
        ]
    )
    tolerance = space.params["oob_tolerance"]
    losses = problem.metric.loss(curves)
    if problem.metric.name == "error":
        losses = np.round(losses * len(training.y))
        tolerance = max(int(round(tolerance * len(training.y), 9)), 1)
    elif problem.classes == 0:
        losses = losses / (losses[:, -1].min() or 1)  # the target's unit has no natural scale
    start = min(space.params["oob_from"], most)
    best, ntree = settled(losses, counts, start, axes["ntree"][0], tolerance)
    drawn = {"ntree": counts, "nodesize": axes["nodesize"], "scores": rounded(curves)}
    return ntree, axes["nodesize"][best], drawn


def settled(
    losses: Array, counts: Sequence[int], start: int, fewest: int, tolerance: float
) -> tuple[int, int]:
    """Give the curve that is lowest from `start` trees on, and the count where it levels off."""
    best = int(np.argmin(losses[:, np.array(counts) >= start].mean(axis=1).round(12)))
    steady = np.abs(losses[best] - losses[best, -1]).round(12) <= tolerance
    return best, next(n for i, n in enumerate(counts) if n >= fewest and steady[i:].all())


def _out_of_bag_score(problem: Problem, training: Training, votes: Array) -> float:
    voted = votes.any(axis=-1) if problem.classes else votes[:, 1] > 0
    response = responses_of_votes(problem, votes[voted], problem.seed)
    truth = training.y[voted] if problem.classes else problem.target_scale * training.y[voted]
    weights = None if training.weights is None else [training.weights[voted]]
    return float(problem.score([truth], [response], weights))


def responses_of_votes(problem: Problem, votes: Array, seed: int) -> Array:
    """Give the responses that follow from the trees' votes, which are [..., row, class]."""
    if problem.response == "logits":
        shares = votes / votes.sum(axis=-1, keepdims=True)
        return logits_of_shares(shares).swapaxes(-1, -2).astype(np.float32)
    if problem.metric.response == "label":
        return most_voted(votes, seed).astype(np.int16)
    if problem.metric.response == "score":
        return votes[..., problem.positive] / votes.sum(axis=-1)
    return votes[..., 0] / votes[..., 1]


def _votes(
    problem: Problem, training: Training, scored: Array | None, seed: int, axes: dict[str, Any]
) -> Iterator[Array]:
    grid = axes["ntree"], axes["nodesize"], axes["mtry"]
    X, y, weights = training.X, training.y, training.row_weights
    if problem.engine == "sklearn":
        return iter(plain_votes(X, y, scored, problem.classes, *grid, seed, weights))
    from study.learners.forest.sweep import ForestGrower

    grower = ForestGrower(X, y, problem.classes, training.categorical, weights)
    return grower.sweep(scored, *grid, seed)
