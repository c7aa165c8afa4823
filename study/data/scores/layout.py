"""Which column of a table of scores says what: the dataset, the learner, the split, the score."""

import re
from dataclasses import dataclass

import pandas as pd

from study.core.errors import StudyError, unknown
from study.core.option_names import option
from study.data.formats.cells import Cells
from study.data.formats.numbers import MISSING_WORDS, looks_numeric
from study.options.scores import ColumnHints

# Column names, as `simple_name` gives them.
DATASET_NAMES = ("dataset", "datasets", "datasetname", "datasetid", "data", "task", "problem")
LEARNER_WORDS = ("learner", "classifier", "algorithm", "model", "method", "estimator")
LEARNER_NAMES = tuple(word + end for word in LEARNER_WORDS for end in ("", "s", "name", "id"))
SPLIT_WORDS = ("split", "fold", "repeat", "repetition", "rep", "run", "seed", "iteration", "iter")
SPLIT_NAMES = tuple(word + end for word in (*SPLIT_WORDS, "resample") for end in ("", "id", "no"))
SIZE_NAMES = {"ntrain": "n_train", "trainsize": "n_train", "ntest": "n_test", "testsize": "n_test"}
SUMMARY = re.compile(r"(mean|average|avg|median)(ranks?)?|ranks?|sd|std|total|wins")


@dataclass(frozen=True)
class Layout:
    """Without `learner`, or with `learners_in_rows`, the scores' headings name the other side."""

    dataset: str | None
    learner: str | None
    splits: list[str]
    scores: list[str]
    sizes: dict[str, str]  # the columns that hold n_train and n_test
    unused: list[str]


def simple_name(name: str) -> str:
    return re.sub(r"[\W_]+", "", name.lower())


def is_summary(name: str) -> bool:
    """A row or column such as "Mean rank", which is neither a dataset nor a learner."""
    return bool(SUMMARY.fullmatch(simple_name(name)))


def without_spread(cell: str) -> str:
    """0.85 from "0.85 ± 0.02"."""
    return re.split(r"±|\+/-", cell)[0].strip()


def _holds_scores(column: pd.Series) -> bool:
    """Mostly numbers is enough, so that a typing slip is reported and does not hide a learner."""
    if column.dtype.kind == "f":
        return True
    filled = [cell for cell in column if cell.lower() not in MISSING_WORDS]
    return 2 * sum(looks_numeric(without_spread(cell)) for cell in filled) >= len(filled)


def _names_splits(column: pd.Series) -> bool:
    """As "Fold 1" does. Splits taken for datasets would give p-values that are too small."""
    names = [simple_name(cell) for cell in column if not is_summary(cell)]
    return all(re.match(rf"({'|'.join(SPLIT_WORDS)}|resample)\d", name) for name in names)


def layout_of(cells: Cells, hints: ColumnHints) -> Layout:
    columns, origin = list(cells.frame.columns), cells.origin
    named = [hints.dataset, hints.learner, hints.score, *hints.split, *hints.drop]
    for name in filter(None, named):
        if name not in columns:
            raise unknown("column", name, columns)
    free = [name for name in columns if name not in named]

    def take(known: tuple[str, ...]) -> list[str]:
        found = [name for name in free if simple_name(name) in known]
        free[:] = [name for name in free if name not in found]
        return found

    def take_one(known: tuple[str, ...], option: str) -> str | None:
        found = take(known)
        if len(found) > 1:
            raise StudyError(f"{origin}: any of {found} could name the {option}. Pass --{option}.")
        return found[0] if found else None

    dataset = hints.dataset or take_one(DATASET_NAMES, "dataset")
    learner = hints.learner or take_one(LEARNER_NAMES, "learner")
    splits = list(hints.split) or take(SPLIT_NAMES)
    sizes = {SIZE_NAMES[simple_name(name)]: name for name in take(tuple(SIZE_NAMES))}
    texts = [name for name in free if not _holds_scores(cells.frame[name])]
    if not splits:
        splits = [name for name in texts if _names_splits(cells.frame[name])]
        free[:], texts = ([n for n in names if n not in splits] for names in (free, texts))
    # A first column of numbers with no heading is a saved row index.
    numeric = [n for n in free if n not in texts and n not in cells.unnamed | cells.index]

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
    else:
        scores = numeric if is_long else [name for name in numeric if not is_summary(name)]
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
