"""The options that say how a table is read. A study file's `datasets` have the same keys."""

from collections.abc import Iterable, Mapping
from numbers import Number
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, field_validator, model_validator

from study.core.option_names import option
from study.core.settings import Accepts, Option, Settings, listed
from study.options.argument_types import NumPyScalar


def _as_word(given: Any) -> Any:
    """Write a number or a boolean as the text that a table's cell would show."""
    if isinstance(given, Number) or getattr(given, "shape", None) == ():
        return "" if given != given else str(given).removesuffix(".0")
    return given


def _as_words(given: Any) -> list[Any]:
    """Make a list of texts from one value or several. A dict {COL: WORD} gives COL=WORD."""
    if isinstance(given, Mapping):
        return [f"{name}={word}" for name in given for word in _as_words(given[name])]
    return [_as_word(item) for item in listed(given)]


CellValue = str | float | NumPyScalar  # to a type checker, an int or a bool is a float too
# The name of a column or a sheet, which can be a number, and several such names.
ColumnName = Annotated[str | None, BeforeValidator(_as_word), Accepts(str | int)]
ColumnNames = Annotated[
    tuple[str, ...], BeforeValidator(_as_words), Accepts(str | int | Iterable[str | int] | None)
]
Label = Annotated[ColumnName, Accepts(CellValue)]
CellValues = Annotated[ColumnNames, Accepts(CellValue | Iterable[CellValue] | None)]


class FileOptions(Settings):
    """The options for reading any file that holds a table."""

    heading = "Reading data"

    skip_rows: Annotated[int, Option("Skip this many lines at the top of the file.", "N")] = Field(
        default=0, ge=0
    )
    decimal: Annotated[
        Literal[".", ","] | None,
        Option("The decimal mark, for a file whose numbers can be read in two ways."),
    ] = None
    encoding: Annotated[str, Option("The text file's encoding, such as cp1252 or gbk.")] = "utf-8"
    sheet: Annotated[ColumnName, Option("The sheet to read, if the workbook has several.")] = None


class RowOptions(FileOptions):
    """The options for reading rows to learn from or to predict."""

    missing: Annotated[
        CellValues,
        Accepts(CellValue | Iterable[CellValue] | Mapping[Any, Any] | None),
        Option(
            "Read this word or number as a missing cell: in every column, or as COL=WORD only in "
            "that one. You can give several. Python also takes a dict from columns to words.",
            "WORD|COL=WORD",
        ),
    ] = ()
    header: Annotated[
        bool | None,
        Option(
            "Say whether the first row holds the column names. By default, this is detected.",
            can_be_denied=True,
        ),
    ] = None
    transpose: Annotated[
        bool,
        Option("Swap rows and columns, for a table that has a sample in each column."),
    ] = False


class WeightOptions(Settings):
    """The options that give rows a weight, a count or a follow-up time."""

    weight: Annotated[
        ColumnName,
        Option(
            "The column of sampling weights: how many of the population each row stands for.", "COL"
        ),
    ] = None
    count: Annotated[
        ColumnName,
        Option("The column that counts how many independent rows each row stands for.", "COL"),
    ] = None
    follow_up: Annotated[
        ColumnName,
        Option("The column with the time of each row's event, or of its censoring.", "COL"),
    ] = None
    horizon: Annotated[
        float | None,
        Option("The outcome is the event by this time, in the unit of the follow-up column.", "T"),
    ] = Field(default=None, gt=0, allow_inf_nan=False)

    @model_validator(mode="after")
    def _has_follow_up_and_horizon(self) -> Self:
        if (self.follow_up is None) != (self.horizon is None):
            raise ValueError(f"{option('follow_up')} and {option('horizon')} go together")
        return self


# The options of a table that each give one column a role.
ROLE_OPTIONS = ("target", "group", "time", "split_by", "centre", "weight", "count", "follow_up")


class TableOptions(WeightOptions, RowOptions):
    """The options for reading a table to learn from, which give its columns their roles."""

    target: Annotated[
        ColumnName, Option("The column to predict. By default, the last one.", "COL")
    ] = None
    task: Annotated[
        Literal["classification", "regression"],
        Option(
            "classification, or regression if the target is a quantity. The packaged regression "
            "datasets are read as such either way.",
            "KIND",
        ),
    ] = "classification"
    group: Annotated[
        ColumnName,
        Option(
            "Keep rows with the same value in this column, such as a patient ID, in the same fold.",
            "COL",
        ),
    ] = None
    # An empty name stands for the table's one column of dates.
    time: Annotated[
        ColumnName, Option("Train on earlier rows and test on later ones, by this column.", "COL")
    ] = None
    split_by: Annotated[
        ColumnName,
        Option(
            "Take the test folds from this column: each of its values is tested in turn. Rows with "
            "the value train or -1 are only trained on.",
            "COL",
        ),
    ] = None
    centre: Annotated[
        ColumnName,
        Option(
            "Leave out each value of this column in turn, such as a hospital, so that the verdict "
            "is about new centres.",
            "COL",
        ),
    ] = None
    coordinates: Annotated[
        ColumnNames,
        Option("The two columns that place each row on a map, with the longitude first.", "X,Y"),
    ] = ()
    predict_at: Annotated[
        str | None,
        BeforeValidator(lambda given: str(given) if isinstance(given, Path) else given),
        Accepts(str | Path),
        Option("A table with the coordinates of the places that are to be mapped.", "FILE"),
    ] = None
    # By default, only a study's packaged tables are taken to have them.
    independent_rows: Annotated[
        bool | None, Option("Split at random, without looking for copies, subjects or time.")
    ] = None
    drop: Annotated[ColumnNames, Option("Leave out these columns.", "A,B")] = ()
    keep: Annotated[
        ColumnNames, Option("Use these columns even if they look like IDs, dates or leaks.", "A,B")
    ] = ()
    categorical: Annotated[
        ColumnNames, Option("Read these columns as categories, even if they hold numbers.", "A,B")
    ] = ()
    positive: Annotated[
        Label,
        Option(
            "Which of two classes counts as positive. By default, 1 against 0, true, yes and the "
            "like, and otherwise the rarer one.",
            "CLASS",
        ),
    ] = None
    complete_rows: Annotated[bool, Option("Leave out rows with missing cells.")] = False

    @property
    def role_columns(self) -> dict[str, str]:
        """The column that each option of ROLE_OPTIONS names, for those that are given."""
        return {key: name for key in ROLE_OPTIONS if (name := getattr(self, key))}

    @property
    def named_columns(self) -> set[str]:
        """The columns that the user has given a role, so that none is to be guessed for them."""
        listed = (*self.drop, *self.keep, *self.categorical, *self.coordinates)
        return {*self.role_columns.values(), *listed}

    @field_validator("target", mode="before")
    @classmethod
    def _is_a_name(cls, given: Any) -> Any:
        if not isinstance(_as_word(given), str | None):
            raise ValueError("it must be the name of a column of data, not the column's values")
        return given
