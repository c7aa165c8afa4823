"""Carrying out a prepared request: compute what is missing, and keep the run's files current."""

import json
import os
import platform
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Any

from loky import cpu_count

from study import __version__
from study.analysis.scores import scores_frame
from study.experiments.plan import slots
from study.files import require_writable, write_files
from study.reporting.formats import frame_as_csv
from study.request import Prepared
from study.running.pools import Pool, cluster_pool, local_pool
from study.running.progress import duration, showing_progress
from study.running.run import Run, combined, read_run, write_run
from study.running.runner import Pending, run_all
from study.running.store import FILE, FORMAT, Store, open_store, sole_writer

LIBRARIES = ("scikit-learn", "numpy", "scipy", "numba", "pandas", "imbalanced-learn", "lightgbm")


@dataclass(frozen=True)
class Resources:
    """Where and how trials run. None of it changes a score."""

    jobs: int | None = None
    scheduler: str | None = None
    timeout: float | None = None
    say: Callable[[str], None] = print
    bar: bool = False
    command: str = ""

    @property
    def workers(self) -> int:
        return self.jobs or cpu_count()


def dry_run(prepared: Prepared, resources: Resources) -> None:
    run = prepared.run
    if (prepared.folder / FILE).exists():
        with open_store(prepared.folder) as store:
            run = _with_stored(store, run)
    resources.say(_outlook(prepared, _pending(prepared, run), resources))


def execute(prepared: Prepared, resources: Resources) -> Run:
    require_writable(prepared.folder)
    with sole_writer(prepared.folder), open_store(prepared.folder) as store:
        run = _with_stored(store, prepared.run)
        work = _pending(prepared, run)
        resources.say(_outlook(prepared, work, resources))
        earlier, now = run.invocations, _invocation(resources)
        run = replace(run, invocations=(*earlier, now) if work else earlier)
        write_run(store, run)
        start = time.perf_counter()
        try:
            if work:
                _compute(work, store, resources)
        finally:
            now["seconds"] = round(time.perf_counter() - start, 1)
            store.save_documents({"invocations": run.invocations})
            run = replace(run, records=store.records())
            write_files(prepared.folder, run_files(run))
    return run


def _with_stored(store: Store, new: Run) -> Run:
    stored = read_run(store, new.name)
    run = combined(stored, new) if stored else new
    entries = [source.key for source in run.study.datasets]
    if not all(entry in run.loaded for entry in entries):
        return run
    datasets = [run.datasets[name] for entry in entries for name in run.loaded[entry]]
    return replace(run, covers_study=all(slot in run.plan for slot in slots(run.study, datasets)))


def _pending(prepared: Prepared, run: Run) -> list[Pending]:
    by_key = {
        trial.key: Pending(trial, run.datasets[slot.dataset], prepared.learners[slot.learner])
        for slot, trial in prepared.run.plan.items()
        if run.status(slot) != "ok"
    }
    return list(by_key.values())


def _outlook(prepared: Prepared, work: list[Pending], resources: Resources) -> str:
    planned = len({trial.key for trial in prepared.run.plan.values()})
    counts = f"Run {prepared.run.name!r}: {planned} trials, {len(work)} to compute"
    if not work:
        return f"{counts}."
    seconds = [pending.expected_seconds for pending in work]
    if resources.scheduler:
        return f"{counts}, roughly {duration(sum(seconds))} of one worker's time."
    workers = min(resources.workers, len(work))
    expected = duration(max(sum(seconds) / workers, *seconds) + 3)
    return f"{counts}, roughly {expected} on {workers} worker{'s' * (workers > 1)}."


def _compute(work: list[Pending], store: Store, resources: Resources) -> None:
    pool: AbstractContextManager[Pool]
    if resources.scheduler:
        installed = {k: v for pending in work for k, v in pending.learner.installed.items()}
        pool = cluster_pool(resources.scheduler, installed)
    else:
        # Compiled here once, so that every worker finds it in the cache.
        for compile_sweep in {p.learner.compile for p in work if p.trial.engine == "fast"}:
            if compile_sweep:
                compile_sweep()
        pool = local_pool(resources.workers)
    expected = [(pending.kind, pending.expected_seconds) for pending in work]
    with pool as workers, showing_progress(expected, resources.say, resources.bar) as progress:
        run_all(work, workers, resources.timeout, store.save, progress)


def _invocation(resources: Resources) -> dict[str, Any]:
    return {
        "command": resources.command,
        "started": datetime.now(UTC).isoformat(timespec="seconds"),
        "seconds": None,
        "workers": "cluster" if resources.scheduler else resources.workers,
        "machine": f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores",
        "versions": versions(),
    }


def versions() -> dict[str, str]:
    libraries = {library: version(library) for library in LIBRARIES}
    return {"study": __version__, "Python": platform.python_version(), **libraries}


def run_files(run: Run) -> dict[str, str]:
    manifest = {
        "format": FORMAT,
        "name": run.name,
        "quick": run.quick,
        "trials": run.trial_counts(),
        "study": run.study.model_dump(mode="json"),
        "learners": {name: info.settings for name, info in run.learners.items()},
        "fingerprints": {name: dataset.fingerprint for name, dataset in run.datasets.items()},
        "invocations": run.invocations,
    }
    return {
        "scores.csv": frame_as_csv(scores_frame(run)),
        "manifest.json": json.dumps(manifest, indent=1) + "\n",
    }
