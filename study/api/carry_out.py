"""What `compare` and `run_study` share: from a request to a Result."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from study.api.result import Result
from study.core.console_text import printer
from study.core.files import require_writable
from study.core.option_names import COMMAND
from study.data.description import what_was_read
from study.options.runs import RunOptions
from study.running import workflow
from study.running.run_names import checked_name, free_name, quick_name
from study.studies.budget import budget_line
from study.studies.request import Prepared, Request, prepare


def prepare_aloud(request: Request, describe_packaged: bool) -> Prepared:
    say = printer(request.options.verbose)
    if request.options.name is not None:
        checked_name(request.options.name)
    prepared = prepare(request)
    for dataset in prepared.run.datasets.values():
        if describe_packaged or not dataset.doi:
            say("\n".join(what_was_read(dataset)))
    for name in prepared.run.datasets:
        if line := budget_line(prepared.run, name):
            say(line)
    return prepared


def carry_out(
    prepared: Prepared,
    options: RunOptions,
    function: str,
    add: bool = False,
    may_rename: bool = False,
) -> Result:
    """`function` is the one that was called, for the run's record of how it was made."""
    say, reports = printer(options.verbose), options.out or Path()
    resources = workflow.Resources(
        options.computing, options.verbose, COMMAND.get() or f"study.{function}(...)"
    )
    with TemporaryDirectory() as scratch:
        out, name = options.out or Path(scratch), prepared.run.name
        if options.name is None:
            name = checked_name(quick_name(out, name) if options.quick else name)
            name = free_name(out, name, prepared.run, say) if may_rename else name
        prepared = replace(prepared, run=replace(prepared.run, name=name))
        if options.dry_run:
            return Result(workflow.dry_run(prepared, out, resources, add))
        if options.report:
            require_writable(reports / "reports" / name)
        run = workflow.execute(prepared, out, resources, add)
    asked_for = frozenset(trial.key for trial in prepared.run.plan.values())
    result = Result(run, asked_for, prepared.learners)
    if options.report:
        say("\n".join(["", *result.findings]))  # first, since drawing takes a while
        result._update_report(reports)
    elif options.out and result.has_outdated_report(options.out):
        say(
            f"The report of {name!r} is now out of date. Run `python -m study report` to update it."
        )
    return result
