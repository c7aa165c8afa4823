"""The methods to paste into a paper, the credits, and how the run was made."""

from collections.abc import Sequence
from typing import Any

from study.core.checks import messages
from study.core.wording import duration
from study.data.packaged.catalog import UCI_LICENCE, is_from_uci
from study.reporting.findings import Findings
from study.reporting.report import (
    Block,
    Bullets,
    Code,
    Group,
    Line,
    Methods,
    Section,
    Subheading,
    bold,
    code,
    link,
)
from study.reporting.sections.references import HOLM_BIBTEX, Cited, bibtex
from study.reporting.text.checks import solver_checks
from study.reporting.text.methods import methods_paragraph
from study.studies.run import Run


def methods(
    found: Findings, own_rules: str = "", more: Sequence[Block] = (), works: Sequence[str] = ()
) -> Section:
    """The section of methods. A layout can add sentences, blocks after them, and BibTeX entries."""
    run, evidence = found.run, found.evidence
    unfinished = "" if run.is_finished else f"[{found.caveat} What follows is the plan.]"
    facts = [f"Seed {run.study.protocol.seed}, engine {run.study.protocol.engine}."]
    blocks = [
        Methods("\n\n".join(filter(None, [unfinished, methods_paragraph(evidence, own_rules)]))),
        *more,
        *credits_and_bibtex([run.datasets[name] for name in evidence.datasets()], works),
        *how_it_was_made(run, facts + messages(solver_checks(evidence))),
    ]
    return Section("methods", "Methods", blocks)


def credits_and_bibtex(datasets: Sequence[Cited], works: Sequence[str]) -> list[Block]:
    """The datasets' credits and licences, and BibTeX for them and for the other `works`."""
    credits: list[Line] = [
        [
            bold(f"{dataset.name}:"),
            f" {dataset.credit}. ",
            link(f"doi:{dataset.doi}", f"https://doi.org/{dataset.doi}") if dataset.doi else "",
        ]
        for dataset in datasets
        if dataset.credit
    ]
    if any(is_from_uci(dataset.doi) for dataset in datasets):
        name, address = UCI_LICENCE
        credits.append(
            [
                f"Tables from the UCI Machine Learning Repository are under the licence {name}, ",
                link(address, address),
                ". study's copies are reformatted, and some leave out columns.",
            ]
        )
    credited: list[Block] = [Subheading("Data credits"), Bullets(credits, "remarks")]
    return [
        *(credited if credits else []),
        Group([Code(bibtex(datasets, [*works, HOLM_BIBTEX]))], "more", "BibTeX"),
    ]


def how_it_was_made(run: Run, notes: Sequence[str] = ()) -> list[Block]:
    """A list of the commands that made the run, each with its time, machine and versions."""
    made = [*map(_invocation, run.invocations), *([note] for note in notes)]
    return [Subheading("How this run was made"), Bullets(made)]


def _invocation(call: dict[str, Any]) -> Line:
    took = f", {duration(call['seconds'])}" if call["seconds"] else ""
    versions = ", ".join(f"{name} {version}" for name, version in call["versions"].items())
    return [
        code(call["command"]),
        f", started {call['started'][:16].replace('T', ' ')} UTC{took}, workers: "
        f"{call['workers']}, on {call['machine']}. Versions: {versions}.",
    ]
