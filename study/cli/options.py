"""The command line's options, each declared once for all the commands that take it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option


def _in(panel: str) -> Callable[..., Any]:
    return lambda text, *names, **more: Option(*names, help=text, rich_help_panel=panel, **more)


_study, _compute, _data = _in("Study"), _in("Computing"), _in("Reading data")


@dataclass(frozen=True)
class OutputOptions:
    name: Annotated[
        str | None,
        Option(
            help="A name for the run, and for its folders under results/ and reports/.",
            metavar="RUN",
        ),
    ] = None
    out: Annotated[
        Path, Option(help="The folder in which results/ and reports/ are kept.", metavar="DIR")
    ] = Path()


@dataclass(frozen=True)
class StudyOptions:
    study: Annotated[
        str, _study("The name of a study from `list`, or a study file (TOML).", metavar="NAME|FILE")
    ] = "paper"
    datasets: Annotated[
        str | None, _study("Use these datasets in place of the study's own.", metavar="A,B")
    ] = None


@dataclass(frozen=True)
class RunOptions:
    quick: Annotated[
        bool, _study("Try things out, with fewer datasets, repeats and folds.", "--quick")
    ] = False
    learners: Annotated[
        str | None,
        _study(
            "The learners to compare: names from `list`, or module:Class for your own estimator.",
            metavar="A,B",
        ),
    ] = None
    repeats: Annotated[
        int | None,
        _study("How many times to split the rows anew and repeat the test.", min=1, max=1000),
    ] = None
    resampling: Annotated[
        str | None,
        _study(
            "How to split the rows for testing: by cross-validation (the default of compare), by "
            "one random hold-out, or forward in time.",
            metavar="cv|holdout|time",
        ),
    ] = None
    outer_folds: Annotated[
        int | None,
        _study(
            "The number of test folds in cross-validation (5 by default), or of test blocks in "
            "time (10).",
            min=2,
            max=100,
        ),
    ] = None
    test_fraction: Annotated[
        float | None, _study("The share of the rows to hold out for testing. By default, a third.")
    ] = None
    preprocessing: Annotated[
        str | None,
        _study(
            "How to prepare numeric columns: raw, scaled (0 to 1) or standardised. Of several, "
            "cross-validation picks the best.",
            metavar="A,B",
        ),
    ] = None
    missing_cells: Annotated[
        Literal["impute", "mark"] | None,
        _study(
            "impute fills in missing cells. mark also tells the learners which were missing, and "
            "is the default of compare."
        ),
    ] = None
    folds: Annotated[
        int | None,
        _study("The number of cross-validation folds for tuning. By default, 10.", min=2),
    ] = None
    budget: Annotated[
        Literal["auto", "full"] | None,
        _study(
            "auto saves time by tuning less on large tables, and is the default of compare. full "
            "never does."
        ),
    ] = None
    seed: Annotated[
        int | None,
        _study("The random seed. The same seed gives the same splits and scores.", min=0),
    ] = None
    engine: Annotated[
        Literal["fast", "sklearn"] | None,
        _study(
            "Tune the forest and the SVM with our fast code (the default), or with plain "
            "scikit-learn."
        ),
    ] = None
    forest_tuning: Annotated[
        Literal["paper", "grid"] | None,
        _study(
            "Tune the forest in the paper's two steps (the default), or by cross-validating all "
            "its settings in one grid."
        ),
    ] = None
    source: Annotated[
        Literal["packaged", "openml"],
        _study("Read the datasets in `list` from this package, or download them from OpenML."),
    ] = "packaged"
    jobs: Annotated[
        int | None,
        _compute("How many trials to run at once. By default, one for each core.", min=1),
    ] = None
    scheduler: Annotated[
        str | None,
        _compute("Run the trials on the Dask cluster at this address.", metavar="ADDRESS"),
    ] = None
    timeout: Annotated[
        float | None,
        _compute(
            "Stop any trial that takes longer than this, and count it as failed.",
            min=0.001,
            max=4e6,
            metavar="SECONDS",
        ),
    ] = None


@dataclass(frozen=True)
class FileOptions:
    missing: Annotated[
        list[str] | None,
        _data(
            "Read this word or number as a missing cell, in every column or only in COL. You can "
            "repeat this option.",
            metavar="WORD|COL=WORD",
        ),
    ] = None
    skip_rows: Annotated[
        int | None, _data("Skip this many lines at the top of the file.", min=0, metavar="N")
    ] = None
    header: Annotated[
        bool | None,
        _data(
            "Say whether the first row holds the column names. By default, this is detected.",
            "--header/--no-header",
        ),
    ] = None
    decimal: Annotated[
        Literal[".", ","] | None,
        _data("The decimal mark, for a file whose numbers can be read in two ways."),
    ] = None
    encoding: Annotated[
        str | None, _data("The text file's encoding, such as cp1252 or gbk. By default, UTF-8.")
    ] = None
    sheet: Annotated[str | None, _data("The sheet to read, if the workbook has several.")] = None


@dataclass(frozen=True)
class DataOptions(FileOptions):
    target: Annotated[str | None, _data("The column to predict. By default, the last one.")] = None
    task: Annotated[
        Literal["classification", "regression"] | None,
        _data(
            "classification (the default), or regression if the target is a quantity.",
            metavar="KIND",
        ),
    ] = None
    test: Annotated[
        str | None,
        _data("Test on the rows of this file, in place of random splits.", metavar="FILE"),
    ] = None
    group: Annotated[
        str | None,
        _data(
            "Keep rows with the same value in this column, such as a patient ID, in the same fold.",
            metavar="COL",
        ),
    ] = None
    time: Annotated[
        str | None,
        _data("Train on earlier rows and test on later ones, by this column.", metavar="COL"),
    ] = None
    independent_rows: Annotated[
        bool | None,
        _data(
            "Split at random, without looking for copies, subjects or time.", "--independent-rows"
        ),
    ] = None
    drop: Annotated[list[str] | None, _data("Leave out these columns.", metavar="A,B")] = None
    keep: Annotated[
        list[str] | None,
        _data("Use these columns even if they look like IDs, dates or leaks.", metavar="A,B"),
    ] = None
    categorical: Annotated[
        list[str] | None,
        _data("Read these columns as categories, even if they hold numbers.", metavar="A,B"),
    ] = None
    positive: Annotated[
        str | None, _data("Which of two classes counts as positive. By default, the rarer one.")
    ] = None
    complete_rows: Annotated[
        bool | None, _data("Leave out rows with missing cells.", "--complete-rows")
    ] = None


def with_option_groups(command: Callable[..., Any]) -> Callable[..., Any]:
    """Shows Typer each group's fields as options, and hands the command the group."""
    own = inspect.signature(command).parameters.values()
    groups: dict[str, Any] = {p.name: p.annotation for p in own if is_dataclass(p.annotation)}
    keyword = inspect.Parameter.KEYWORD_ONLY
    flat = [p.replace(kind=keyword) for p in own if p.name not in groups] + [
        inspect.Parameter(field.name, keyword, default=field.default, annotation=field.type)
        for group in groups.values()
        for field in fields(group)
    ]

    @wraps(command)
    def call(**values: Any) -> Any:
        gathered = {
            name: group(**{field.name: values.pop(field.name) for field in fields(group)})
            for name, group in groups.items()
        }
        return command(**values, **gathered)

    call.__signature__ = inspect.Signature(flat)  # type: ignore[attr-defined]
    call.__annotations__ = {parameter.name: parameter.annotation for parameter in flat}
    return call
