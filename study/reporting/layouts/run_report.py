"""A run's report, in the layout that its study asks for."""

from dataclasses import replace

from study.core.wording import counted
from study.reporting.findings import Findings
from study.reporting.layouts import one_table
from study.reporting.layouts.benchmark import benchmark_report
from study.reporting.layouts.general import general_layout
from study.reporting.layouts.paper.layout import paper_layout
from study.reporting.render.latex import macros
from study.reporting.report import (
    Report,
    with_caveat,
)
from study.reporting.sections.each_dataset import dataset_anchors
from study.reporting.text.phrases import repeats_text


def run_report(found: Findings, brief: bool = False) -> Report:
    """Build a run's report. A `brief` one leaves out the details of each dataset."""
    if found.board:
        return benchmark_report(found.board, found.run)
    run, layout = found.run, paper_layout if found.follows_paper else general_layout
    facts, more_tables = [counted(len(run.datasets), "dataset")], []
    if is_one_table := one_table.applies_to(found):
        layout, facts = one_table.one_table_layout, one_table.one_table_facts(found)
        more_tables = [replace(t, caveat=found.caveat) for t in one_table.tables_by_dataset(found)]
    sections = [
        replace(section, blocks=with_caveat(section.blocks, found.caveat))
        for section in layout(found, brief)
        if section.blocks
    ]
    # The macros count toward whether a page is out of date, so they have one spelling.
    sentences = [*filter(None, [found.caveat]), *found.answer_for_files]
    return Report(
        title=run.study.title or f"Comparison of learners: {run.name}",
        facts=[
            f"Run “{run.name}”",
            *facts,
            counted(len(run.learners), "learner"),
            repeats_text(found.evidence),
            counted(run.trial_counts()["ok"], "trial"),
        ],
        sections=sections,
        state=[[(t.key, run.status(cell)) for cell, t in run.plan.items()], run.study.title],
        more_files={"tables/macros.tex": macros(found.main, found.claims, sentences)},
        dataset_anchors={} if brief or is_one_table else dataset_anchors(found),
        more_tables=more_tables,
    )
