"""A column that says which metric each row holds. Different metrics are never pooled."""

from dataclasses import replace

import pandas as pd

from study.core.checks import Check
from study.core.errors import StudyError
from study.core.option_names import option
from study.core.wording import listing
from study.data.formats.cells import Cells
from study.data.scores.names import metrics_in, simple_name, words_of
from study.data.scores.score_cells import is_wordy

HEADINGS = {"metric", "metrics", "measure", "measures", "criterion", "scoring", "scorer"}


def of_one_metric(cells: Cells, unused: list[str], wanted: str | None) -> tuple[Cells, str]:
    """Keep the rows of the only metric or the wanted one, since metrics are never pooled.

    Its name is given too, if one of the `unused` columns holds it.
    """
    column = next((name for name in unused if _names_metrics(cells.frame[name])), None)
    if column is None:
        return cells, ""
    given = cells.frame[column]
    metrics = {simple_name(cell): cell for cell in given if simple_name(cell)}
    if len(metrics) < 2:
        return cells, next(iter(metrics.values()), "")
    if (key := simple_name(wanted or "")) not in metrics:
        found = list(metrics.values())
        raise StudyError(
            f"{cells.origin}: {column!r} shows that the scores are of different metrics, "
            f"{listing(found)}, which cannot be pooled. Choose one, as with "
            f"{option('metric', found[0])}, or pass {option('drop', column)} to pool them anyway."
        )
    checks = (*cells.checks, Check("one-metric", column=column, metric=metrics[key]))
    rows = cells.frame[given.map(simple_name) == key]
    return replace(cells, frame=rows, checks=checks), metrics[key]


def _names_metrics(column: pd.Series) -> bool:
    """Whether a column says which metric each row holds."""
    if column.dtype != object:
        return False
    values = set(column) - {""}
    if HEADINGS & set(words_of(str(column.name))):
        return any(map(is_wordy, values)) or any(map(metrics_in, values))
    return 2 * sum(bool(metrics_in(value)) for value in values) >= max(len(values), 1)
