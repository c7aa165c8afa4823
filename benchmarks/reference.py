"""Makes a committed run and its report from nothing.

Run it as `tox -e reference`, `tox -e reference-wide` or `tox -e reference-stability`.
"""

import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from study.options.runs import Computing, StudyOptions
from study.reporting.findings import Findings
from study.reporting.layouts.run_report import run_report
from study.reporting.render.folder import write_report
from study.running.run_names import COMMITTED
from study.running.workflow import Resources, execute
from study.studies.request import prepare, study_request

ROOT = Path(__file__).parent.parent


def main(name: str) -> None:
    start = time.perf_counter()
    scratch = Path(mkdtemp(prefix=f"{name}-"))  # removed only on success: it holds an hour's work
    print(f"Working in {scratch}")
    prepared = prepare(study_request(StudyOptions(study=COMMITTED[name], out=scratch)))
    prepared = replace(prepared, run=replace(prepared.run, name=name))
    run = execute(prepared, scratch, Resources(Computing(), verbose=True, command=f"tox -e {name}"))
    if not run.complete:
        sys.exit(f"The committed run was left as it is: {run.trial_counts()}")
    found = Findings(run)
    report = run_report(found, brief=name != "reference")  # to keep clones small
    write_report(report, scratch / "reports" / name)
    for top in ("results", "reports"):
        shutil.rmtree(ROOT / top / name, ignore_errors=True)
        made = scratch / top / name
        shutil.copytree(made, ROOT / top / name, ignore=shutil.ignore_patterns("*.lock"))
    shutil.rmtree(scratch)
    print(*found.answer, f"{time.perf_counter() - start:.0f} s in all", sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
