"""A message refers to an option, and whoever is asking gets it in their own spelling."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

from study.core.shell_quoting import quoted

COMMAND: ContextVar[str] = ContextVar("command", default="")  # empty for a call from Python


@contextmanager
def command_line(command: str) -> Iterator[None]:
    token = COMMAND.set(command)
    try:
        yield
    finally:
        COMMAND.reset(token)


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def option(name: str, value: Any = ...) -> str:
    """`option("task", "regression")` is `--task regression`, or in Python `task='regression'`."""
    if not COMMAND.get():
        return f"{name}={'...' if value is ... else repr(value)}"
    if value is ... or isinstance(value, bool):
        return flag(name if value else f"no_{name}")
    text = ",".join(value) if isinstance(value, list) else str(value)
    return f"{flag(name)}{'=' if text.startswith('-') else ' '}{quoted(text)}"
