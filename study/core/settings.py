"""Typed settings, of which options and study files are made, and how a mistake in them is told."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict, ValidationError


class Settings(BaseModel):
    """Validated, unchangeable, and strict about unknown keys."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)
    heading: ClassVar[str] = "Options"  # over its options in --help
    overrules_study: ClassVar[bool] = False  # an option that is not given leaves the study's value


@dataclass(frozen=True)
class Option:
    """Makes a field an option of the command line and a keyword in Python, with one help text."""

    help: str
    metavar: str | None = None
    split_at_commas: bool = False  # on the command line
    can_be_denied: bool = False  # on the command line, by --no-NAME
    python_only: bool = False


def listed(given: Any) -> list[Any]:
    """One name, value or estimator stands for a list of it."""
    if given is None:
        return []
    is_one = isinstance(given, str | dict) or hasattr(given, "fit")
    return [given] if is_one or not isinstance(given, Iterable) else list(given)


def first_mistake(error: ValidationError) -> tuple[tuple[int | str, ...], str | None]:
    """Where it is, and what is wrong there. That is None for an unknown key."""
    mistake = error.errors()[0]
    if mistake["type"] == "extra_forbidden":
        return mistake["loc"], None
    reason = mistake["msg"].removeprefix("Value error, ")
    given = "" if mistake["type"] in ("value_error", "missing") else f", not {mistake['input']!r}"
    return mistake["loc"], f"{reason}{given}."
