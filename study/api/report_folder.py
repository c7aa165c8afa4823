"""Writing a report that belongs to no run."""

from pathlib import Path

from study.core.errors import StudyError
from study.core.option_names import option
from study.reporting.render.folder import PAGE, is_of_the_same_kind, write_report
from study.reporting.report import Report
from study.running.stored_runs import run_folder


def write_without_run(report: Report, out: Path, name: str) -> Path:
    """To reports/NAME, unless that is a run's or holds a report of another kind."""
    folder = out / "reports" / name
    holds_another = (folder / PAGE).is_file() and not is_of_the_same_kind(report, folder / PAGE)
    if run_folder(out, name).exists() or holds_another:
        raise StudyError(f"{name!r} names a run or its report. Pass another {option('name')}.")
    return write_report(report, folder)
