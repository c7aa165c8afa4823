"""The section with the methods for a paper, the credits and BibTeX, and how the run was made."""

from collections.abc import Sequence
from typing import Any

from study.core.checks import messages
from study.core.dataset import Dataset
from study.core.wording import duration
from study.data.packaged.catalog import UCI_LICENCE, Entry, citations, is_from_uci
from study.reporting.findings import Findings
from study.reporting.render.latex import escape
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
from study.reporting.text.checks import solver_checks
from study.reporting.text.methods import methods_paragraph
from study.reporting.text.other_splits import other_splits_methods
from study.studies.run import Run

HOLM_BIBTEX = """@article{holm1979simple,
  author  = {Holm, Sture},
  title   = {A Simple Sequentially Rejective Multiple Test Procedure},
  journal = {Scandinavian Journal of Statistics},
  volume  = {6},
  number  = {2},
  pages   = {65--70},
  year    = {1979}
}"""


TABARENA_BIBTEX = """@inproceedings{erickson2025tabarena,
  author    = {Erickson, Nick and Purucker, Lennart and Tschalzev, Andrej and
               Holzm{\\"u}ller, David and Desai, Prateek Mutalik and Salinas, David and
               Hutter, Frank},
  title     = {{TabArena}: A Living Benchmark for Machine Learning on Tabular Data},
  booktitle = {Advances in Neural Information Processing Systems},
  year      = {2025}
}"""
Cited = Dataset | Entry


def bibtex(datasets: Sequence[Cited], works: list[str]) -> str:
    """The BibTeX entries of the `works`, followed by one for each dataset that has a DOI."""
    by_doi = {dataset.doi: _bibtex_entry(dataset) for dataset in datasets if dataset.doi}
    return "\n\n".join([*works, *by_doi.values()]) + "\n"


def _bibtex_entry(dataset: Cited) -> str:
    """A dataset's entry, looked up by DOI, which a stored run keeps whatever the dataset's name."""
    known = citations().get(dataset.doi, {})
    authors = filter(None, known.get("authors", "").split(";"))
    fields = {
        # A person is "Family, Given". Braces keep BibTeX from splitting a group's name.
        "author": " and ".join(escape(a) if "," in a else f"{{{escape(a)}}}" for a in authors),
        "title": f"{{{escape(known.get('title', dataset.name))}}}",
        "howpublished": escape(known.get("published_in", "")),
        "year": known.get("year", ""),
        "doi": dataset.doi,
    }
    ascii_name = dataset.name.encode("ascii", "ignore").decode()
    key = "".join(filter(str.isalnum, ascii_name)) or dataset.doi[-6:]
    body = ",\n".join(f"  {field:12} = {{{value}}}" for field, value in fields.items() if value)
    return f"@misc{{{key},\n{body}\n}}"


def methods(
    found: Findings, own_rules: str = "", more: Sequence[Block] = (), works: Sequence[str] = ()
) -> Section:
    """The section of methods. A layout can add sentences, blocks after them, and BibTeX entries."""
    run, evidence = found.run, found.evidence
    unfinished = "" if run.is_finished else f"[{found.caveat} What follows is the plan.]"
    facts = [f"Seed {run.study.protocol.seed}, engine {run.study.protocol.engine}."]
    paragraphs = [methods_paragraph(evidence, own_rules), " ".join(other_splits_methods(evidence))]
    blocks = [
        Methods("\n\n".join(filter(None, [unfinished, *paragraphs]))),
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
