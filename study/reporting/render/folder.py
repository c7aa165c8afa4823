"""A run's folder under reports/: table files, figure files and the page."""

import re
from base64 import b64encode
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from study.core.files import replace_files, require_writable, write_files
from study.core.trial import digest
from study.core.wording import counted
from study.data.description import remarks
from study.reporting.contents import Contents
from study.reporting.figures.style import Figure
from study.reporting.figures.tuning import tuning_figures
from study.reporting.render import latex
from study.reporting.render.figure_files import Files, render_all
from study.reporting.render.table_text import table_as_csv, table_as_markdown
from study.reporting.tables import dataset_details as details
from study.reporting.tables.table import Table
from study.reporting.text import inputs, methods, references
from study.reporting.text.phrases import repeats_text
from study.running.progress import duration

MOST_LISTED_FAILURES = 20


@dataclass(frozen=True)
class Panel:
    name: str
    anchor: str
    figures: list[Figure]
    choices: Table
    confusions: list[Table]
    trials: Table
    input_note: str


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:80]


def each_table(tables: list[Table]) -> dict[str, str]:
    files = {}
    for table in tables:
        stem = f"tables/{file_stem(table.name)}"
        files[f"{stem}.csv"] = table_as_csv(table)
        files[f"{stem}.md"] = table_as_markdown(table)
        files[f"{stem}.tex"] = latex.table_as_latex(table)
    return files | {"tables/tables.tex": latex.document(tables)}


def figure_files(drawn: dict[str, Files]) -> dict[str, bytes]:
    return {
        f"figures/{file_stem(name)}.{kind}": files[kind]
        for name, files in drawn.items()
        for kind in ("pdf", "png")
    }


def all_figures(contents: Contents, panels: list[Panel] | None = None) -> list[Figure]:
    panels = list(_panels(contents)) if panels is None else panels
    blocks = [block for section in contents.sections for block in section.blocks]
    return [b for b in blocks if isinstance(b, Figure)] + [f for p in panels for f in p.figures]


def table_files(contents: Contents) -> dict[str, str]:
    sentences = [*filter(None, [contents.caveat]), *contents.answer]
    return each_table(contents.tables) | {
        "tables/macros.tex": latex.macros(contents.main, contents.claims, sentences),
    }


def _stamp(contents: Contents) -> str:
    """The page carries it, to show which state of the run it was written from."""
    run = contents.run
    trials = [(trial.key, run.status(cell)) for cell, trial in run.plan.items()]
    return digest([trials, run.study.title, table_files(contents)])


def has_outdated_report(contents: Contents, out: Path) -> bool:
    page = out / "reports" / contents.run.name / "index.html"
    return page.is_file() and _stamp(contents).encode() not in page.read_bytes()


def write_tables(contents: Contents, out: Path) -> Path:
    """Only where no outdated page would stay beside them: see `has_outdated_report`."""
    folder = out / "reports" / contents.run.name
    write = write_files if (folder / "index.html").is_file() else replace_files
    write(folder, table_files(contents))
    return folder / "tables"


def write_report(contents: Contents, out: Path, brief: bool = False) -> Path:
    """A brief one has no section on each dataset, which is most of a large report."""
    folder = out / "reports" / contents.run.name
    require_writable(folder)
    panels = [] if brief else list(_panels(contents))
    drawn = render_all(all_figures(contents, panels))
    page = _page(contents, panels, {name: files["svg"] for name, files in drawn.items()})
    replace_files(folder, {**table_files(contents), **figure_files(drawn), "index.html": page})
    return folder / "index.html"


def _panels(contents: Contents) -> Iterator[Panel]:
    for place, name in enumerate(contents.evidence.datasets(), start=1):
        comparison = next((c for c in contents.comparisons.values() if name in c.datasets), None)
        if comparison:
            stem = f"{place:02}-{file_stem(name)[:30]}"
            yield Panel(
                name,
                f"dataset-{place}",
                [
                    *tuning_figures(comparison, name, stem, contents.looks),
                    *contents.panel_figures(name),
                ],
                details.choices_table(comparison, name),
                list(details.confusion_tables(comparison, name)),
                details.trials_table(contents.evidence, name),
                inputs.input_note(contents.evidence, comparison.experiment),
            )


def _data_uri(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def templates(drawings: dict[str, bytes]) -> Any:
    """The Jinja environment, given each figure's SVG."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    environment = Environment(
        loader=PackageLoader("study.reporting.render"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests |= {"table": lambda b: isinstance(b, Table)}
    environment.filters |= {
        "stem": file_stem,
        "counted": counted,
        "duration": duration,
        "latex": latex.table_as_latex,
        "csv_uri": lambda table: _data_uri("text/csv", table_as_csv(table).encode()),
        "svg_uri": lambda figure: _data_uri("image/svg+xml", drawings[figure.name]),
        "spans": lambda t: [(g, len(list(m))) for g, m in groupby(h.group for h in t.headings)],
    }
    return environment


def _page(contents: Contents, panels: list[Panel], drawings: dict[str, bytes]) -> str:
    environment, run, evidence = templates(drawings), contents.run, contents.evidence
    folds = {c.dataset: trial.protocol.folds for c, trial in run.default_plan.items()}
    datasets = [run.datasets[name] for name in evidence.datasets()]
    failures = [(cell, run.record(cell)) for cell in run.plan if run.status(cell) == "failed"]
    return environment.get_template("report.html").render(
        contents=contents,
        run=run,
        title=run.study.title or f"Comparison of learners: {run.name}",
        panels=panels,
        anchors={panel.name: panel.anchor for panel in panels},
        datasets=datasets,
        column_tables=[
            details.columns_table(d)
            for d in datasets
            # A packaged table that is taken as it is has nothing to show.
            if d.roles and (not d.doi or len(d.roles) > len(d.columns) + 1)
        ],
        remarks={
            d.name: remarks(
                evidence.resampling(d.name).dataset,
                evidence.resampling(d.name).test_share,
                folds.get(d.name, 0),
            )
            for d in datasets
        },
        failures=failures[:MOST_LISTED_FAILURES],
        repeats=repeats_text(evidence),
        stamp=_stamp(contents),
        methods=methods.methods_paragraph(evidence, contents.own_rules),
        terms=inputs.terms(evidence),
        solver_notes=methods.solver_notes(evidence),
        bibtex=references.bibtex(evidence, list(contents.works)),
    )
