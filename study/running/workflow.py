"""Carrying out a prepared request: compute what is missing, and keep the run's files current."""

import os
import platform
import time
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from loky import cpu_count

from study.core.console_text import printer
from study.core.errors import StudyError
from study.core.files import require_writable, set_aside, write_files
from study.core.option_names import option
from study.core.trial import Plan
from study.options.runs import Computing
from study.running.pools import Pool, cluster_pool, local_pool
from study.running.progress import showing_progress
from study.running.run_files import READABLE_FILES, run_files
from study.running.run_names import keep_older_method, obstacles
from study.running.runner import (
    SPEED_TEST_KEY,
    PendingTrial,
    compile_kernels,
    run_all,
    speed_test_seconds,
    try_users_estimators,
)
from study.running.store import Store, open_store, sole_writer
from study.running.store_migration import with_scored_rows
from study.running.stored_plans import run_folder
from study.running.stored_runs import find_run, read_run, write_run
from study.running.time_estimate import describe_work
from study.running.versions import versions
from study.studies.other_splits import other_runs
from study.studies.plan import final_plan
from study.studies.request import PreparedRun
from study.studies.resuming import added_to, covers_study
from study.studies.revisions import is_current
from study.studies.run import Run


@dataclass(frozen=True)
class Resources:
    """Where trials run, and who is told of it."""

    computing: Computing
    verbose: bool
    command: str  # for the run's record of how it was made

    @property
    def workers(self) -> int:
        return self.computing.jobs or cpu_count()

    def say(self, text: str) -> None:
        printer(self.verbose)(text)


def dry_run(prepared: PreparedRun, out: Path, resources: Resources, add: bool = False) -> Run:
    run = _with_stored(find_run(out, prepared.run.name), prepared.run, add)
    resources.say(_outlook(prepared, _pending_trials(prepared, run), resources))
    return with_scored_rows(run)


def execute(prepared: PreparedRun, out: Path, resources: Resources, add: bool = False) -> Run:
    """The run then covers what was asked for. With `add`, also what it covered before."""
    folder = run_folder(out, prepared.run.name)
    require_writable(folder)
    with sole_writer(folder), open_store(folder) as store, ExitStack() as stack:
        stored = read_run(store, prepared.run.name)
        run = _with_stored(stored, prepared.run, add)
        if stored and not all(map(is_current, stored.plan.values())):
            keep_older_method(out, stored, resources.say)
        elif stored and (left_out := _done(stored) - _done(run)):
            resources.say(
                f"This leaves out {len(left_out)} of the run's finished trials. They stay in its "
                "store, and come back when they are asked for."
            )
        work = _pending_trials(prepared, run)
        final_fits = _pending(prepared, final_plan(prepared.run), run)
        if work or final_fits:
            pool = stack.enter_context(_pool([*work, *final_fits], resources))
            work = try_users_estimators(work, pool, resources.computing.timeout)
        resources.say(_outlook(prepared, work, resources))
        earlier, now = run.invocations, _invocation(resources)
        if work and run.study.protocol.benchmark:
            now[SPEED_TEST_KEY] = speed_test_seconds(work, pool)
        run = replace(run, invocations=(*earlier, now) if work or final_fits else earlier)
        if not stored:
            for name in READABLE_FILES:
                set_aside(folder / name)
        write_run(store, run)
        start = time.perf_counter()
        try:
            if work:
                _compute(work, pool, store, resources)
            if final_fits:  # they are no trials, and so stay out of the count that is shown
                _compute(final_fits, pool, store, replace(resources, verbose=False))
        finally:
            now["seconds"] = round(time.perf_counter() - start, 1)
            store.save_documents({"invocations": run.invocations})
            run = replace(run, records=store.records())
            write_files(folder, run_files(run))
    return with_scored_rows(run)


def _done(run: Run) -> set[str]:
    return {trial.key for cell, trial in run.plan.items() if run.status(cell) == "ok"}


def _with_stored(stored: Run | None, new: Run, add: bool) -> Run:
    if stored:
        if found := obstacles(stored, new):
            raise StudyError(
                f"The run {stored.name!r} was made with other settings: {found}. "
                f"Use {option('name')} to start another run."
            )
        new = replace(new, records=stored.records, invocations=stored.invocations)
        new = added_to(stored, new) if add else new
    return replace(new, covers_study=covers_study(new))


def _pending_trials(prepared: PreparedRun, run: Run) -> list[PendingTrial]:
    """The planned trials that have no score yet, and then those on other splits."""
    parts = [prepared.run, *other_runs(prepared.run)]
    return [pending for part in parts for pending in _pending(prepared, part.plan, run)]


def _pending(prepared: PreparedRun, plan: Plan, run: Run) -> list[PendingTrial]:
    by_key = {
        trial.key: PendingTrial(trial, run.datasets[cell.dataset], prepared.learner_of(cell))
        for cell, trial in plan.items()
        if trial.key not in run.records or run.records[trial.key].status != "ok"
    }
    return list(by_key.values())


def _outlook(prepared: PreparedRun, work: list[PendingTrial], resources: Resources) -> str:
    return describe_work(
        prepared.run, work, None if resources.computing.scheduler else resources.workers
    )


def _pool(work: list[PendingTrial], resources: Resources) -> AbstractContextManager[Pool]:
    if not resources.computing.scheduler:
        # A user's code may have started threads here, which a copy of this process would lack.
        is_ours = not any(pending.learner.is_users or pending.learner.steps for pending in work)
        return local_pool(resources.workers, min(resources.workers, len(work)) if is_ours else 0)
    installed = {k: v for pending in work for k, v in pending.learner.code.installed.items()}
    return cluster_pool(resources.computing.scheduler, installed)


def _compute(work: list[PendingTrial], pool: Pool, store: Store, resources: Resources) -> None:
    if not resources.computing.scheduler:
        compile_kernels(work, pool)
    expected = [(pending.kind, pending.expected_seconds) for pending in work]
    with showing_progress(expected, resources.verbose) as progress:
        run_all(work, pool, resources.computing.timeout, store.save, progress)


def _invocation(resources: Resources) -> dict[str, Any]:
    return {
        "command": resources.command,
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": None,
        "workers": "cluster" if resources.computing.scheduler else resources.workers,
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "versions": versions(),
    }
