"""Finds which columns of a table of scores hold the dataset, learner, split, metric and score."""

import re
from dataclasses import dataclass, replace

import pandas as pd

from study.core.checks import Check
from study.core.errors import StudyError, unknown
from study.core.option_names import option
from study.core.wording import listing
from study.data.formats.cells import Cells
from study.data.formats.numbers import MISSING_WORDS, looks_numeric
from study.data.scores.names import (
    SPREAD,
    auxiliary_names,
    is_summary,
    metrics_in,
    names_a_size,
    simple_name,
    words_of,
)
from study.data.scores.score_cells import bare_score, has_no_number
from study.options.scores import ColumnHints

# Column names, as `simple_name` gives them.
DATASET_NAMES = ("dataset", "datasets", "datasetname", "datasetid", "data", "task", "problem")
LEARNER_WORDS = ("learner", "classifier", "algorithm", "model", "method", "estimator")
LEARNER_NAMES = tuple(word + end for word in LEARNER_WORDS for end in ("", "s", "name", "id"))
SPLIT_WORDS = ("split", "fold", "repeat", "repetition", "rep", "run", "seed", "iteration", "iter")
SPLIT_NAMES = tuple(word + end for word in (*SPLIT_WORDS, "resample") for end in ("", "id", "no"))
SIZE_NAMES = {"ntrain": "n_train", "trainsize": "n_train", "ntest": "n_test", "testsize": "n_test"}
_DECIMAL = re.compile(r"\W*\d*[.,]\d")

HEADINGS = {"metric", "metrics", "measure", "measures", "criterion", "scoring", "scorer"}


@dataclass(frozen=True)
class Layout:
    """The role of each column in a table of scores.

    Without `learner`, or with `learners_in_rows`, the scores' headings name the other side.
    """

    dataset: str | None
    learner: str | None
    splits: list[str]
    scores: list[str]
    sizes: dict[str, str]  # the columns that hold n_train and n_test
    unused: list[str]


def _holds_scores(column: pd.Series) -> bool:
    """Whether a column mostly holds scores.

    Lenient, so that a typing slip is reported and failed runs do not hide a learner.
    """
    if column.dtype.kind == "f":
        return True
    filled = [cell for cell in column if cell.lower() not in MISSING_WORDS]
    decimals = [cell for cell in filled if _DECIMAL.match(cell)]
    if decimals and all(has_no_number(cell) or _DECIMAL.match(cell) for cell in filled):
        return len(set(filled)) < len(filled) or 2 * len(decimals) >= len(filled)
    scores = sum(bool(_DECIMAL.match(cell)) or looks_numeric(bare_score(cell)) for cell in filled)
    return 2 * scores >= len(filled)


def _likely_scores(frame: pd.DataFrame, numeric: list[str], dataset: str | None) -> list[str]:
    """Of a long table's columns of numbers, those that are no spread, rank or size."""

    def is_extra(name: str) -> bool:
        if dataset and names_a_size(name):
            return bool((frame.groupby(dataset)[name].nunique() <= 1).all())
        return bool((SPREAD | {"se", "sem", "rank"}) & set(words_of(name)))

    return [name for name in numeric if not is_extra(name)] or numeric


def _with_real_names(hints: ColumnHints, columns: list[str]) -> ColumnHints:
    """The hints with exact column names. Case does not matter where only one column matches."""

    def real(given: str) -> str:
        alike = [name for name in columns if name.casefold() == given.casefold()]
        if given not in columns and len(alike) != 1:
            raise unknown("column", given, columns)
        return given if given in columns else alike[0]

    single = {k: real(n) for k in ("dataset", "learner", "score") if (n := getattr(hints, k))}
    lists = {key: tuple(map(real, getattr(hints, key))) for key in ("split", "drop")}
    return hints.model_copy(update=single | lists)


def _names_splits(column: pd.Series) -> bool:
    """Whether the cells name splits, as "Fold 1" does.

    Splits taken for datasets would give p-values that are too small.
    """
    names = [simple_name(cell) for cell in column if not is_summary(cell)]
    return all(re.match(rf"({'|'.join(SPLIT_WORDS)}|resample)\d", name) for name in names)


def layout_of(cells: Cells, hints: ColumnHints) -> Layout:
    """Give the columns their roles, from the user's hints and the headings. Raises if in doubt."""
    columns, origin = list(cells.names), cells.origin
    hints = _with_real_names(hints, columns)
    named = [hints.dataset, hints.learner, hints.score, *hints.split, *hints.drop]
    free = [name for name in columns if name not in named]

    def take(known: tuple[str, ...]) -> list[str]:
        found = [name for name in free if simple_name(name) in known]
        free[:] = [name for name in free if name not in found]
        return found

    def take_one(known: tuple[str, ...], role: str) -> str | None:
        found = take(known)
        if len(found) > 1:
            raise StudyError(
                f"{origin}: any of {found} could name the {role}. Pass {option(role)}."
            )
        return found[0] if found else None

    dataset = hints.dataset or take_one(DATASET_NAMES, "dataset")
    learner = hints.learner or take_one(LEARNER_NAMES, "learner")
    splits = list(hints.split) or take(SPLIT_NAMES)
    sizes = {SIZE_NAMES[simple_name(name)]: name for name in take(tuple(SIZE_NAMES))}
    wordy = [name for name in free if not _holds_scores(cells.frame[name])]
    texts = [name for name in wordy if not is_summary(name)]
    if not splits:
        splits = [name for name in texts if _names_splits(cells.frame[name])]
        free[:], texts = ([n for n in names if n not in splits] for names in (free, texts))
    # A first column of numbers with no heading is a saved row index.
    numeric = [n for n in free if n not in wordy and n not in cells.unnamed | cells.index]

    if hints.learners_in_rows:
        learner = learner or (texts.pop(0) if texts else None)
        if learner is None or dataset:
            raise StudyError(
                f"{option('learners_in_rows', True)} needs a column of learners, and none of "
                "datasets."
            )
    elif dataset is None and len(texts) == 1:
        dataset = texts.pop()
    is_long = learner is not None and not hints.learners_in_rows
    if (dataset is None and texts) or (learner is None and (hints.score or len(numeric) == 1)):
        raise StudyError(
            f"{origin}: cannot tell which columns name the datasets and the learners among "
            f"{columns}. Pass {option('dataset')} and {option('learner')}, and leave out any "
            f"others with {option('drop')}."
        )
    if hints.score:
        scores = [hints.score]
    elif is_long:
        scores = _likely_scores(cells.frame, numeric, dataset)
    else:
        extras = auxiliary_names(numeric)
        scores = [name for name in numeric if not is_summary(name) and name not in extras]
    if not scores:
        raise StudyError(f"{origin} has no column of scores: none of {columns} holds numbers.")
    if is_long and len(scores) > 1:
        other = (
            ""
            if dataset
            else f" If each of them is a dataset, pass {option('learners_in_rows', True)}."
        )
        raise StudyError(
            f"{origin}: any of {scores} could be the score. Pass {option('score')}.{other}"
        )
    if not (dataset or learner or splits):
        raise StudyError(
            f"{origin} does not say whether its rows are datasets or splits of one dataset, which "
            "need different tests. Add a column named dataset or fold, or name the one that "
            f"it has with {option('dataset')} or {option('split')}."
        )
    unused = [name for name in free if name not in (dataset, learner, *scores)]
    return Layout(dataset, learner, splits, scores, sizes, unused)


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
    return replace(cells.with_frame(rows), checks=checks), metrics[key]


def _names_metrics(column: pd.Series) -> bool:
    """Whether a column says which metric each row holds."""
    if column.dtype != object:
        return False
    values = set(column) - {""}
    if HEADINGS & set(words_of(str(column.name))):
        return any(map(has_no_number, values)) or any(map(metrics_in, values))
    return 2 * sum(bool(metrics_in(value)) for value in values) >= max(len(values), 1)
