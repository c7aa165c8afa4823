"""Makes a committed run from nothing, and then its report and the index of the three.

Run it as `tox -e reference`, `tox -e reference-wide` or `tox -e reference-stability`. With
`-- --report` it computes nothing, and starts from the run's store in results/.
"""

import json
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path
from tempfile import mkdtemp

from study.options.runs import Computing, StudyOptions
from study.reporting.findings import Findings
from study.reporting.layouts.run_report import run_report
from study.reporting.render.folder import PAGE, write_report
from study.reporting.render.page import page_of
from study.reporting.report import Bullets, Report, Section, link, note
from study.reporting.tables.table import Entry, Table, count_entry, number_headings, text_headings
from study.reporting.text.related_runs import TITLES, standing
from study.running.stored_runs import load_run
from study.running.workflow import Resources, execute
from study.studies.committed import VERDICTS, committed_verdicts
from study.studies.committed_names import COMMITTED
from study.studies.request import prepare, study_request
from study.studies.study_file import read_study

ROOT = Path(__file__).parent.parent
QUESTIONS = {
    "paper": "What does the paper's procedure give on our datasets?",
    "wide": "Would other datasets give other verdicts?",
    "stability": "Would other seeds, or other readings of the paper, give other verdicts?",
}


def compute(name):
    scratch = Path(mkdtemp(prefix=f"{name}-"))  # removed only on success: it holds an hour's work
    print(f"Working in {scratch}")
    prepared = prepare(study_request(StudyOptions(study=COMMITTED[name], out=scratch)))
    prepared = replace(prepared, run=replace(prepared.run, name=name))
    run = execute(prepared, scratch, Resources(Computing(), verbose=True, command=f"tox -e {name}"))
    if not run.complete:
        sys.exit(f"The committed run was left as it is: {run.trial_counts()}")
    made, kept = (top / "results" / name for top in (scratch, ROOT))
    shutil.rmtree(kept, ignore_errors=True)
    shutil.copytree(made, kept, ignore=shutil.ignore_patterns("*.lock"))
    shutil.rmtree(scratch)


def keep_verdicts(study, found):
    """The other two reports quote them. If they change, write those again with --report."""
    otherwise = {claim.default.number: claim.other_verdicts for claim in found.stability.claims}
    own = [{"verdict": c.verdict, "otherwise": otherwise.get(c.number, {})} for c in found.claims]
    kept = json.dumps(committed_verdicts() | {study: own}, indent=1)
    VERDICTS.write_text(kept + "\n", encoding="utf-8", newline="\n")
    committed_verdicts.cache_clear()


def write_index():
    runs = [[link(TITLES[s], f"{run}/{PAGE}"), f". {QUESTIONS[s]}"] for run, s in COMMITTED.items()]
    rows = [
        [count_entry(number), Entry(claim["text"]), *(Entry(standing(s, number)) for s in TITLES)]
        for number, claim in enumerate(read_study("paper")[0]["claims"], start=1)
    ]
    headings = [*number_headings("No."), *text_headings("The paper's claim", *TITLES.values())]
    claims = Table("claims", "Each claim's verdict in the three", headings, rows, is_small=True)
    meaning = note("“Consistent” means that no difference was found, not that there is none.")
    sections = [
        Section("reports", "The three reports", [Bullets(runs)]),
        Section("verdicts", "Verdicts", [claims, meaning]),
    ]
    report = Report(
        "Random forest against SVM", ["A replication of Huang and Zha (2012)"], sections
    )
    page = page_of(report, {}, "", ROOT / "reports")
    (ROOT / "reports" / PAGE).write_text(page, encoding="utf-8", newline="\n")


def main(name, *options):
    start = time.perf_counter()
    if "--report" not in options:
        compute(name)
    found, folder = Findings(load_run(ROOT, name)), ROOT / "reports" / name
    keep_verdicts(COMMITTED[name], found)
    shutil.rmtree(folder, ignore_errors=True)
    # To keep clones small. The page itself gives every figure in every format.
    write_report(run_report(found, brief=name != "reference"), folder)
    for pattern in ("*.svg", "[0-9]*.png", "*-roc*.png"):
        for file in folder.glob(f"figures/{pattern}"):
            file.unlink()
    write_index()
    print(*found.answer, f"{time.perf_counter() - start:.0f} s in all", sep="\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
