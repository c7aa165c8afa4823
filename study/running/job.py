"""A trial packed with all that it needs, so that a worker needs no shared disk."""

import hashlib
import sys
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cloudpickle

import study
from study.data.dataset import Dataset
from study.trial import Record, Trial


@dataclass(frozen=True)
class Job:
    trial: Trial
    dataset: Dataset
    learner: bytes  # pickled, so that only the process that may crash ever loads a user's code
    folder: Path | None  # where that code may import from
    installed: dict[str, str]
    package: str | None  # the parent's `package_version`, where the worker is on another machine
    timeout: float | None


@cache
def package_version() -> str:
    """The version, and a digest of the source, which differs between two clones' commits."""
    files = sorted(Path(study.__file__).parent.rglob("*.py"), key=Path.as_posix)
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    return f"{study.__version__}+{hashlib.sha256(source.encode()).hexdigest()[:8]}"


def mismatch(package: str | None, installed: dict[str, str]) -> str | None:
    """Why this process cannot stand in for the parent, if it cannot."""
    from study.learners.custom import module_digest

    if package and package != package_version():
        return f"has study {package_version()}, not {package}"
    for module, expected in installed.items():
        try:
            if module_digest(module) != expected:
                return f"has another version of {module}"
        except ImportError:
            return f"lacks {module}"
    return None


def run_job(job: Job) -> Record:
    from study.running.one_trial import run_trial

    if job.folder and str(job.folder) not in sys.path:
        sys.path.append(str(job.folder))
    if reason := mismatch(job.package, job.installed):
        return Record(job.trial.key, 0, error=f"Refused: the worker {reason}.")
    return run_trial(job.trial, job.dataset, cloudpickle.loads(job.learner))
