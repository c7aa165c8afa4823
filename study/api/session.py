"""What `compare` and `run_study` share: from a request to a Result."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from study.api.result import Result
from study.core.caller import COMMAND, in_callers_terms
from study.core.console_text import printable
from study.core.errors import StudyError
from study.core.files import require_writable
from study.data.description import what_was_read
from study.running import workflow
from study.running.notebook_bar import in_notebook
from study.running.run_names import checked_name, free_name, quick_name
from study.studies.budget import budget_line
from study.studies.request import Prepared, Request, prepare


def listed(given: Any) -> list[Any] | None:
    """One name or estimator stands for a list of it."""
    if given is None:
        return None
    is_one = (
        isinstance(given, str | dict) or hasattr(given, "fit") or not isinstance(given, Iterable)
    )
    return [given] if is_one else list(given)


def printer(verbose: bool) -> Callable[[str], None]:
    def say(text: str) -> None:
        if verbose:
            print(printable(in_callers_terms(text)))

    return say


@dataclass(frozen=True)
class Session:
    """The keywords that say where and how a request is carried out. None changes a score."""

    function: str
    out: str | Path | None
    jobs: int | None
    scheduler: str | None
    timeout: float | None
    verbose: bool
    dry_run: bool
    report: bool

    def __post_init__(self) -> None:
        if not all(limit is None or limit > 0 for limit in (self.jobs, self.timeout)):
            raise StudyError("jobs and timeout must be above 0.")

    def say(self, text: str) -> None:
        printer(self.verbose)(text)

    def prepare(self, request: Request, describe_packaged: bool) -> Prepared:
        if request.name is not None:
            checked_name(request.name)
        prepared = prepare(replace(request, out=Path(self.out or "."), say=self.say))
        for dataset in prepared.run.datasets.values():
            if describe_packaged or not dataset.doi:
                self.say("\n".join(what_was_read(dataset)))
        for name in prepared.run.datasets:
            if line := budget_line(prepared.run, name):
                self.say(line)
        return prepared

    def carry_out(
        self, request: Request, prepared: Prepared, add: bool = False, may_rename: bool = False
    ) -> Result:
        command = COMMAND.get() or f"study.{self.function}(...)"
        bar = self.verbose and (sys.stdout.isatty() or in_notebook())
        resources = workflow.Resources(
            self.jobs, self.scheduler, self.timeout, self.say, bar, command
        )
        with TemporaryDirectory() as scratch:
            out, name = Path(self.out or scratch), prepared.run.name
            if request.name is None:
                name = checked_name(quick_name(out, name) if request.quick else name)
                name = free_name(out, name, prepared.run, self.say) if may_rename else name
            prepared = replace(prepared, run=replace(prepared.run, name=name))
            if self.dry_run:
                return Result(workflow.dry_run(prepared, out, resources, add))
            if self.report:
                require_writable(Path(self.out or ".") / "reports" / name)
            run = workflow.execute(prepared, out, resources, add)
        result = Result(
            run, frozenset(trial.key for trial in prepared.run.plan.values()), prepared.learners
        )
        if self.report:
            self.say("\n".join(["", *result.findings]))  # first, since drawing takes a while
            result.report(self.out or ".")
        elif self.out and result.has_outdated_report(self.out):
            self.say(
                f"The report of {name!r} is now out of date. Run `python -m study report` to "
                "update it."
            )
        return result
