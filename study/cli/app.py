"""The entry point of the command line: runs one command, and prints an error as one line."""

import io
import os
import signal
import sys
from collections.abc import Sequence
from typing import Any

import typer

from study.cli.commands import app
from study.core.errors import StudyError
from study.core.garbage import collect_seldom
from study.core.option_names import command_line
from study.core.own_process import IS_OWN_PROCESS
from study.core.shell_quoting import joined


def invoke(arguments: Sequence[str]) -> int:
    """Run the command that the arguments name, and give its exit status.

    That is 0 if it is done, 1 if some trial failed, 2 for bad input, and 130 if it was interrupted.
    """
    command = typer.main.get_command(app)
    if not arguments or "--help" in arguments:
        _hide_types_of_flags(command)
    try:
        with (
            command_line(joined(["python", "-m", "study", *arguments])),
            command.make_context("python -m study", list(arguments)) as context,
        ):
            return command.invoke(context) or 0
    except typer.Exit as done:
        return done.exit_code
    except KeyboardInterrupt:
        print(
            "Interrupted. Finished trials are kept: give the same command again to continue.",
            file=sys.stderr,
        )
        return 130
    except Exception as error:
        # Typer's usage errors are known by this method: it exports no common class for them.
        if not (isinstance(error, StudyError) or hasattr(error, "format_message")):
            raise
        message = getattr(error, "format_message", error.__str__)()
        print(f"Error: {' '.join(message.splitlines())}", file=sys.stderr)
        return 2


def _hide_types_of_flags(command: Any) -> None:
    """Keep --help from showing <bool> beside each on/off flag, as if it took a value."""
    for parameter in command.get_params(typer.Context(command)):
        if getattr(parameter, "is_flag", False):
            parameter.metavar = ""
    for part in getattr(command, "commands", {}).values():
        _hide_types_of_flags(part)


def main() -> None:
    """Run the command in `sys.argv`, and exit with its status."""
    IS_OWN_PROCESS.set()
    collect_seldom()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A name that the output cannot take is escaped, since ??? would make two names alike.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
    try:
        sys.exit(invoke(sys.argv[1:]))
    except BrokenPipeError:  # the reader has seen enough, as `head` does
        # Python flushes both once more as it exits.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        sys.exit(141)
