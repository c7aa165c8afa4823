"""The options of the commands that make or use a saved model."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from study.core.settings import Option, Settings
from study.core.threshold import METAVAR, Threshold
from study.options.reading import RowOptions
from study.options.runs import OUT, Verbose

Overwrite = Annotated[
    bool,
    Option(
        "Replace a file at the output's place that study did not write, or that has changed "
        "since. An input or a store is never replaced."
    ),
]
OtherThreshold = Annotated[
    Threshold,
    Option(
        "Call a row positive from this risk on, or from the one that reaches this sensitivity or "
        "specificity on the tuning folds. By default, the threshold stays as it was.",
        METAVAR,
    ),
]


class FitOptions(Settings):
    """The options of `fit`."""

    learner: Annotated[
        str | None, Option("The learner to fit. By default, the one with the best test score.")
    ] = None
    dataset: Annotated[str | None, Option("The dataset to fit on, if the run has several.")] = None
    output: Annotated[
        Path | None,
        Option(
            "Where to save the model, with its card beside it. By default Python saves nothing, "
            "and the command saves results/RUN/model.skops.",
            "FILE.skops",
        ),
    ] = None
    overwrite: Overwrite = False
    threshold: OtherThreshold = None
    out: Annotated[Path, OUT] = Path()
    verbose: Verbose = True


class ModelOptions(Settings):
    """The options of every function that loads a saved model."""

    trust: Annotated[
        bool, Option("Load a model that needs your own code, and import and run that code.")
    ] = False


class PredictOptions(ModelOptions):
    """The options of `predict`."""

    output: Annotated[
        Path | None,
        Option(
            "Where to write the predictions: a .csv, .tsv, .xlsx or .parquet file. By default "
            "Python writes nothing, and the command writes DATA-predictions.csv.",
            "FILE",
        ),
    ] = None
    overwrite: Overwrite = False
    threshold: OtherThreshold = None
    rows: RowOptions = Field(default_factory=RowOptions)
    verbose: Verbose = True
