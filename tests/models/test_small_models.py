"""A saved model asks only for the columns that it uses."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.feature_selection import SelectKBest
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from support import compared, has_check
from test_model_files import MODELS, Edited, put, refusal

import study
from study.api import models
from study.data.new_rows.training_rows import match_training_rows
from study.data.schema.saved_schema import row_digests

QUICK = {"repeats": 1, "folds": 2, "resampling": "holdout"}


def table(seed, rows=90, noise=8, task="binary"):
    rng = np.random.default_rng(seed)
    found = pd.DataFrame(rng.normal(size=(rows, noise)).round(3)).add_prefix("noise")
    found["ward"], found["site"] = rng.choice(list("xyz"), rows), rng.choice(list("abc"), rows)
    found["dose"] = rng.integers(4, size=rows).astype(float)
    level = found.dose + 3 * (found.site == "b") + rng.normal(0, 0.5, rows)
    for name in ("noise1", "dose", "site"):
        found.loc[rng.choice(rows, 4), name] = np.nan
    outcomes = {"binary": np.where(level > 2.4, "ill", "well"), "regression": level}
    return found.assign(outcome=outcomes.get(task, pd.cut(level, 3, labels=list("lmh"))))


def net(alpha, **more):
    grid = {"alpha": [alpha], "l1_ratio": [1]}
    return {"learners": ["elastic-net"], "grids": {"elastic-net": grid}, **more}


def fit(data, output=None, **options):
    result = compared(data, "outcome", **QUICK, **options)
    return study.fit(result, verbose=False, output=output)


PICKS_COLUMNS = make_pipeline(
    make_column_transformer((StandardScaler(), ["noise0", "noise5"])), LogisticRegression()
)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("task", "options", "needed"),
    [
        ("binary", net(0.08), ["site", "dose"]),
        ("multiclass", net(0.08, select=5), ["noise4", "site", "dose"]),
        ("regression", net(0.08, task="regression"), ["site", "dose"]),
        ("regression", net(100, task="regression"), []),
        ("binary", net(0.15, steps=[StandardScaler(), SelectKBest(k=6)]), ["site", "dose"]),
        ("binary", net(100, steps=StandardScaler()), []),
        ("binary", net(0.02, steps=[Normalizer(), SelectKBest(k=2)]), list(table(0))[:-1]),
        ("binary", {"learners": ["naive-bayes"], "select": 2}, ["site", "dose"]),
        ("binary", {"learners": [PICKS_COLUMNS], "select": 2}, ["site", "dose"]),
    ],
)
def test_it_predicts_from_its_own_columns_as_it_did_from_all(
    task, options, needed, here, monkeypatch
):
    fits, as_model = [], models.as_model
    monkeypatch.setattr(models, "as_model", lambda *a, **k: fits.append(a) or as_model(*a, **k))
    data = table(0, task=task)
    model, (fitted, dataset) = fit(data, **options), fits[0]
    assert model.feature_names_in_.tolist() == needed
    rows = data.iloc[dataset.source_rows - 1]
    rows.to_csv("new.csv", index=False)
    rows.to_parquet("new.parquet")
    expected = fitted.respond(dataset.X, "value" if task == "regression" else "probabilities")
    for new in (rows[needed or ["outcome"]], "new.csv", "new.parquet"):
        found = study.predict(model, new, verbose=False)
        found = found.prediction if task == "regression" else found.filter(like="p_").T
        np.testing.assert_allclose(found, expected, atol=1e-12)
    new = table(1, task=task)[[*needed, "outcome"]]
    assert len(study.validate(new, model, verbose=False)._found.table.truth) == len(new)


@pytest.mark.slow
def test_coefficients_behind_a_selection_give_the_models_risks(here):
    result = compared(table(0), "outcome", learners=["logistic"], select=2, **QUICK)
    terms, rows = result.tables["coefficients-logistic"], table(1).dropna()
    slope = terms.Coefficient[terms.Term == "per unit"].item()
    levels = terms[terms.Column == "site"].set_index("Level").Coefficient
    sums = terms.Coefficient[0] + slope * rows.dose + rows.site.map(levels)
    model = study.fit(result, verbose=False)
    found = study.predict(model, rows, verbose=False)[f"p_{model.positive_}"]
    np.testing.assert_allclose(found, expit(sums), atol=1e-6)
    assert "needs only 2 of the 11 columns: site and dose" in model.card


@pytest.mark.slow
def test_training_rows_and_subjects_are_known_by_columns_that_it_does_not_use(here):
    old = table(0, noise=70).assign(patient_id=[f"P{n:03}" for n in range(90)])
    new = table(1, noise=70).assign(patient_id=[f"Q{n:03}" for n in range(90)])
    fit(old, "m.skops", learners=["naive-bayes"], select=2)
    model, mixed = study.load_model("m.skops"), pd.concat([old[:50], new], ignore_index=True)
    assert model.feature_names_in_.tolist() == ["site", "dose"]
    assert has_check(study.validate(mixed, model, verbose=False), "training-rows", count=50)
    later = mixed.assign(**{f"noise{n}": mixed[f"noise{n}"] + 0.01 for n in range(70)})
    assert has_check(study.validate(later, model, verbose=False), "training-subjects", count=50)
    few = study.validate(mixed[["site", "dose", "outcome"]], model, verbose=False)
    assert has_check(few, "chance-matches") and not has_check(few, "training-rows")


def test_equal_counts_in_one_coarse_column_do_not_prove_the_training_table():
    rows = np.repeat([[0.0], [1.0]], [40, 60], axis=0)
    found = match_training_rows(np.sort(row_digests(rows)), rows)
    assert not found.proven.any() and not found.are_all_trained_on


def test_a_padded_column_out_of_range_is_refused(tmp_path):
    file = Edited(MODELS / "format-4/sparse-net-behind-step-binary.skops")
    assert "place is out of range" in refusal(file.change("places", put(99)).write(tmp_path))
