"""The options of `analyse`. They have the names of `study.analyse`'s keywords."""

from dataclasses import dataclass
from typing import Annotated, Literal

from typer import Option


@dataclass(frozen=True)
class ScoreOptions:
    higher_is_better: Annotated[
        bool | None, Option("--higher-is-better", help="As for accuracy or AUC.")
    ] = None
    lower_is_better: Annotated[
        bool | None, Option("--lower-is-better", help="As for an error.")
    ] = None
    outer_folds: Annotated[
        int | None, Option(help="For scores by split: the folds of the cross-validation.")
    ] = None
    test_fraction: Annotated[
        float | None, Option(help="Or else the share of the rows that each split tested on.")
    ] = None
    metric: Annotated[str | None, Option(help="What to call the score, such as AUC.")] = None
    common_unit: Annotated[
        bool | None, Option(help="Whether all datasets share a scale, as RMSEs do not.")
    ] = None
    dataset: Annotated[str | None, Option(help="The column of datasets.", metavar="COL")] = None
    learner: Annotated[str | None, Option(help="The column of learners.", metavar="COL")] = None
    score: Annotated[str | None, Option(help="The column of scores.", metavar="COL")] = None
    split: Annotated[str | None, Option(help="The columns that name a split.", metavar="A,B")] = (
        None
    )
    drop: Annotated[str | None, Option(help="Columns to leave out.", metavar="A,B")] = None
    learners_in_rows: Annotated[
        bool, Option("--learners-in-rows", help="Each row is a learner, each column a dataset.")
    ] = False
    experiment: Annotated[
        str | None, Option(help="Of a run's scores.csv. By default the first.")
    ] = None
    decimal: Annotated[Literal[".", ","] | None, Option(help="The decimal mark, if in doubt.")] = (
        None
    )
    encoding: Annotated[str, Option(help="Of a text file.")] = "utf-8"
    sheet: Annotated[str | None, Option(help="Of a workbook with several.")] = None
    skip_rows: Annotated[int, Option(help="Lines to skip at the top.", min=0, metavar="N")] = 0
