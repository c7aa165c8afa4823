"""Works out what the tests need to know of imported scores: measure, unit and split sizes."""

import re

import numpy as np

from study.core.errors import StudyError
from study.core.option_names import option
from study.data.scores.score_table import ScoreTable
from study.metrics.metric import Measure
from study.metrics.registry import MEASURES

# Words in a score's name which show that each dataset has a unit of its own.
IN_OWN_UNITS = {"mse", "time", "seconds", "runtime"} | {
    name for name, measure in MEASURES.items() if not measure.has_common_unit
}
MOST_DECIMALS = 4


def measure_of_table(table: ScoreTable, label: str | None, lower_is_better: bool) -> Measure:
    """The `Measure` that the scores are in: a run's own, or one made from the table."""
    if table.is_of_a_run and (known := MEASURES.get(table.metric)):
        if known.lower_is_better != lower_is_better:
            way = "lower" if known.lower_is_better else "higher"
            raise StudyError(
                f"{table.origin} holds {known.label}, which needs "
                f"{option(f'{way}_is_better', True)}."
            )
        return known
    # Reports put "test" before the label themselves.
    label = label or re.sub(r"(?i)^test[ _-]|^values?$", "", table.metric) or "score"
    return Measure(label, label, lower_is_better=lower_is_better, decimals=_decimals(table))


def _decimals(table: ScoreTable) -> int | None:
    """How many decimals to print, as the table has them. None where sizes differ too much."""
    sizes = table.rows["score"].dropna().abs().to_numpy()
    for decimals in range(1, MOST_DECIMALS + 1):
        if (np.round(sizes, decimals) == sizes).all():
            return decimals + table.is_by_split  # a mean has one more
    if np.median(sizes) < 0.01 or sizes.max() > 100:
        return None
    return MOST_DECIMALS if sizes.min() < 1 else 2


def has_common_unit(table: ScoreTable, measure: Measure) -> bool:
    """Whether all datasets share a unit, as shares and percentages do. Above 100 is neither."""
    return not names_own_units(measure.name) and bool(table.rows["score"].abs().max() <= 100)


def names_own_units(metric: str) -> bool:
    """Whether the metric's name shows that each dataset has its own unit, as RMSE does."""
    return not IN_OWN_UNITS.isdisjoint(re.findall(r"[a-z]+", metric.lower()))


def size_ratios(table: ScoreTable, folds: int | None, fraction: float | None) -> dict[str, float]:
    """Test rows over training rows on each dataset, which the corrected t-test needs."""
    if folds is not None and fraction is not None:
        raise StudyError(f"Give only one of {option('outer_folds')} and {option('test_fraction')}.")
    share = 1 / folds if folds else fraction
    if not table.is_by_split:
        if share:
            raise StudyError(
                f"{option('outer_folds')} and {option('test_fraction')} are for files with a "
                f"score for each split, but {table.origin} was read as having one score for each "
                "dataset and learner. If its rows are splits, name their column with "
                f"{option('split')}."
            )
        return {}
    rows = table.rows.dropna(subset="score")
    if share:
        return dict.fromkeys(rows["dataset"], share / (1 - share))
    sizes = rows.reindex(columns=["n_train", "n_test"])
    if not (sizes > 0).all(axis=None):
        raise StudyError(
            f"{table.origin} has scores by split. Splits share training rows, so the test needs "
            f"their sizes: pass {option('outer_folds', 10)} for 10-fold cross-validation, "
            f"repeated or not, or {option('test_fraction', 0.25)} for a hold-out of a quarter, or "
            "fill the columns n_train and n_test in every row."
        )
    sums = sizes.groupby(rows["dataset"], sort=False).sum()
    return (sums["n_test"] / sums["n_train"]).to_dict()
