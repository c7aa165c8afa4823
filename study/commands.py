"""What each command does, and what it prints. Each gives the exit status."""

import shlex
import sys
import webbrowser
from collections import Counter
from dataclasses import asdict, replace
from pathlib import Path

from study.data.loading import load_all
from study.data.packaged import catalog
from study.data.source import default_name, is_file
from study.data.summary import what_was_read
from study.errors import StudyError
from study.files import require_writable
from study.learners.registry import LEARNERS
from study.options import How, Reading, Where, Which
from study.reporting.contents import Contents
from study.reporting.output import write_report, write_tables
from study.reporting.splits_export import export_splits
from study.request import Prepared, Request, defined_study, narrowed, prepare, quick_name
from study.running.run import Run, load_run, run_names
from study.study_file import Table, comparison_study, read_study, shipped_studies
from study.workflow import Resources, dry_run, execute

MOST_REASONS = 5


def _names(listed: str | None, option: str) -> list[str] | None:
    if listed is None:
        return None
    if names := [name.strip() for name in listed.split(",") if name.strip()]:
        return names
    raise StudyError(f"{option} needs at least one name.")


def _request(table: Table, folder: Path, how: How, where: Where) -> Request:
    return Request(
        table,
        folder,
        name=where.name,
        quick=how.quick,
        out=where.out,
        source=how.source,
        protocol={"seed": how.seed, "folds": how.folds, "engine": how.engine},
        forest_tuning=how.forest_tuning,
        learners=_names(how.learners, "--learners"),
        repeats=how.repeats,
    )


def _study_request(which: Which, how: How, where: Where) -> Request:
    request = _request(*read_study(which.study), how, where)
    return replace(request, datasets=_names(which.datasets, "--datasets"))


def _resources(how: How) -> Resources:
    command = shlex.join(["python", "-m", "study", *sys.argv[1:]])
    return Resources(how.jobs, how.scheduler, how.timeout, bar=sys.stdout.isatty(), command=command)


def _prepare(request: Request, describe_all: bool = False) -> Prepared:
    prepared = prepare(request)
    for dataset in prepared.run.datasets.values():
        if describe_all or not dataset.doi:
            print("\n".join(what_was_read(dataset)))
    return prepared


def _finish(prepared: Prepared, how: How, show: bool) -> int:
    require_writable(prepared.out / "reports" / prepared.run.name)
    run = execute(prepared, _resources(how))
    code = _report_failures(run, prepared)
    contents = Contents(run)
    page = write_report(contents, prepared.out)
    print("\n".join(["", *filter(None, [contents.caveat]), *contents.answer]))
    _point_to(page, show)
    return code


def _point_to(page: Path, show: bool) -> None:
    print(f"Report: {page}")
    if show:
        webbrowser.open(page.resolve().as_uri())


def _failures(run: Run) -> Counter[str]:
    failed = {t.key: (s, run.record(s)) for s, t in run.plan.items() if run.status(s) == "failed"}
    return Counter(f"{s.learner} on {s.dataset}: {r.error}" for s, r in failed.values() if r)


def _report_failures(run: Run, prepared: Prepared) -> int:
    failures = _failures(replace(run, plan=prepared.run.plan))
    for reason, count in failures.most_common(MOST_REASONS):
        print(f"{count} failed, {reason}", file=sys.stderr)
    if failures:
        print("The same command tries them again, and `status` lists them all.", file=sys.stderr)
    return int(bool(failures))


def run_everything(which: Which, how: How, where: Where, show: bool) -> int:
    return _finish(_prepare(_study_request(which, how, where)), how, show)


def run_trials(
    which: Which, how: How, where: Where, experiments: list[str] | None, dry: bool
) -> int:
    prepared = _prepare(replace(_study_request(which, how, where), experiments=experiments))
    if dry:
        dry_run(prepared, _resources(how))
        return 0
    code = _report_failures(execute(prepared, _resources(how)), prepared)
    print(f"Scores: {prepared.folder / 'scores.csv'}")
    return code


def _sources(data: list[str], reading: Reading) -> list[Table]:
    """The options are for the user's own data, or for all if all of it is packaged."""
    options = {key: value for key, value in asdict(reading).items() if value is not None}
    data = list(dict.fromkeys(data))
    own = [item for item in data if item not in catalog()] or data
    if reading.test and len(own) > 1:
        raise StudyError("--test goes with one training file. For several, use a study file.")
    stems = Counter(map(default_name, data))
    return [
        {"data": item}
        | (options if item in own else {})
        | ({"name": item} if is_file(item) and stems[default_name(item)] > 1 else {})
        for item in data
    ]


def compare(
    data: list[str],
    reading: Reading,
    how: How,
    where: Where,
    metric: str | None,
    experiments: str | None,
    dry: bool,
    show: bool,
) -> int:
    packaged_tasks = {catalog()[item].task for item in data if item in catalog()}
    regression = reading.task == "regression" or packaged_tasks == {"regression"}
    more = _names(experiments, "--experiments") or []
    table = comparison_study(
        where.name or default_name(next(filter(is_file, data), data[0])),
        _names(how.learners, "--learners"),
        regression,
        more,
        datasets=_sources(data, reading),
        protocol={"metric": metric and metric.lower().replace("_", "-").replace(" ", "-")},
        **({"repeats": how.repeats} if how.repeats else {}),
    )
    prepared = _prepare(_request(table, Path(), how, where), describe_all=True)
    for name in set(more) - {slot.experiment for slot in prepared.run.plan}:
        raise StudyError(f"The experiment {name} does not apply to any of these datasets.")
    if dry:
        dry_run(prepared, _resources(how))
        return 0
    return _finish(prepared, how, show)


def fetch(which: Which, where: Where) -> int:
    request = _study_request(which, How(), where)
    sources = [
        source
        for source in narrowed(defined_study(request), request).datasets
        if not (is_file(source.data) and Path(source.data).suffix)
    ]
    local = [s for s in sources if s.data in catalog() and catalog()[s.data].openml_id is None]
    for source in local:
        print(f"{source.data}: packaged only, nothing to fetch")
    cache = where.out / "data_cache"
    for datasets in load_all([s for s in sources if s not in local], "openml", cache).values():
        for dataset in datasets:
            print(f"{dataset.name}: {len(dataset.y)} rows, fingerprint {dataset.fingerprint}")
    print(f"Cache: {cache}")
    return 0


def stored(run: str | None, study: str | None, quick: bool, where: Where) -> Run:
    """The run that is named, else the study's, else the only one that there is."""
    name = run or where.name
    if name is None:
        name = str(read_study(study or "paper")[0]["name"])
        name = quick_name(where.out, name) if quick else name
        others = [other for other in run_names(where.out) if other != "reference"]
        if not (study or quick) and len(others) == 1:
            name = others[0]
    return load_run(where.out, name)


def tables(run: Run, where: Where) -> int:
    contents = Contents(run)
    folder = write_tables(contents, where.out)
    print("\n".join(filter(None, [contents.caveat, f"Tables: {folder}"])))
    return 0


def report(run: Run, where: Where, show: bool) -> int:
    _point_to(write_report(Contents(run), where.out), show)
    return 0


def export(run: Run, where: Where) -> int:
    print(f"Splits: {export_splits(run, where.out)}")
    return 0


def status(run: Run) -> int:
    def line(name: str, part: Run) -> str:
        counts = part.trial_counts()
        return (
            f"{name}: {counts['ok']} done, {counts['missing']} missing, {counts['failed']} failed"
        )

    print(line(f"Run {run.name!r}", run))
    for experiment in dict.fromkeys(slot.experiment for slot in run.plan):
        plan = {slot: trial for slot, trial in run.plan.items() if slot.experiment == experiment}
        print(line(f"  {experiment}", replace(run, plan=plan)))
    for reason, count in _failures(run).most_common():
        print(f"{count} failed, {reason}")
    return 0


def list_all() -> int:
    print("Datasets")
    for entry in catalog().values():
        size = f"{entry.rows:>6} rows {entry.features:>3} attributes"
        print(f"  {entry.number or '':>2} {entry.name:<19}{entry.task:<11}{size}")
    print("\nLearners")
    for learner in LEARNERS.values():
        print(f"  {learner.name:<22}{learner.about}")
    print("\nStudies")
    for name in shipped_studies():
        print(f"  {name:<22}{read_study(name)[0]['title']}")
    return 0
