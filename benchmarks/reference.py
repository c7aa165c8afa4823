"""Makes results/reference/ and reports/reference/ from nothing. Run it as `tox -e reference`."""

import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from study.reporting.output import write_report
from study.reporting.paper.layout import contents_of
from study.running.workflow import Resources, execute
from study.studies.request import Request, prepare
from study.studies.study_file import read_study

ROOT = Path(__file__).parent.parent


def main():
    start = time.perf_counter()
    with TemporaryDirectory() as scratch:
        prepared = prepare(Request(*read_study("paper"), out=Path(scratch)))
        prepared = replace(prepared, run=replace(prepared.run, name="reference"))
        run = execute(prepared, Path(scratch), Resources(command="tox -e reference"))
        if not run.complete:
            sys.exit(f"The reference run was left as it is: {run.trial_counts()}")
        contents = contents_of(run)
        write_report(contents, Path(scratch))
        for top in ("results", "reports"):
            shutil.rmtree(ROOT / top / "reference", ignore_errors=True)
            made = Path(scratch, top, "reference")
            shutil.copytree(made, ROOT / top / "reference", ignore=shutil.ignore_patterns("*.lock"))
    print(*contents.answer, f"{time.perf_counter() - start:.0f} s in all", sep="\n")


if __name__ == "__main__":
    main()
