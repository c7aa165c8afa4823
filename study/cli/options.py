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
    name: Annotated[str | None, Option(help="The run's name.", metavar="RUN")] = None
    out: Annotated[Path, Option(help="Where results/ and reports/ go.", metavar="DIR")] = Path()


@dataclass(frozen=True)
class StudyOptions:
    study: Annotated[str, _study("A shipped study, or a study file.", metavar="NAME|FILE")] = (
        "paper"
    )
    datasets: Annotated[str | None, _study("These datasets only.", metavar="A,B")] = None


@dataclass(frozen=True)
class RunOptions:
    quick: Annotated[bool, _study("Cut down to about a minute.", "--quick")] = False
    learners: Annotated[str | None, _study("Names, or module:Class.", metavar="A,B")] = None
    repeats: Annotated[
        int | None, _study("How often to repeat the resampling.", min=1, max=1000)
    ] = None
    resampling: Annotated[
        str | None,
        _study(
            "How rows are split for testing. compare's default is cv.", metavar="cv|holdout|time"
        ),
    ] = None
    outer_folds: Annotated[
        int | None, _study("The folds of cv (5), or the test blocks of time (10).", min=2, max=100)
    ] = None
    test_fraction: Annotated[
        float | None, _study("The share of rows that holdout tests on (a third).")
    ] = None
    preprocessing: Annotated[
        str | None, _study("Any of raw, scaled and standardised, to choose among.", metavar="A,B")
    ] = None
    missing_cells: Annotated[
        Literal["impute", "mark"] | None,
        _study("Only fill them in, or also let learners see them, as compare does."),
    ] = None
    folds: Annotated[int | None, _study("Folds for tuning.", min=2)] = None
    budget: Annotated[
        Literal["auto", "full"] | None,
        _study("auto cuts down the tuning on large tables. It is compare's default."),
    ] = None
    seed: Annotated[int | None, _study("Every random stream starts here.", min=0)] = None
    engine: Annotated[Literal["fast", "sklearn"] | None, _study("How grids are searched.")] = None
    forest_tuning: Annotated[
        Literal["paper", "grid"] | None, _study("The paper's two steps, or one CV grid.")
    ] = None
    source: Annotated[
        Literal["packaged", "openml"], _study("Where the packaged names are read from.")
    ] = "packaged"
    jobs: Annotated[int | None, _compute("Workers. By default, every usable core.", min=1)] = None
    scheduler: Annotated[str | None, _compute("A Dask scheduler.", metavar="ADDRESS")] = None
    timeout: Annotated[
        float | None,
        _compute("Fail a trial that takes longer.", min=0.001, max=4e6, metavar="SECONDS"),
    ] = None


@dataclass(frozen=True)
class FileOptions:
    missing: Annotated[
        list[str] | None,
        _data("A word that means missing, everywhere or in one column.", metavar="WORD|COL=WORD"),
    ] = None
    skip_rows: Annotated[
        int | None, _data("Lines to skip at the top of the file.", min=0, metavar="N")
    ] = None
    header: Annotated[
        bool | None, _data("Whether the first row holds names.", "--header/--no-header")
    ] = None
    decimal: Annotated[Literal[".", ","] | None, _data("The decimal mark, if in doubt.")] = None
    encoding: Annotated[str | None, _data("Of a text file, if not UTF-8.")] = None
    sheet: Annotated[str | None, _data("Of a workbook with several.")] = None


@dataclass(frozen=True)
class DataOptions(FileOptions):
    target: Annotated[str | None, _data("The column to predict. By default the last.")] = None
    task: Annotated[Literal["classification", "regression"] | None, _data("What is predicted.")] = (
        None
    )
    test: Annotated[str | None, _data("A separate test file.", metavar="FILE")] = None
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
    drop: Annotated[list[str] | None, _data("Columns to leave out.", metavar="A,B")] = None
    keep: Annotated[list[str] | None, _data("Columns to take as they are.", metavar="A,B")] = None
    categorical: Annotated[list[str] | None, _data("Columns of categories.", metavar="A,B")] = None
    positive: Annotated[str | None, _data("The positive class. By default the minority.")] = None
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
