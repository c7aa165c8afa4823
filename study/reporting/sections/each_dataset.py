"""One folded panel a dataset: how tuning went, what was confused, and every trial."""

from collections.abc import Iterator, Sequence

from study.analysis.comparison import Comparison
from study.core.files import file_stem
from study.core.wording import counted
from study.reporting.figures.tuning import tuning_figures
from study.reporting.findings import Findings
from study.reporting.report import (
    Block,
    Group,
    Section,
    note,
)
from study.reporting.sections.own_results import panel_figures
from study.reporting.tables import dataset_details as details
from study.reporting.text.inputs import input_note


def each_dataset(found: Findings, results: Sequence[Section], brief: bool) -> Section:
    """A brief report goes without, since this is most of a large one."""
    names = {section.name for section in results}
    panels = [] if brief else [_panel(found, *place, names) for place in _places(found)]
    return Section("details", "Each dataset", panels)


def dataset_anchors(found: Findings) -> dict[str, str]:
    return {name: f"dataset-{place}" for place, name, _ in _places(found)}


def _places(found: Findings) -> Iterator[tuple[int, str, Comparison]]:
    for place, name in enumerate(found.evidence.datasets(), start=1):
        if comparison := next((c for c in found.comparisons.values() if name in c.datasets), None):
            yield place, name, comparison


def _panel(
    found: Findings, place: int, name: str, comparison: Comparison, sections: set[str]
) -> Group:
    figures = [*tuning_figures(comparison, name, f"{place:02}-{file_stem(name)[:30]}", found.looks)]
    for experiment, other in found.comparisons.items():
        figures += panel_figures(other, name, found.looks, own=f"results-{experiment}" in sections)
    blocks: list[Block] = [Group(figures, "tiles"), details.choices_table(comparison, name)]
    if confusions := list(details.confusion_tables(comparison, name)):
        used = input_note(found.evidence, comparison.experiment)
        blocks += [note(f"Confusion matrices. {used}"), Group(confusions, "confusions")]
    trials = details.trials_table(found.evidence, name)
    blocks.append(Group([trials], "more trials", f"All {counted(len(trials.rows), 'trial')}"))
    return Group(blocks, "panel", name, f"dataset-{place}")
