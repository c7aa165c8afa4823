"""Makes a committed run and its report from nothing.

Run it as `tox -e reference`, `tox -e reference-wide` or `tox -e reference-stability`.
"""

import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from study.reporting.paper.layout import contents_of
from study.reporting.render.folder import write_report
from study.running.run_names import COMMITTED
from study.running.workflow import Resources, execute
from study.studies.request import Request, prepare
from study.studies.study_file import read_study

ROOT = Path(__file__).parent.parent


def main(name: str) -> None:
    start = time.perf_counter()
    scratch = Path(mkdtemp(prefix=f"{name}-"))  # removed only on success: it holds an hour's work
    print(f"Working in {scratch}")
    prepared = prepare(Request(*read_study(COMMITTED[name]), out=scratch))
    prepared = replace(prepared, run=replace(prepared.run, name=name))
    run = execute(prepared, scratch, Resources(command=f"tox -e {name}"))
    if not run.complete:
        sys.exit(f"The committed run was left as it is: {run.trial_counts()}")
    contents = contents_of(run)
    write_report(contents, scratch, brief=name != "reference")  # to keep clones small
    for top in ("results", "reports"):
        shutil.rmtree(ROOT / top / name, ignore_errors=True)
        made = scratch / top / name
        shutil.copytree(made, ROOT / top / name, ignore=shutil.ignore_patterns("*.lock"))
    shutil.rmtree(scratch)
    print(*contents.answer, f"{time.perf_counter() - start:.0f} s in all", sep="\n")


if __name__ == "__main__":
    main(sys.argv[1])
