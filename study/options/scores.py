"""The options for analysing scores that were computed elsewhere."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from study.core.settings import Option, Settings
from study.options.reading import CellValues, ColumnName, ColumnNames, FileOptions
from study.options.runs import OUT, Focus, Report, Verbose


class ColumnHints(Settings):
    """The options that name the columns of a table of scores, if they are not recognised."""

    heading = "Layout of the table"

    dataset: Annotated[ColumnName, Option("The column that names the dataset.", "COL")] = None
    learner: Annotated[ColumnName, Option("The column that names the learner.", "COL")] = None
    score: Annotated[ColumnName, Option("The column that holds the score.", "COL")] = None
    split: Annotated[
        ColumnNames,
        Option(
            "The columns that name the split, such as repeat and fold.", "A,B", split_at_commas=True
        ),
    ] = ()
    drop: Annotated[
        ColumnNames, Option("Leave out these columns.", "A,B", split_at_commas=True)
    ] = ()
    learners_in_rows: Annotated[bool, Option("Each row is a learner, each column a dataset.")] = (
        False
    )


class AnalyseOptions(Settings):
    """The options of `analyse`."""

    higher_is_better: Annotated[
        bool | None, Option("A higher score is better, as with accuracy.")
    ] = None
    lower_is_better: Annotated[bool | None, Option("A lower score is better, as with error.")] = (
        None
    )
    outer_folds: Annotated[
        int | None,
        Option("If each score is from one fold of a cross-validation: the number of folds."),
    ] = Field(default=None, ge=2)
    test_fraction: Annotated[
        float | None,
        Option("If each score is from one hold-out split: the share of rows that it tested on."),
    ] = Field(default=None, gt=0, lt=1)
    metric: Annotated[
        str | None,
        Option("What to call the score, such as AUC. With a column of metrics, the one to use."),
    ] = None
    focus: Focus = None
    missing: Annotated[
        CellValues,
        Option("Read this word or number, such as -1, as no score. You can give several.", "WORD"),
    ] = ()
    as_written: Annotated[
        bool,
        Option(
            "Take the scores as they are, even if some look like failure codes, sizes, averages "
            "or another scale, or their metric's name says that the other way is better."
        ),
    ] = False
    common_unit: Annotated[
        bool | None,
        Option(
            "Say whether the scores of all datasets are on one scale, as accuracies are and RMSEs "
            "are not. By default, that is judged from the score's name and size.",
            can_be_denied=True,
        ),
    ] = None
    experiment: Annotated[
        str | None,
        Option(
            "The experiment to analyse, if the file is a run's scores.csv. By default, the first."
        ),
    ] = None
    name: Annotated[
        str | None,
        Option("The report's folder under reports/. By default, the file's name and -analysis."),
    ] = None
    out: Annotated[Path, OUT] = Path()
    hints: ColumnHints = Field(default_factory=ColumnHints)
    file: FileOptions = Field(default_factory=FileOptions)
    report: Report = False
    verbose: Verbose = True
