"""The study on 60 datasets: its plan, its draws of 20, and its table of who wins where."""

from collections import Counter

import numpy as np
import pytest
from scipy import stats
from support import ROOT

import study
from study.analysis.claims import judged_by, verdicts_on_draws
from study.data.packaged.catalog import catalog
from study.reporting.findings import Findings
from study.reporting.layouts.paper.wide import wide_sections
from study.stats.paired_tests import Estimate
from study.studies.study_file import read_study, validate

WIDE, PAPER = (validate(read_study(name)[0]) for name in ("wide", "paper"))


@pytest.fixture(scope="module")
def reference():
    return study.load("reference", ROOT)


def test_it_has_the_papers_claims_on_thirty_datasets_of_each_task():
    tasks = Counter(catalog()[source.data].task for source in WIDE.datasets)
    assert tasks == {"binary": 30, "multiclass": 30}
    assert WIDE.claims == PAPER.claims and len(PAPER.datasets) == 20
    assert not WIDE.experiment["noise"].skip_datasets


@pytest.mark.slow
def test_draws_agree_with_scipys_permutation_test(reference, monkeypatch):
    monkeypatch.setattr("study.analysis.claims.PER_TASK", 8)
    counts = verdicts_on_draws(Findings(reference._run).evidence, draws=30)
    scores = reference.scores.query(
        "experiment == 'generalisation' and preprocessing != 'standardised'"
    )
    best = scores.groupby(["dataset", "learner", "preprocessing"]).cv_score.mean().unstack()
    best = best.min(axis=1).unstack()
    binary = sorted(name for name in best.index if catalog()[name].task == "binary")
    rng, significant = np.random.default_rng(0), 0
    for _ in range(30):
        chosen = rng.permutation(binary)[:8]
        rng.permutation(binary)  # the draw of multiclass datasets
        gaps = (best.rf - best.svm)[chosen].to_numpy()
        test = stats.permutation_test((gaps,), np.mean, permutation_type="samples")
        significant += test.pvalue <= 0.05
    assert 0 < significant < 30
    assert counts[4] == {"contradicted": significant, "consistent": 30 - significant}


def test_wins_by_trait_count_each_dataset_once(reference):
    contents = Findings(reference._run)
    no_draws, where = wide_sections(contents.main, contents.claims)
    assert "more than 10 datasets" in no_draws.blocks[0]
    rows = {(r[0].text, r[1].text): [e.number for e in r[2:]] for r in where.blocks[0].rows}
    entries = [catalog()[source.data] for source in PAPER.datasets]
    assert rows["Rows", "under 300"][0] == sum(entry.rows < 300 for entry in entries)
    assert rows["Categorical attributes", "none"][0] == sum(not e.categorical for e in entries)
    scores = reference.scores.query(
        "experiment == 'generalisation' and preprocessing != 'standardised'"
    )
    binary = scores[[catalog()[name].task == "binary" for name in scores.dataset]]
    binary = binary.sort_values("preprocessing", ascending=False)  # scaled wins a tie
    chosen = binary.loc[binary.groupby(["dataset", "learner", "repeat"]).cv_score.idxmin()]
    means = chosen.groupby(["dataset", "learner"]).test_score.mean().unstack()
    wins = [(means.rf < means.svm).sum(), (means.svm < means.rf).sum()]
    assert rows["Classes", "2"] == pytest.approx([10, *100 * means.mean(), *wins])


@pytest.mark.parametrize(
    ("p", "expected"), [(0.027, True), (0.11, True), (0.002, False), (0.5, False)]
)
def test_a_p_near_the_line_is_borderline(p, expected):
    claim, estimates = PAPER.claims[3], [Estimate(0.01, 10, p, p_unadjusted=p)]
    assert judged_by(4, claim, estimates).is_borderline == expected
    assert not judged_by(4, claim, estimates, is_complete=False).is_borderline
