"""Commands that can be pasted into this platform's shell."""

import re
import shlex
import sys
from collections.abc import Iterable


def quoted(argument: str) -> str:
    """Quote one argument for this platform's shell."""
    return _for_windows(argument) if sys.platform == "win32" else shlex.quote(argument)


def joined(arguments: Iterable[str]) -> str:
    """Quote the arguments, and join them into a command line."""
    return " ".join(map(quoted, arguments))


def _for_windows(argument: str) -> str:
    """Put an argument in double quotes, which Command Prompt and PowerShell both take.

    `subprocess.list2cmdline` would leave the shells' own signs, such as & and <, unquoted.
    """
    if re.fullmatch(r"[\w+=:./\\-]+", argument):
        return argument
    # A program halves the backslashes that stand before a quote, and reads "" as one quote.
    escaped = re.sub(r'(\\+)(?="|\Z)', r"\1\1", argument).replace('"', '""')
    return f'"{escaped}"'
