"""The section with a folded panel for each dataset: its tuning, confusion matrices and trials."""

from collections.abc import Iterator, Sequence

from study.analysis.comparison import Comparison
from study.analysis.evidence import Evidence
from study.core.files import file_stem
from study.core.wording import counted
from study.reporting.figures.style import Figure, Styles
from study.reporting.figures.tuning import tuning_figures
from study.reporting.findings import Findings
from study.reporting.report import (
    Block,
    Group,
    Section,
    note,
    tiled,
)
from study.reporting.sections.own_results import panel_figures
from study.reporting.tables import dataset_details as details
from study.reporting.text.inputs import input_note


def each_dataset(found: Findings, results: Sequence[Section], brief: bool) -> Section:
    """The section of panels. A brief report goes without, since this is most of a large one."""
    names = {section.name for section in results}
    panels = [] if brief else [_panel(found, *place, names) for place in _numbered_datasets(found)]
    return Section("details", "Each dataset", panels)


def dataset_anchors(found: Findings) -> dict[str, str]:
    """The anchor of each dataset's panel, by the dataset's name."""
    return {name: f"dataset-{place}" for place, name, _ in _numbered_datasets(found)}


def _numbered_datasets(found: Findings) -> Iterator[tuple[int, str, Comparison]]:
    """Each dataset's number and name, with the first comparison that includes it."""
    for place, name in enumerate(found.evidence.datasets(), start=1):
        if comparison := next((c for c in found.comparisons.values() if name in c.datasets), None):
            yield place, name, comparison


def _panel(
    found: Findings, place: int, name: str, comparison: Comparison, sections: set[str]
) -> Group:
    more = [
        figure
        for experiment, other in found.comparisons.items()
        for figure in panel_figures(other, name, found.styles, f"results-{experiment}" in sections)
    ]
    blocks = [
        *tuning_blocks(comparison, name, place, found.styles, more),
        *confusion_blocks(comparison, name),
        trials_block(found.evidence, name),
    ]
    return Group(blocks, "panel", name, f"dataset-{place}")


def tuning_blocks(
    comparison: Comparison, name: str, place: int, styles: Styles, more: Sequence[Figure] = ()
) -> list[Block]:
    """One dataset's tuning plots, any `more` figures, and the table of chosen hyperparameters."""
    figures = tuning_figures(comparison, name, f"{place:02}-{file_stem(name)[:30]}", styles)
    return [*tiled([*figures, *more]), details.choices_table(comparison, name)]


def confusion_blocks(comparison: Comparison, name: str) -> list[Block]:
    """Each learner's confusion matrix on one dataset, under a note on how rows were counted."""
    if not (confusions := list(details.confusion_tables(comparison, name))):
        return []
    is_retested = comparison.evidence.repeats([name])[1] > 1
    shared = (
        " A row that was tested several times counts once, shared among its predictions, and the "
        "cells are rounded."
    )
    opening = (
        f"Confusion matrices, over the test rows of all splits.{shared if is_retested else ''}"
    )
    used = input_note(comparison.evidence, comparison.experiment)
    return [note(f"{opening} {used}"), Group(confusions, "confusions")]


def trials_block(evidence: Evidence, name: str) -> Group:
    """The folded table of every trial on one dataset."""
    trials = details.trials_table(evidence, name)
    return Group([trials], "more trials", f"All {counted(len(trials.rows), 'trial')}")
