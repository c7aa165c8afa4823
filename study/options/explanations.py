"""The options of `explain`."""

from pathlib import Path
from typing import Annotated

from pydantic import Field

from study.core.settings import Option
from study.options.models import ModelOptions, Overwrite
from study.options.reading import ColumnNames, RowOptions
from study.options.runs import OUT, Report, Verbose


class ExplainOptions(ModelOptions):
    """The options of `explain`."""

    background_rows: Annotated[
        int, Option("The most rows of the background. A longer table is sampled at random.", "N")
    ] = Field(default=100, ge=1, le=10_000)
    waterfall: Annotated[
        ColumnNames,
        Option(
            "The rows to draw a waterfall for: their IDs, or in a table without IDs their numbers "
            "from 1. By default, those with the highest, the median and the lowest output.",
            "A,B",
            split_at_commas=True,
        ),
    ] = ()
    seed: Annotated[
        int, Option("The random seed for the background, and for values that are sampled.")
    ] = Field(default=0, ge=0, strict=True)
    output: Annotated[
        Path | None,
        Option(
            "Where to write the table of values: a .csv, .tsv, .xlsx or .parquet file. By default "
            "Python writes nothing, and the command writes DATA-explanation.csv.",
            "FILE",
        ),
    ] = None
    overwrite: Overwrite = False
    name: Annotated[
        str | None,
        Option("The page's folder under reports/. By default, the file's name and -explanation."),
    ] = None
    out: Annotated[Path, OUT] = Path()
    jobs: Annotated[
        int | None, Option("How many cores to use for exact values. By default, all of them.")
    ] = Field(default=None, ge=1)
    rows: RowOptions = Field(default_factory=RowOptions)
    report: Report = False
    verbose: Verbose = True
