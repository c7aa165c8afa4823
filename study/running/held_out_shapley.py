"""The Shapley values and partial dependence that a trial records for the report.

The best learner is not known until all trials are done, so each learner records some. To keep that
a small part of a run, only the first splits do, on a bounded number of rows. The bounds follow from
the table's shape and never from the clock, so a run gives the same records on any machine.
"""

import warnings
from math import ceil
from typing import Any

import numpy as np

from study.core.dataset import Array, Dataset
from study.core.trial import Trial
from study.evaluation.treatments import Split
from study.running.fitting import Fitted
from study.shapley.values import Explainer, Predictor

ROWS, FEWEST_ROWS = 150, 30  # that are explained: at most in one split, and roughly in all
MOST_CELLS = 6_000  # of those rows, unless they would be too few
MOST_SPLITS = 5
BACKGROUND_ROWS = 50
MOST_COLUMNS = 60  # that are recorded. A wider table uses one split, and keeps its largest columns.
SAMPLED_ROWS, MOST_SAMPLED_COLUMNS = 30, 30
SAMPLING_EFFORT = 1.5  # shared among the columns, since each takes predictions of its own
DEPENDENCE_COLUMNS, GRID_POINTS = 6, 10


def held_out_shapley(
    trial: Trial, dataset: Dataset, split: Split, fitted: Fitted
) -> dict[str, Any]:
    """The entry for the record's details, if this trial is one that explains. It never fails."""
    width = len(dataset.columns)
    rows = int(np.clip(MOST_CELLS // width, FEWEST_ROWS, ROWS))
    splits = (
        1 if width > MOST_COLUMNS else int(np.clip(round(rows / len(split.test)), 1, MOST_SPLITS))
    )
    is_plain = trial.treatment == "none" and not trial.withheld
    if not (trial.protocol.explain and is_plain and trial.repeat == 0 and trial.fold < splits):
        return {}
    try:
        with warnings.catch_warnings(action="ignore"):  # they would be taken for the learner's
            found = _explain(trial, dataset, split, fitted, rows)
    except (Exception, SystemExit) as error:  # a user's estimator can raise anything
        found = {"why_not": f"the attempt ended in a {type(error).__name__}"}
    return {"shapley": found} if found else {}


def _explain(
    trial: Trial, dataset: Dataset, split: Split, fitted: Fitted, count: int
) -> dict[str, Any]:
    seed, problem = trial.seed_for("shapley"), fitted.problem
    rng = np.random.default_rng(seed)
    predictor = Predictor(
        fitted.training.preprocessor,
        fitted.model,
        problem.classes,
        problem.positive,
        fitted.risks,
        fitted.calibrator,
        problem.target_scale,
    )
    background = dataset.X[_sample(dataset, split.train, BACKGROUND_ROWS, rng)]
    explainer = Explainer(predictor, background, seed, SAMPLING_EFFORT / len(dataset.columns))
    if not explainer.is_exact:
        if trial.fold:
            return {}
        if len(dataset.columns) > MOST_SAMPLED_COLUMNS:
            return {
                "why_not": "its values must be sampled, which takes too long on more than "
                f"{MOST_SAMPLED_COLUMNS} columns"
            }
        count = SAMPLED_ROWS
    rows = _sample(dataset, split.test, count, rng)
    found = explainer.explain(dataset.X[rows])
    if not np.isfinite(found.values).all():
        return {"why_not": "some of its outputs are not finite numbers"}
    order = np.argsort(-np.abs(found.values).sum(axis=(0, 2)), kind="stable")
    kept = np.sort(order[:MOST_COLUMNS])
    return {
        "scale": found.scale,
        "background_rows": len(background),
        "rows": rows.tolist(),
        "columns": kept.tolist(),
        "values": _rounded(found.values[:, kept]),
        **({} if found.errors is None else {"errors": _rounded(found.errors[:, kept])}),
        "dependence": _partial_dependence(
            explainer, background, dataset, order[:DEPENDENCE_COLUMNS].tolist()
        ),
    }


def _sample(dataset: Dataset, rows: Array, count: int, rng: np.random.Generator) -> Array:
    """At most `count` of the rows, spread evenly over their outcomes, so that few are typical.

    Under weights they stand for the population, and a heavy row can come more than once.
    """
    rows = rows[np.lexsort((rng.random(len(rows)), dataset.y[rows]))]
    ends = np.cumsum(np.ones(len(rows)) if dataset.weights is None else dataset.weights[rows])
    count = min(count, len(rows))
    return rows[np.searchsorted(ends, (np.arange(count) + 0.5) * ends[-1] / count)]


def _partial_dependence(
    explainer: Explainer, background: Array, dataset: Dataset, columns: list[int]
) -> list[list[Any]]:
    """For each column, some of its values, and the background's mean output at each of them."""
    curves = []
    for column in columns:
        grid = _grid(dataset.X[:, column], dataset.columns[column].levels is not None)
        if len(grid) > 1:
            rows = np.tile(background, (len(grid), 1))
            rows[:, column] = np.repeat(grid, len(background))
            outputs = explainer.outputs(rows).reshape(len(grid), len(background), -1)
            curves.append([column, grid.tolist(), _rounded(outputs.mean(axis=1))])
    return curves


def _grid(cells: Array, is_category: bool) -> Array:
    """A column's commonest levels, or values that it takes from its 5th to its 95th percentile."""
    cells = cells[~np.isnan(cells)]
    distinct, counts = np.unique(cells, return_counts=True)
    if is_category or len(distinct) <= GRID_POINTS:
        return np.sort(distinct[np.argsort(-counts, kind="stable")[:GRID_POINTS]])
    shares = np.linspace(0.05, 0.95, GRID_POINTS)
    grid = np.unique(np.quantile(cells, shares, method="nearest"))
    # A column that is nearly always zero is told by its other values.
    return grid if len(grid) > 1 else np.quantile(distinct, shares, method="nearest")


def _rounded(numbers: Array) -> list[Any]:
    """Round to about five digits of the largest number, which is ample for a figure."""
    largest = float(np.abs(numbers).max(initial=0)) or 1.0
    return numbers.astype(float).round(5 - ceil(np.log10(largest))).tolist()
