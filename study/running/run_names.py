"""Which run a request belongs to. A stored run is added to, or left alone, but never replaced."""

import re
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from pathlib import Path

from study.core.errors import StudyError
from study.core.files import write_files
from study.core.option_names import option
from study.running.run_files import READABLE_FILES
from study.running.store import FILE
from study.running.stored_plans import run_folder, run_names
from study.running.stored_runs import find_run
from study.running.versions import changed_libraries
from study.studies.committed_names import COMMITTED
from study.studies.other_splits import other_runs
from study.studies.plan import final_plan
from study.studies.resuming import differences
from study.studies.revisions import is_current
from study.studies.run import Run

MOST_DIFFERENCES = 4
RUN_FILES = (FILE, *READABLE_FILES)


def keep_older_method(out: Path, stored: Run, say: Callable[[str], None]) -> None:
    """Scores of an earlier method are about to be recomputed, so a copy of their run is kept."""
    names = (f"{stored.name}-earlier{number if number > 1 else ''}" for number in count(1))
    name = next(name for name in names if not run_folder(out, name).exists())
    files = [path for path in run_folder(out, stored.name).iterdir() if path.name in RUN_FILES]
    write_files(run_folder(out, name), {path.name: path.read_bytes() for path in files})
    say(
        "This release computes scores differently. The run's earlier scores are kept as the run "
        f"{name!r}."
    )


def obstacles(stored: Run, new: Run) -> str:
    """Why the new trials cannot join the stored run. Empty if they can."""
    found = differences(stored, new)
    done = {key for key, record in stored.records.items() if record.status == "ok"}
    is_reused = done and any(map(is_current, stored.plan.values()))
    plans = [new.plan, final_plan(new), *(other.plan for other in other_runs(new))]
    wanted = {trial.key for plan in plans for trial in plan.values()}
    if is_reused and not wanted <= done:
        found += changed_libraries(stored.invocations[-1]["versions"])
    return "; ".join(found[:MOST_DIFFERENCES])


def checked_name(name: str) -> str:
    if not name.strip(". ") or re.search(r'[/\\:*?"<>|\x00-\x1f]', name) or len(name) > 80:
        raise StudyError(
            f"{name!r} cannot name a run's folder. Choose another with {option('name')}."
        )
    if name.lower() in COMMITTED:
        raise StudyError(
            f"The name {name!r} is kept for a committed run. Use another {option('name')}."
        )
    return name


def free_name(out: Path, first: str, new: Run, say: Callable[[str], None]) -> str:
    """The first of NAME, NAME-2, NAME-3 ... that this request can join, or else a new one."""
    name, reason = first, ""
    numbers = count(2)
    while (stored := find_run(out, name)) and (found := obstacles(stored, new)):
        reason, name = reason or found, f"{first}-{next(numbers)}"
    if reason:
        say(f"The run {first!r} has other settings ({reason}). It is kept, and this is {name!r}.")
    return name


def later_run(out: Path, run: Run) -> str | None:
    """The last of the names that `free_name` went on to after this run's."""
    first = run.name if run.name == run.study.name else re.sub(r"-\d+$", "", run.name)
    numbers = {first: 1} | {
        name: int(found[1])
        for name in run_names(out)
        if (found := re.fullmatch(rf"{re.escape(first)}-(\d+)", name))
    }
    for name in sorted(numbers, key=numbers.__getitem__, reverse=True):
        if numbers[name] > numbers.get(run.name, 1):
            with suppress(StudyError):  # another run's damage is no obstacle to this one
                # A file can be called data-2.csv too, and its study then has that name.
                if (other := find_run(out, name)) and other.study.name == run.study.name:
                    return name
    return None
