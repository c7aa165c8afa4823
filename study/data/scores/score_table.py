"""Anyone's table of scores, wide or long, as one row a dataset, learner and split."""

from dataclasses import dataclass, replace
from math import isfinite, nan

import pandas as pd

from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cells import Cells, as_level, as_text
from study.data.formats.numbers import MISSING_WORDS, looks_numeric, parse_number, possible_decimals
from study.data.scores.layout import Layout, is_summary, layout_of, without_spread
from study.options.scores import ColumnHints

KEYS = ["dataset", "learner", "split"]
NO_SCORE = MISSING_WORDS | {"–", "—", "--"}


@dataclass(frozen=True)
class ScoreTable:
    origin: str
    rows: pd.DataFrame  # KEYS and score, and n_train and n_test if the table has them
    metric: str  # the heading above a long table's scores, else empty
    notes: list[str]  # how it was read
    is_of_a_run: bool = False

    @property
    def is_by_split(self) -> bool:
        return bool(self.rows.duplicated(["dataset", "learner"]).any())


def numbers_in(cells: Cells, columns: list[str], decimal: str | None = None) -> pd.DataFrame:
    """These columns as floats, under one decimal mark. NaN stands for an empty cell."""
    written = [name for name in columns if cells.frame[name].dtype.kind != "f"]
    texts = {without_spread(cell) for name in written for cell in cells.frame[name]}
    mark = decimal or _decimal_mark(cells, {text for text in texts if looks_numeric(text)})

    def number(cell: str | float, line: int, name: str) -> float:
        if cell.lower() in NO_SCORE if isinstance(cell, str) else pd.isna(cell):
            return nan
        value = parse_number(without_spread(cell), mark) if isinstance(cell, str) else cell
        if value is None or not isfinite(value):
            raise StudyError(
                f"{cells.origin}, line {line}: {cell!r} under {name!r} is not a finite number. "
                "Leave the cell empty if there is no score."
            )
        return value

    numbers = {
        name: [number(cell, line, name) for line, cell in cells.frame[name].items()]
        for name in columns
    }
    return pd.DataFrame(numbers, index=cells.frame.index, dtype=float)


def _decimal_mark(cells: Cells, texts: set[str]) -> str:
    marks = possible_decimals(texts, are_plain=False)
    with_comma = [text for text in texts if "," in text]
    if len(marks) == 2 and with_comma:
        raise StudyError(
            f"{cells.origin}: the comma in {min(with_comma)} could mark decimals or thousands. "
            f"Pass {option('decimal')}."
        )
    return "," if marks == {","} else "."


def _names_in(cells: Cells, column: str) -> pd.Series:
    names = cells.frame[column].map(lambda cell: as_level(" ".join(as_text(cell).split())))
    if (names == "").any():
        raise StudyError(f"{cells.origin}, line {(names == '').idxmax()}: {column!r} is empty.")
    return names


def read_scores(
    cells: Cells, hints: ColumnHints, decimal: str | None, only_dataset: str
) -> ScoreTable:
    """`only_dataset` is the dataset's name in a table that names none."""
    layout = layout_of(cells, hints)
    cells, summaries = _without_summaries(cells, layout)
    is_long = layout.learner is not None and not hints.learners_in_rows
    numbers = numbers_in(cells, [*layout.scores, *layout.sizes.values()], decimal)
    shared = pd.DataFrame({"line": cells.frame.index}, index=cells.frame.index)
    shared["dataset"] = _names_in(cells, layout.dataset) if layout.dataset else only_dataset
    if layout.learner:
        shared["learner"] = _names_in(cells, layout.learner)
    parts = [_names_in(cells, column) for column in layout.splits]
    shared["split"] = [", ".join(split) for split in zip(*parts, strict=True)] if parts else ""
    for size, column in layout.sizes.items():
        shared[size] = numbers[column]

    headed = "dataset" if hints.learners_in_rows else "learner"
    rows = pd.concat(
        [
            shared.assign(score=numbers[column], **({} if is_long else {headed: column}))
            for column in layout.scores
        ],
        ignore_index=True,
    )
    notes = [*cells.notes, _layout_note(layout, is_long, headed)]
    if layout.unused:
        notes.append(f"Columns not used: {', '.join(layout.unused)}.")
    if summaries:
        notes.append(f"Rows left out as summaries: {', '.join(summaries)}.")
    written = map(str, cells.frame[layout.scores].to_numpy().ravel())
    if any(without_spread(cell) != cell for cell in written):
        notes.append("Of each mean ± spread, only the mean is used.")
    _refuse_duplicates(cells.origin, rows)
    _require_rivals(cells.origin, rows)
    return ScoreTable(cells.origin, rows, layout.scores[0] if is_long else "", notes)


def _without_summaries(cells: Cells, layout: Layout) -> tuple[Cells, list[str]]:
    """Without rows such as "Mean rank", and their names. A learner may well be called "mean"."""
    labels = cells.frame[[*layout.splits, *filter(None, [layout.dataset])]].map(as_text)
    names = sorted({name for name in labels.to_numpy().ravel() if is_summary(name)})
    return replace(cells, frame=cells.frame[~labels.isin(names).any(axis=1)]), names


def _layout_note(layout: Layout, is_long: bool, headed: str) -> str:
    parts = [f"the scores are in {layout.scores[0]!r}" if is_long else f"each {headed} is a column"]
    roles = {"dataset": layout.dataset, "learner": layout.learner}
    parts += [f"{column!r} names the {role}" for role, column in roles.items() if column]
    if layout.splits:
        parts.append(f"the split is given by {' and '.join(map(repr, layout.splits))}")
    return f"Read as a {'long' if is_long else 'wide'} table: {'; '.join(parts)}."


def _require_rivals(origin: str, rows: pd.DataFrame) -> None:
    scored, learners = rows.dropna(subset="score"), list(dict.fromkeys(rows["learner"]))
    if len(learners) < 2:
        raise StudyError(f"{origin} needs two or more learners, and has {learners}.")
    if not (scored.groupby("dataset")["learner"].nunique() == len(learners)).any():
        counts = scored.groupby("learner")["dataset"].nunique().reindex(learners, fill_value=0)
        raise StudyError(
            f"{origin}: no dataset has a score for every learner. {counts.idxmin()!r} has the "
            f"fewest, on {counts.min()}. Check the spelling of the names, or leave it out."
        )


def _refuse_duplicates(origin: str, rows: pd.DataFrame) -> None:
    """Averaging them would hide a split, a second metric or a pasting slip."""
    repeated = rows[rows.duplicated(KEYS, keep=False)]
    if repeated.empty:
        return
    (dataset, learner, split), same = next(iter(repeated.groupby(KEYS, sort=False)))
    where = f"{learner} on {dataset}" + (f", split {split}" if split else "")
    raise StudyError(
        f"{origin}, lines {same['line'].iloc[0]} and {same['line'].iloc[1]}: two scores for "
        f"{where}. If they come from different splits, number them in a column named fold, or "
        f"name their columns with {option('split')}. Otherwise keep only one."
    )
