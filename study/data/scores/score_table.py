"""Reads any table of scores, wide or long, into a row for each dataset, learner and split."""

from dataclasses import dataclass, replace
from functools import cached_property
from math import isfinite, nan

import pandas as pd

from study.core.checks import Check
from study.core.errors import StudyError
from study.core.option_names import option
from study.data.formats.cells import Cells, as_level, as_text
from study.data.formats.numbers import MISSING_WORDS, looks_numeric, parse_number, possible_decimals
from study.data.scores.layout import Layout, layout_of, of_one_metric
from study.data.scores.names import auxiliary_names, is_summary, without_average_word
from study.data.scores.score_cells import bare_score, has_no_number, is_spread_alone
from study.options.scores import AnalyseOptions

KEYS = ["dataset", "learner", "split"]


@dataclass(frozen=True)
class ScoreTable:
    """Imported scores in long form, with the checks on how they were read."""

    origin: str
    rows: pd.DataFrame  # KEYS, line and score, and n_train and n_test if the table has them
    metric: str  # as a column of metrics or the heading above a long table's scores has it
    checks: list[Check]  # how it was read
    is_of_a_run: bool = False

    @property
    def is_by_split(self) -> bool:
        """Whether a learner has several scores on a dataset, one for each split."""
        return bool(self.rows.duplicated(["dataset", "learner"]).any())

    @cached_property
    def grid(self) -> pd.DataFrame:
        """The mean scores as [dataset, learner], both in the table's order."""
        means = self.rows.groupby(["dataset", "learner"])["score"].mean().unstack()
        return means.loc[self.rows["dataset"].unique(), self.rows["learner"].unique()]


def numbers_in(cells: Cells, columns: list[str], decimal: str | None = None) -> pd.DataFrame:
    """These columns as floats, under one decimal mark. NaN stands for a cell with no digit."""
    written = [name for name in columns if cells.frame[name].dtype.kind != "f"]
    bare = {cell: bare_score(cell) for name in written for cell in set(cells.frame[name])}
    mark = decimal or _decimal_mark(cells, set(filter(looks_numeric, bare.values())))

    def number(cell: str | float, line: int, name: str) -> float:
        if has_no_number(cell) if isinstance(cell, str) else pd.isna(cell):
            return nan
        value = parse_number(bare[cell], mark) if isinstance(cell, str) else cell
        if value is None or not isfinite(value):
            raise StudyError(
                f"{cells.origin}, line {line}: {cell!r} under {name!r} is not a finite number. "
                f"Leave the cell empty if there is no score, or pass {option('drop', name)} if the "
                "column holds none."
            )
        return value

    numbers = {
        name: [number(cell, line, name) for line, cell in cells.frame[name].items()]
        for name in columns
    }
    return pd.DataFrame(numbers, index=cells.lines, dtype=float)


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


def read_scores(cells: Cells, options: AnalyseOptions, only_dataset: str) -> ScoreTable:
    """Read a wide or a long table of scores.

    `only_dataset` is the dataset's name in a table that names none.
    """
    hints = options.hints
    layout = layout_of(cells, hints)
    is_long = layout.learner is not None and not hints.learners_in_rows
    cells, metric = of_one_metric(cells, layout.unused, options.metric)
    cells = _without_missing(cells, layout.scores, options.missing)
    cells = _without_remarks(cells, layout, is_long)
    cells, summaries = (cells, []) if options.as_written else _without_summaries(cells, layout)
    numbers = numbers_in(cells, [*layout.scores, *layout.sizes.values()], options.file.decimal)
    shared = pd.DataFrame({"line": cells.lines}, index=cells.lines)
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
    rows = _in_one_case(_without_average_words(rows))
    checks = [*cells.checks, _layout_check(layout, is_long, headed)]
    if layout.unused:
        checks.append(Check("unused-columns", columns=layout.unused))
    if summaries:
        checks.append(Check("summary-rows", names=summaries))
    checks += _cell_checks(cells.frame[layout.scores])
    _refuse_duplicates(cells.origin, rows)
    require_two_learners(cells.origin, rows)
    return ScoreTable(cells.origin, rows, metric or (layout.scores[0] if is_long else ""), checks)


def _without_missing(cells: Cells, columns: list[str], words: tuple[str, ...]) -> Cells:
    """Blank the user's own words and codes for no score, however a number is written."""
    if not words:
        return cells

    def meaning(text: str) -> str | float:
        number = parse_number(bare_score(text), "," if "," in text else ".")
        return text if number is None else number

    codes, frame = set(map(meaning, words)), cells.frame.copy()
    for name in columns:
        is_code = frame[name].map(lambda cell: meaning(as_text(cell)) in codes)
        frame[name] = frame[name].mask(is_code, "" if frame[name].dtype == object else nan)
    return cells.with_frame(frame)


def _without_remarks(cells: Cells, layout: Layout, is_long: bool) -> Cells:
    """Drop the rows that hold no score, such as headings of sections and footnotes."""
    labels = [*layout.splits, *filter(None, [layout.dataset, layout.learner])]
    texts = cells.frame[[*labels, *layout.scores]].map(as_text)
    scores, lacks_label = texts[layout.scores], (texts[labels] == "").any(axis=1)
    has_none = scores.map(lambda cell: has_no_number(cell) or is_spread_alone(cell)).all(axis=1)
    # With all its labels and a word such as "failed", a row is a gap that the verdict should name.
    is_blank = scores.map(lambda cell: not cell.strip("-:=")).all(axis=1)
    is_remark = has_none & (lacks_label | (is_blank & (not is_long)))
    if not is_remark.any():
        return cells
    check = Check("rows-without-score", count=is_remark.sum(), line=is_remark.idxmax())
    return replace(cells.only(~is_remark.to_numpy()), checks=(*cells.checks, check))


def _without_summaries(cells: Cells, layout: Layout) -> tuple[Cells, list[str]]:
    """Drop rows such as "Mean rank", and give their names. A learner may be called "mean"."""
    labels = cells.frame[[*layout.splits, *filter(None, [layout.dataset])]].map(as_text)
    names = set(filter(is_summary, set(labels.to_numpy().ravel())))
    is_extra = labels.isin(names).any(axis=1)
    if layout.learner:
        learners = cells.frame[layout.learner].map(as_text)
        given = list(learners.unique())
        extras = {
            *auxiliary_names(given),
            *(n for n in given if is_summary(n) and "rank" in n.lower()),
        }
        names, is_extra = names | extras, is_extra | learners.isin(extras)
    return cells.only(~is_extra.to_numpy()), sorted(names)


def _without_average_words(rows: pd.DataFrame) -> pd.DataFrame:
    """Rename the learners knn_mean and svm_mean to knn and svm."""
    short = {name: without_average_word(name) for name in rows["learner"].unique()}
    are_all = all(name != stem for name, stem in short.items())
    if are_all and len(set(short.values())) == len(short):
        return rows.assign(learner=rows["learner"].map(short))
    return rows


def _in_one_case(rows: pd.DataFrame) -> pd.DataFrame:
    """Merge names such as SVM and svm, unless both have a score in one place."""
    for key in KEYS:
        names = rows[key].groupby(rows[key].str.casefold()).transform("first")
        if not (merged := rows.assign(**{key: names})).duplicated(KEYS).any():
            rows = merged
    return rows


def _cell_checks(scores: pd.DataFrame) -> list[Check]:
    cells, checks = sorted({c for c in scores.to_numpy().ravel() if isinstance(c, str)}), []
    if marked := next((cell for cell in cells if bare_score(cell) != cell), None):
        checks.append(Check("marked-scores", example=marked, score=bare_score(marked)))
    words = [c for c in cells if has_no_number(c) and c.lower() not in MISSING_WORDS]
    if words:
        checks.append(Check("words-as-no-score", words=words))
    return checks


def _layout_check(layout: Layout, is_long: bool, headed: str) -> Check:
    roles = {"dataset": layout.dataset, "learner": layout.learner}
    return Check(
        "score-layout",
        score_column=layout.scores[0] if is_long else None,
        heading=headed,
        columns_by_role={role: column for role, column in roles.items() if column},
        split_columns=layout.splits,
    )


def require_two_learners(origin: str, rows: pd.DataFrame) -> None:
    """Raise unless there are two or more learners, and a dataset on which all have a score."""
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
    """Raise if one dataset, learner and split has two scores.

    Averaging them would hide a split, a second metric or a pasting slip.
    """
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
