"""The options of `analyse`. They have the names of `study.analyse`'s keywords."""

from dataclasses import dataclass
from typing import Annotated, Literal

from typer import Option


@dataclass(frozen=True)
class ScoreOptions:
    higher_is_better: Annotated[
        bool | None,
        Option("--higher-is-better", help="A higher score is better, as with accuracy."),
    ] = None
    lower_is_better: Annotated[
        bool | None, Option("--lower-is-better", help="A lower score is better, as with error.")
    ] = None
    outer_folds: Annotated[
        int | None,
        Option(help="If each score is from one fold of a cross-validation: the number of folds."),
    ] = None
    test_fraction: Annotated[
        float | None,
        Option(
            help="If each score is from one hold-out split: the share of rows that it tested on."
        ),
    ] = None
    metric: Annotated[str | None, Option(help="What to call the score, such as AUC.")] = None
    common_unit: Annotated[
        bool | None,
        Option(
            help="Say whether the scores of all datasets are on one scale. Accuracies are, and "
            "RMSEs are not."
        ),
    ] = None
    dataset: Annotated[
        str | None, Option(help="The column that names the dataset.", metavar="COL")
    ] = None
    learner: Annotated[
        str | None, Option(help="The column that names the learner.", metavar="COL")
    ] = None
    score: Annotated[str | None, Option(help="The column that holds the score.", metavar="COL")] = (
        None
    )
    split: Annotated[
        str | None,
        Option(help="The columns that name the split, such as repeat,fold.", metavar="A,B"),
    ] = None
    drop: Annotated[str | None, Option(help="Leave out these columns.", metavar="A,B")] = None
    learners_in_rows: Annotated[
        bool, Option("--learners-in-rows", help="Each row is a learner, each column a dataset.")
    ] = False
    experiment: Annotated[
        str | None,
        Option(
            help="The experiment to analyse, if the file is a run's scores.csv. By default, the "
            "first."
        ),
    ] = None
    decimal: Annotated[
        Literal[".", ","] | None,
        Option(help="The decimal mark, for a file whose numbers can be read in two ways."),
    ] = None
    encoding: Annotated[str, Option(help="The text file's encoding.")] = "utf-8"
    sheet: Annotated[str | None, Option(help="The sheet to read, if the workbook has several.")] = (
        None
    )
    skip_rows: Annotated[
        int, Option(help="Skip this many lines at the top of the file.", min=0, metavar="N")
    ] = 0
