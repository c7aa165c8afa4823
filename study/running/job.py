"""A trial packed with all that it needs, so that a worker needs no shared disk."""

import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cloudpickle

from study.core.dataset import Dataset
from study.core.errors import StudyError
from study.core.option_names import command_line
from study.core.trial import Record, Trial
from study.running.versions import library_versions, package_version

MEMBERS = "members"  # the entry of a record's details in which its members' records travel


@dataclass(frozen=True)
class Job:
    """What is sent to a worker: a trial, its data and learner, and the versions to match."""

    trial: Trial
    dataset: Dataset
    learner: bytes  # pickled, so that only the process that may crash ever loads a user's code
    folder: Path | None  # where that code may import from
    installed: dict[str, str]
    package: str | None  # the parent's `package_version`, where the worker is on another machine
    libraries: dict[str, str]  # the parent's versions
    timeout: float | None
    command: str  # the parent's, which decides how a message spells an option
    checks_input: bool = False  # only test whether the learner takes this dataset at all
    timed_call: Callable[[], object] | None = None  # to call and time, in place of the trial
    member_keys: tuple[str, ...] = ()  # of trials of a blend's members, which it does too


def version_mismatch(
    package: str | None, installed: dict[str, str], libraries: dict[str, str]
) -> str | None:
    """Say how this process's code or libraries differ from the parent's. None if they match."""
    from study.learners.user.code_digest import module_digest

    if package and package != package_version():
        return f"has study {package_version()}, not {package}"
    for library, found in library_versions().items():
        if found != libraries.get(library, found):
            return f"has {library} {found}, not {libraries[library]}"
    for module, expected in installed.items():
        try:
            if module_digest(module) != expected:
                return f"has another version of {module}"
        except ImportError:
            return f"lacks {module}"
    return None


def run_job(job: Job) -> Record:
    """Do a job in this worker process, unless its versions differ from the parent's."""
    from study.learners.user.input_form import for_dataset
    from study.running.one_trial import run_with_members

    if job.folder and str(job.folder) not in sys.path:
        sys.path.append(str(job.folder))
    if reason := version_mismatch(job.package, job.installed, job.libraries):
        return Record(job.trial.key, 0, error=f"Refused: the worker {reason}.")
    if job.timed_call:
        start = time.perf_counter()
        job.timed_call()
        return Record(job.trial.key, time.perf_counter() - start)
    learner, start = cloudpickle.loads(job.learner), time.perf_counter()
    if not job.checks_input:
        record, *others = run_with_members(job.trial, job.dataset, learner, job.member_keys)
        return replace(record, details=record.details | {MEMBERS: others}) if others else record
    try:
        with command_line(job.command):
            for_dataset(learner, job.dataset)
    except StudyError as refusal:
        return Record(job.trial.key, 0, details={"refusal": str(refusal)})
    return Record(job.trial.key, max(time.perf_counter() - start, 1e-3))
