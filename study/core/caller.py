"""Who is asking: the command line, or Python. Messages name options as each writes them."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import wraps
from typing import ParamSpec, TypeVar

from study.core.errors import StudyError

P = ParamSpec("P")
R = TypeVar("R")
COMMAND: ContextVar[str] = ContextVar("command", default="")

_SWITCHES = {
    "no-header": "header=False",
    "no-common-unit": "common_unit=False",
    "common-unit": "common_unit=True",
    "higher-is-better": "higher_is_better=True",
    "lower-is-better": "lower_is_better=True",
    "learners-in-rows": "learners_in_rows=True",
    **{
        name: f"{name.replace('-', '_')}=True"
        for name in ("header", "independent-rows", "complete-rows", "quick", "dry-run", "trust")
    },
}
_NAMES = (
    "score|split|"
    "target|task|test-fraction|test|group|time|drop|keep|categorical|positive|missing|decimal|"
    "encoding|sheet|skip-rows|name|folds|outer-folds|repeats|resampling|preprocessing|metric|"
    "learners?|datasets?|experiments?|source|scheduler|jobs|timeout|budget|engine|seed|study|output"
)
_WORDS = "regression|classification|holdout|cv|time|full|auto|packaged|openml|fast|sklearn"
_VALUE = (
    rf"""'[^']*'|"[^"]*"|(?:{_WORDS}|NA)\b|-?\d+(?:\.\d+)?\b|[^\s=]+=[^\s,]*[^\s,.]|[.,](?= or|$)"""
)
_OPTION = re.compile(
    rf"(?<![\w'\"-])--(?:({'|'.join(_SWITCHES)})|({_NAMES})(?:[ =]({_VALUE}))?)(?![\w-])"
)


@contextmanager
def command_line(command: str) -> Iterator[None]:
    token = COMMAND.set(command)
    try:
        yield
    finally:
        COMMAND.reset(token)


def _keyword(found: re.Match[str]) -> str:
    switch, name, value = found.groups()
    if switch:
        return _SWITCHES[switch]
    if value and not re.fullmatch(r"""['"].*|-?[\d.]*\d""", value):
        value = repr(value)
    return f"{name.replace('-', '_')}={value or '...'}"


def in_callers_terms(text: str) -> str:
    """For Python, `--task regression` becomes `task='regression'`."""
    return text if COMMAND.get() else _OPTION.sub(_keyword, text)


def public(function: Callable[P, R]) -> Callable[P, R]:
    """For a function of the API: its errors name options in the caller's terms."""

    @wraps(function)
    def call(*arguments: P.args, **keywords: P.kwargs) -> R:
        try:
            return function(*arguments, **keywords)
        except StudyError as error:
            error.args = (in_callers_terms(str(error)),)
            raise

    return call
