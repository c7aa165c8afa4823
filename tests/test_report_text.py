"""What the report says about a run is what the run did."""

import re
from dataclasses import replace

import numpy as np
import pytest
from support import ROOT, blobs, computed, planned, prepared_study, scripted

from study.analysis.evidence import Evidence
from study.core.wording import listing
from study.data.packaged.catalog import catalog, citations
from study.reporting.figures.style import Figure
from study.reporting.findings import Findings
from study.reporting.layouts.paper.headline import headline_note
from study.reporting.layouts.run_report import run_report
from study.reporting.render.latex import table_as_latex
from study.reporting.sections.claims import claim_tables
from study.reporting.sections.references import bibtex
from study.reporting.tables.dataset_details import choices_table, params_text
from study.reporting.text.methods import methods_paragraph
from study.reporting.text.notation import notation_of
from study.reporting.text.scorecard import reasons_of
from study.running.stored_runs import load_run


@pytest.fixture(scope="module")
def reference():
    return Findings(load_run(ROOT, "reference"))


def made_up(name):
    """A shipped study with random scores, on every measure that its claims use."""
    rng = np.random.default_rng(0)
    run = scripted(prepared_study(name).run, lambda _: rng.uniform(0.1, 0.4, 2))
    others = ("sse", "leaves", "out_of_bag_error", "out_of_bag_share", "balanced-accuracy")
    records = {
        key: replace(
            record,
            measures=record.measures | dict.fromkeys(others, rng.uniform()),
            predictions=rng.integers(2, size=2).tolist(),
        )
        for key, record in run.records.items()
    }
    return Findings(replace(run, records=records))


@pytest.mark.parametrize("name", ["paper", "ensembles", "regression", "remedies", "robustness"])
def test_a_claims_figure_follows_from_the_rows_of_its_evidence(name, reference):
    contents = reference if name == "paper" else made_up(name)
    for claim in contents.claims:
        assert reasons_of(contents.evidence, claim)
        for part, table in zip(claim.checks, claim_tables(contents, claim), strict=True):
            assert contents.figure_of(part) in table.notes[0]
            titles = [heading.title.split()[0] for heading in table.headings]
            column = titles.index("Difference") if part.check.second != 0 else 1
            differences = [row[column].number for row in table.rows if row[0].dataset]
            factor = notation_of(contents.evidence.measure(part.check.first)).factor
            assert np.mean(differences) == pytest.approx(part.estimate.mean * factor)
            assert contents.figure_of(part).startswith(table.rows[-1][column].text)


def test_the_headline_is_reconciled_with_tables_2_and_3(reference):
    tables = {table.name: table for table in run_report(reference).tables}
    *rows, means = tables["headline"].rows
    assert f"RF minus SVM is {means[3].text} points" in " ".join(reference.answer)
    note = headline_note(reference.evidence)
    assert means[3].text in note and means[6].text in note
    for row, papers in zip(rows, tables["table2"].rows + tables["table3"].rows, strict=True):
        for cell, before_and_after in ((row[4], papers[8:10]), (row[5], papers[10:12])):
            assert cell.number == pytest.approx(min(one.number for one in before_and_after))


def test_the_opening_quotes_each_claim_and_figures_name_their_input(reference):
    opening = re.sub(r"(CV|AUC) \([^)]*\)", r"\1", " ".join(reference.answer))
    assert all(claim.claim.text in opening for claim in reference.claims)
    blocks = [
        block for section in run_report(reference, brief=True).sections for block in section.blocks
    ]
    assert all(" input" in block.caption for block in blocks if isinstance(block, Figure))


def test_the_most_common_choice_is_one_that_a_split_made(reference):
    run = reference.run
    for name in reference.main.datasets:
        chosen = {params_text(run.record(cell)) for cell in run.plan if cell.dataset == name}
        rows = choices_table(reference.main, name).rows
        assert {row[2].text.rpartition(" (")[0] for row in rows} <= chosen


def test_the_methods_give_the_trees_that_were_grown(reference):
    run, text = reference.run, methods_paragraph(reference.evidence)
    counts = {run.record(cell).params["ntree"] for cell in run.plan if cell.learner == "rf"}
    assert f"ntree chosen were {listing(sorted(counts))}." in text and 150 in counts
    assert "each split took the one with the best CV score" in text
    assert "R's randomForest" in text and "scikit-learn" not in text
    assert "Friedman" not in text and "Platt" not in text
    older = replace(run, plan={c: replace(trial, revision=1) for c, trial in run.plan.items()})
    assert "rules of scikit-learn" in methods_paragraph(Evidence(older))


def test_the_methods_follow_the_protocol():
    datasets = [blobs(seed=i, name=f"d{i}") for i in range(6)]
    keys = {"learners": ["rf", "svm", "tree"], "protocol": {"engine": "sklearn", "explain": True}}
    text = methods_paragraph(Evidence(planned(datasets, repeats=1, **keys).run))
    for phrase in ("Friedman", "rules of scikit-learn", "Platt", "permuted among the held-out"):
        assert phrase in text


def test_the_methods_say_when_the_forest_could_not_use_its_out_of_bag_rows():
    few = {"rf": {"grid": {"ntree": [5, 10], "nodesize": [1]}}}
    data = replace(blobs(), groups=np.arange(120) // 2)
    run = computed(planned([data], learners=["rf"], learner=few, repeats=1, protocol={"folds": 2}))
    text = methods_paragraph(Evidence(run))
    assert "searched ntree (5 and 10)" in text and "out-of-bag" not in text


def test_datasets_are_cited_by_author_and_year(reference):
    assert set(citations()) == {entry.doi for entry in catalog().values()}
    entries = bibtex([*reference.run.datasets.values()], []).split("\n\n")
    assert [entry.split(",")[0] for entry in entries if "year" not in entry] == [
        "@misc{heartstatlog"
    ]
    assert "{Mowforth, P. and Shepherd, B.}" in entries[16] and "donor" not in "".join(entries)


def test_copied_latex_names_its_packages(reference):
    first_line = table_as_latex(run_report(reference, brief=True).tables[0]).splitlines()[0]
    assert first_line.startswith("%") and r"\usepackage{booktabs,graphicx}" in first_line
