"""What each command asks of the Python API, and what it prints. Each gives the exit status."""

import sys
import webbrowser
from dataclasses import asdict
from itertools import islice
from pathlib import Path
from typing import Any

import study as api
from study.cli.options import DataOptions, FileOptions, OutputOptions, RunOptions, StudyOptions
from study.cli.score_options import ScoreOptions
from study.core.errors import StudyError

MOST_REASONS = 5
LISTS = ("datasets", "learners", "preprocessing", "experiments", "split", "drop")  # written as a,b


def _keywords(*groups: Any, **more: Any) -> dict[str, Any]:
    """Options have the names of the API's keywords."""
    keywords = {key: value for group in groups for key, value in asdict(group).items()} | more
    for key in LISTS:
        if isinstance(keywords.get(key), str):
            keywords[key] = [name.strip() for name in keywords[key].split(",") if name.strip()]
            if not keywords[key]:
                raise StudyError(f"--{key} needs at least one name.")
    return keywords


def _report_failures(result: api.Result) -> int:
    for reason, count in islice(result.failures.items(), MOST_REASONS):
        print(f"{count} failed, {reason}", file=sys.stderr)
    if result.failures:
        print("The same command tries them again, and `status` lists them all.", file=sys.stderr)
    return int(bool(result.failures))


def _conclude(result: api.Result, out: Path, show: bool) -> int:
    code = _report_failures(result)
    _point_to(out / "reports" / result.name / "index.html", show)
    return code


def _point_to(page: Path, show: bool) -> None:
    print(f"Report: {page}")
    if show:
        webbrowser.open(page.resolve().as_uri())


def run_everything(study: StudyOptions, run: RunOptions, output: OutputOptions, show: bool) -> int:
    result = api.run_study(**_keywords(study, run, output, report=True))
    return _conclude(result, output.out, show)


def run_trials(
    study: StudyOptions,
    run: RunOptions,
    output: OutputOptions,
    experiments: list[str] | None,
    dry_run: bool,
) -> int:
    keywords = _keywords(study, run, output, experiments=experiments, dry_run=dry_run, add=True)
    result = api.run_study(**keywords)
    if dry_run:
        return 0
    print(f"Scores: {output.out / 'results' / result.name / 'scores.csv'}")
    return _report_failures(result)


def compare(
    reading: DataOptions, run: RunOptions, output: OutputOptions, show: bool, **more: Any
) -> int:
    result = api.compare(**_keywords(reading, run, output, report=True, **more))
    return 0 if more["dry_run"] else _conclude(result, output.out, show)


def analyse(scores: str, options: ScoreOptions, output: OutputOptions, show: bool) -> int:
    analysis = api.analyse(scores, **_keywords(options, output, report=True))
    _point_to(output.out / "reports" / analysis.name / "index.html", show)
    return 0


def fetch(study: StudyOptions, output: OutputOptions) -> int:
    print(f"Cache: {api.fetch(**_keywords(study), out=output.out)}")
    return 0


def stored(run: str | None, study: str | None, quick: bool, output: OutputOptions) -> api.Result:
    return api.load(run or output.name, output.out, study=study, quick=quick)


def tables(result: api.Result, out: Path) -> int:
    if result.has_outdated_report(out):
        print("The HTML report was out of date, so it is updated too.")
    print("\n".join(filter(None, [result.caveat, f"Tables: {result.write_tables(out)}"])))
    return 0


def report(result: api.Result, out: Path, show: bool, brief: bool) -> int:
    _point_to(result.report(out, brief=brief), show)
    return 0


def export(what: str, result: api.Result, out: Path) -> int:
    write = result.export_splits if what == "splits" else result.export_predictions
    print(f"{what.capitalize()}: {write(out)}")
    return 0


def fit(
    result: api.Result, learner: str | None, dataset: str | None, output: Path | None, out: Path
) -> int:
    output = output or out / "results" / result.name / "model.skops"
    api.fit(result, learner, dataset=dataset, output=output)
    print(f"Model: {output}\nCard: {output.with_suffix('.card.md')}")
    return 0


def predict(model: Path, data: Path, opening: FileOptions, output: Path | None, trust: bool) -> int:
    output = output or Path(f"{data.stem}-predictions.csv")
    api.predict(model, data, output=output, trust=trust, **asdict(opening))
    print(f"Predictions: {output}")
    return 0


def status(result: api.Result) -> int:
    for place, (name, done, missing, failed) in enumerate(result.status.itertuples()):
        subject = f"  {name}" if place else f"Run {result.name!r}"
        print(f"{subject}: {done} done, {missing} missing, {failed} failed")
    for reason, count in result.failures.items():
        print(f"{count} failed, {reason}")
    return 0


def list_all() -> int:
    shipped = api.available()
    print("Datasets")
    for row in shipped["datasets"].fillna(0).itertuples():
        size = f"{row.rows:>6} rows {row.attributes:>3} attributes"
        print(f"  {row.number or '':>2} {row.name:<21}{row.task:<11}{size}")
    for kind in ("learners", "studies"):
        print(f"\n{kind.capitalize()}")
        for row in shipped[kind].itertuples():
            print(f"  {row.name:<22}{row.about}")
    return 0
