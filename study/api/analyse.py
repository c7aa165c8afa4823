"""Ranking and testing scores that were computed elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal

from study.analysis.imported_scores import ImportedScores
from study.api.analyse_result import Analysis
from study.api.session import listed
from study.core.caller import in_callers_terms, public
from study.core.console_text import printable
from study.core.errors import StudyError
from study.data.formats.cells import Cells, as_text, cells_from_frame
from study.data.formats.frames import as_frame
from study.data.formats.table_files import read_file
from study.data.scores import run_scores
from study.data.scores.layout import Hints
from study.data.scores.scales import has_common_unit, measure_of_table, size_ratios
from study.data.scores.score_table import ScoreTable, read_scores
from study.data.source import DataSource
from study.reporting.scores_report import ScoresReport
from study.reporting.text.notation import counted, listing
from study.running.run_names import checked_name


@public
def analyse(
    scores: Any,
    *,
    higher_is_better: bool | None = None,
    lower_is_better: bool | None = None,
    outer_folds: int | None = None,
    test_fraction: float | None = None,
    metric: str | None = None,
    common_unit: bool | None = None,
    dataset: str | None = None,
    learner: str | None = None,
    score: str | None = None,
    split: Sequence[str] | None = None,
    drop: Sequence[str] | None = None,
    learners_in_rows: bool = False,
    experiment: str | None = None,
    decimal: Literal[".", ","] | None = None,
    encoding: str = "utf-8",
    sheet: str | None = None,
    skip_rows: int = 0,
    name: str | None = None,
    out: str | Path = ".",
    report: bool = False,
    verbose: bool = True,
) -> Analysis:
    """Rank and test learners from their scores, wherever those were computed.

    Parameters
    ----------
    scores
        A file's path or a DataFrame: wide, with a column for each learner, or long, with a row for
        each score. It has one score a dataset and learner, or one a split.
        A run's own scores.csv works too.
    higher_is_better, lower_is_better
        Which way is better. One of them must be given.
    outer_folds, test_fraction
        For scores by split: the folds of the cross-validation, or else the share of the rows that
        each split tested on. Not needed if the table has the columns n_train and n_test.
    metric
        What the report calls the score, such as "AUC".
    common_unit
        Whether all datasets' scores are on one scale, as accuracies are and RMSEs are not.
        By default that is judged from the metric's name and the scores' size.
    dataset, learner, score, split
        The columns that hold these, if their names do not show it. `split` can list several.
    drop
        Columns to leave out.
    learners_in_rows
        The table has a row for each learner and a column for each dataset.
    experiment
        Of a run's scores.csv, the experiment to take. By default the first.
    decimal, encoding, sheet, skip_rows
        How to read the file, as in `compare`.
    name, out, report
        With `report`, write the page to `out`/reports/`name`. By default the name is the file's,
        followed by "-analysis".
    verbose
        Print how the table was read.

    Examples
    --------
    >>> analysis = study.analyse("auc.csv", higher_is_better=True, metric="AUC")
    >>> analysis.tables["scores-ranks"]
    >>> analysis.figures["scores-ranks"]
    """
    is_lower = _is_lower_better(higher_is_better, lower_is_better)
    cells = _cells(scores, encoding, sheet, skip_rows)
    stem = Path(cells.origin).stem
    splits, dropped = (tuple(map(as_text, listed(names) or ())) for names in (split, drop))
    hints = Hints(dataset, learner, score, splits, dropped, learners_in_rows)
    if run_scores.is_of_a_run(cells):
        if replace(hints, score=None) != Hints():
            raise StudyError(
                "This file is a run's scores.csv, whose layout is known. Only --score and "
                "--experiment apply to it."
            )
        table = run_scores.read_run_scores(cells, experiment, score)
        stem = Path(scores).resolve().parent.name if isinstance(scores, str | Path) else stem
    elif experiment is not None:
        raise StudyError(f"--experiment is for a run's scores.csv, which {cells.origin} is not.")
    else:
        table = read_scores(cells, hints, decimal, only_dataset=stem)

    measure = measure_of_table(table, metric, is_lower)
    is_one_unit = has_common_unit(table, measure) if common_unit is None else common_unit
    given = ImportedScores(
        table.rows, measure, size_ratios(table, outer_folds, test_fraction), is_one_unit
    )
    reading = [in_callers_terms(note) for note in _what_was_read(table, given)]
    if verbose:
        print(printable("\n".join(reading)))
    name = checked_name(f"{stem[:70]}-analysis" if name is None else name)
    analysis = Analysis(ScoresReport(given, cells.origin, reading), name)
    if report:
        if verbose:  # first, since drawing takes a while
            print("\n".join(["", *analysis.findings]))
        analysis.report(out)
    return analysis


def _is_lower_better(higher: bool | None, lower: bool | None) -> bool:
    said = {bool(lower)} if lower is not None else set()
    said |= {not higher} if higher is not None else set()
    if len(said) != 1:
        raise StudyError(
            "Say which way is better: either --higher-is-better, as for accuracy or AUC, "
            "or --lower-is-better, as for an error."
        )
    return said.pop()


def _cells(scores: Any, encoding: str, sheet: str | None, skip_rows: int) -> Cells:
    if isinstance(scores, str | Path):
        source = DataSource(
            data=str(scores), header=True, encoding=encoding, sheet=sheet, skip_rows=skip_rows
        )
        return read_file(Path(scores).expanduser(), source)
    frame = as_frame(scores)
    if frame.index.names == [None] and frame.index.inferred_type == "string":
        frame = frame.rename_axis("index")  # row names, which only a named index would keep
    return cells_from_frame("scores", frame)


def _what_was_read(table: ScoreTable, given: ImportedScores) -> list[str]:
    count = counted(int(table.rows["score"].count()), "score")
    notes = [
        f"{table.origin}: {count} on {counted(len(given.datasets), 'dataset')}, "
        f"for {listing(given.learners)}.",
        *table.notes,
    ]
    if len(given.datasets) > 1 and given.has_common_unit:
        notes.append(
            "The scores of all datasets are taken to be on one scale. If they are not, pass "
            "--no-common-unit."
        )
    elif len(given.datasets) > 1:
        notes.append(
            "Each dataset's scores are taken to have a unit of their own, so only relative "
            "differences count. If they are on one scale, pass --common-unit."
        )
    return notes
