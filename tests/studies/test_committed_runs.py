"""The two larger committed runs have no store, so their reports are checked against scores.csv."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT, prepared_study


def scores_of(run):
    return pd.read_csv(ROOT / "results" / run / "scores.csv", dtype={"variant": str}).fillna(
        {"variant": ""}
    )


def table_of(run, name):
    return pd.read_csv(ROOT / "reports" / run / "tables" / f"{name}.csv", keep_default_na=False)


def forest_minus_svm_in_cv_error_on_binary_data(scores):
    """Claim 4, by dataset and in points: each learner has its better mean of raw and scaled."""
    binary = scores.query("experiment == 'imbalance'").dataset.unique()
    scores = scores.query("experiment == 'generalisation' and preprocessing != 'standardised'")
    means = scores.groupby(["dataset", "learner", "preprocessing"]).cv_score.mean().unstack()
    best = means.min(axis=1).unstack().loc[binary]
    return 100 * (best.rf - best.svm).to_numpy()


@pytest.mark.slow
@pytest.mark.parametrize("name", ["wide", "stability"])
def test_it_holds_exactly_the_planned_trials(name):
    run, plan = f"reference-{name}", prepared_study(name).run.plan
    scores = scores_of(run)
    assert scores.key.tolist() == [trial.key for trial in plan.values()]
    assert set(scores.status) == {"ok"}
    manifest = json.loads((ROOT / "results" / run / "manifest.json").read_text())
    assert [call["command"] for call in manifest["invocations"]] == [f"tox -e {run}"]


def test_together_they_are_under_twelve_megabytes():
    files = [path for path in ROOT.glob("re[sp]*/reference-*/**/*") if "store" not in path.name]
    assert 0 < sum(path.stat().st_size for path in files if path.is_file()) < 12e6


def test_claim_four_under_each_variant_is_what_scipy_finds_in_the_scores():
    shown = table_of("reference-stability", "stability").query("`No.` == 4").set_index("Variant")
    variants = scores_of("reference-stability").groupby("variant")
    assert len(shown) == len(variants) == 14
    for variant, scores in variants:
        differences = forest_minus_svm_in_cv_error_on_binary_data(scores)
        p = stats.permutation_test((differences,), np.mean, permutation_type="samples").pvalue
        row = shown.loc[variant or "default"]
        assert f"{differences.mean():+.2f} points" in row.Result and f"p = {p:.3f}" in row.Result
        assert row.Verdict == ("contradicted" if p <= 0.05 else "consistent")


def test_claim_four_on_sixty_datasets_is_the_mean_of_the_scores():
    differences = forest_minus_svm_in_cv_error_on_binary_data(scores_of("reference-wide"))
    page = (ROOT / "reports/reference-wide/index.html").read_text()
    assert len(differences) == 30 and f"{differences.mean():+.2f} points" in page


def test_the_forests_default_scores_are_those_of_the_reference_run():
    both = scores_of("reference").merge(scores_of("reference-stability"), on="key")
    forest = both.query("learner_x == 'rf' and variant_y == ''")
    assert forest.key.nunique() == scores_of("reference").query("learner == 'rf'").key.nunique()
    assert (forest.test_score_x == forest.test_score_y).all()
    assert (forest.params_x == forest.params_y).all()
