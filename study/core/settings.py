"""The base class of options and study files, and the marks that make a field an option."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationError


@dataclass(frozen=True)
class Option:
    """Makes a field an option of the command line and a keyword in Python, with one help text."""

    help: str
    metavar: str | None = None
    split_at_commas: bool = False  # on the command line
    can_be_denied: bool = False  # on the command line, by --no-NAME
    python_only: bool = False


@dataclass(frozen=True)
class Accepts:
    """Marks a field with the type that Python callers may pass, where that is not its own type.

    A field that holds a tuple of names, for example, also accepts one name or a list.
    """

    type: Any


@dataclass(frozen=True)
class Override:
    """Describes a shared option for one function in which it has another default or type."""

    help: str = ""  # follows the option's own help
    default: Any = None  # None if it depends on the table or the study, which `help` then says
    accepts: Any = None


class Settings(BaseModel):
    """A group of settings that is validated, cannot be changed, and refuses unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    heading: ClassVar[str] = "Options"  # over its options in --help
    overrides: ClassVar[Mapping[str, Override]] = {}  # by the option's name


def listed(given: Any) -> list[Any]:
    """Make a list of what was given. One name, value, dict or estimator gives a list of one."""
    if given is None:
        return []
    is_one = isinstance(given, str | dict) or hasattr(given, "fit")
    return [given] if is_one or not isinstance(given, Iterable) else list(given)


def first_mistake(error: ValidationError) -> tuple[tuple[int | str, ...], str | None]:
    """Give the path to the first invalid setting, and the reason (None for an unknown key)."""
    mistake = error.errors()[0]
    if mistake["type"] == "extra_forbidden":
        return mistake["loc"], None
    reason = mistake["msg"].removeprefix("Value error, ")
    given = "" if mistake["type"] in ("value_error", "missing") else f", not {mistake['input']!r}"
    return mistake["loc"], f"{reason}{given}."
