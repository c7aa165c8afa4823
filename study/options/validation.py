"""The options for scoring a saved model, or a column of risks, on labelled rows."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from study.core.positive_class import DEFAULT_IN_WORDS
from study.core.settings import Option
from study.core.threshold import METAVAR, Threshold
from study.options.models import ModelOptions
from study.options.reading import ColumnName, ColumnNames, Label, RowOptions, WeightOptions
from study.options.runs import OUT, Report, Verbose


class ValidateOptions(WeightOptions, ModelOptions):
    """The options of `validate`."""

    risk: Annotated[
        ColumnName,
        Option(
            "In place of a model: the column with each row's risk, from 0 to 1 or in percent, or "
            "its points on a score. In regression, its predicted value.",
            "COL",
        ),
    ] = None
    target: Annotated[
        ColumnName, Option("The column of outcomes. By default, the model's own target.", "COL")
    ] = None
    positive: Annotated[
        Label,
        Option(
            "The class whose risk is meant. By default a model's own. For a column of risks it is "
            f"{DEFAULT_IN_WORDS}.",
            "CLASS",
        ),
    ] = None
    threshold: Annotated[
        Threshold,
        Option(
            "The risk from which a row is flagged. By default the model's own, or 0.5 for a column "
            "of risks. A model meets a sensitivity or specificity on its tuning folds.",
            METAVAR,
        ),
    ] = None
    risk_scale: Annotated[
        Literal["fraction", "percent", "points"] | None,
        Option(
            "What the column of risks holds: fraction, percent, or the points of a score. By "
            "default, this is detected.",
            "KIND",
        ),
    ] = None
    cutoff: Annotated[
        float | None, Option("For a score: the points from which a row is flagged.", "POINTS")
    ] = Field(default=None, allow_inf_nan=False)
    prevalence: Annotated[
        float | None,
        Option("For a case-control sample: the share of events in the population.", "P"),
    ] = Field(default=None, gt=0, lt=1)
    keep: Annotated[
        ColumnNames,
        Option("Do not take these columns for weights, counts or follow-up times.", "A,B"),
    ] = ()
    by: Annotated[
        ColumnName, Option("Repeat the measures for each value of this column.", "COL")
    ] = None
    group: Annotated[
        ColumnName,
        Option("Count rows that share this column, such as a patient ID, as one unit.", "COL"),
    ] = None
    independent_rows: Annotated[
        bool,
        Option("Do not look for copies or subjects, and score subjects that were trained on too."),
    ] = False
    task: Annotated[
        Literal["classification", "regression"] | None,
        Option("regression, if the column of risks holds predicted quantities.", "KIND"),
    ] = None
    name: Annotated[
        str | None,
        Option("The report's folder under reports/. By default, the file's name and -validation."),
    ] = None
    out: Annotated[Path, OUT] = Path()
    rows: RowOptions = Field(default_factory=RowOptions)
    report: Report = False
    verbose: Verbose = True
