"""The methods to paste into a paper, the credits, and how the run was made."""

from collections.abc import Sequence
from typing import Any

from study.core.wording import duration
from study.reporting.findings import Findings
from study.reporting.report import (
    Block,
    Bullets,
    Group,
    Line,
    Section,
    Subheading,
    ToPaste,
    bold,
    code,
    link,
)
from study.reporting.sections.references import HOLM_BIBTEX, bibtex
from study.reporting.text.methods import methods_paragraph, solver_notes


def methods(
    found: Findings, own_rules: str = "", more: Sequence[Block] = (), works: Sequence[str] = ()
) -> Section:
    """A layout can add sentences, blocks that follow them, and BibTeX entries."""
    run, evidence = found.run, found.evidence
    blocks: list[Block] = [ToPaste(methods_paragraph(evidence, own_rules)), *more]
    credits: list[Line] = [
        [
            bold(f"{dataset.name}:"),
            f" {dataset.credit}. ",
            link(f"doi:{dataset.doi}", f"https://doi.org/{dataset.doi}") if dataset.doi else "",
        ]
        for dataset in map(run.datasets.__getitem__, evidence.datasets())
        if dataset.credit
    ]
    if credits:
        blocks += [Subheading("Data credits"), Bullets(credits, "remarks")]
    facts = [f"Seed {run.study.protocol.seed}, engine {run.study.protocol.engine}."]
    made = [
        *map(_invocation, run.invocations),
        *([text] for text in facts + solver_notes(evidence)),
    ]
    blocks += [
        Group([ToPaste(bibtex(evidence, [*works, HOLM_BIBTEX]), is_code=True)], "more", "BibTeX"),
        Subheading("How this run was made"),
        Bullets(made),
    ]
    return Section("methods", "Methods", blocks)


def _invocation(call: dict[str, Any]) -> Line:
    took = f", {duration(call['seconds'])}" if call["seconds"] else ""
    versions = ", ".join(f"{name} {version}" for name, version in call["versions"].items())
    return [
        code(call["command"]),
        f", started {call['started'][:16].replace('T', ' ')} UTC{took}, workers: "
        f"{call['workers']}, on {call['machine']}. Versions: {versions}.",
    ]
