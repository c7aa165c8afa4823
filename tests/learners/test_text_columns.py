"""Free text, and columns with too many levels to encode, reach a user's pipeline as they are."""

import zipfile

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import TargetEncoder
from support import compared

import study
from study.data.limits import LIMITS

WORDS = {"yes": ["great", "lovely", "fine"], "no": ["awful", "broken", "late"]}
FILLER = ["the", "parcel", "came", "box", "was", "and", "today", "very", "shop", "item"]
ODD = ["  two  spaces ", "line\nbreak", "=1+1", "NA", "007", "1.0", "#great day!", "cafe\u0301"]
QUICK = {"folds": 2, "repeats": 1}


def reviews(rows, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.choice(["yes", "no"], rows)
    tones = np.where(rng.random(rows) < 0.9, y, rng.choice(["yes", "no"], rows))
    notes = [" ".join([*rng.choice(FILLER, 7), rng.choice(WORDS[tone])]) for tone in tones]
    price, shop = rng.normal(size=rows).round(3), rng.choice(["a", "b", "c"], rows)
    return pd.DataFrame({"note": notes, "price": price, "shop": shop, "y": y})


def tfidf_pipeline():
    columns = make_column_transformer((TfidfVectorizer(), "note"), ("passthrough", ["price"]))
    return make_pipeline(columns, LogisticRegression())


def compare(table, **options):
    return compared(table, "y", **{"keep": "note", "resampling": KFold(2)} | QUICK | options)


def saved_bytes(path):
    with zipfile.ZipFile(path) as archive:
        return b"".join(map(archive.read, archive.namelist()))


class Lengths(TransformerMixin, BaseEstimator):
    def fit(self, X, y=None):
        return self

    def transform(self, X):
        return np.array([[len(text), sum(map(ord, text))] for text in X["note"]], float)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [120, 1100])
def test_a_pipeline_scores_and_predicts_new_texts_as_in_scikit_learn(rows, here):
    table, new = reviews(rows), reviews(40, seed=1)
    table.loc[3, "note"] = new.loc[5, "note"] = None
    result = compare(table, learners={"own": tfidf_pipeline()}, metric="error", out=here)
    X, new_X = (t.drop(columns="y").fillna({"note": ""}) for t in (table, new))
    expected = 1 - cross_val_score(tfidf_pipeline(), X, table["y"], cv=KFold(2))
    assert result.scores["test_score"].tolist() == pytest.approx(expected)

    study.fit(result, output=here / "m.skops", verbose=False)
    held = saved_bytes(here / "m.skops") + (here / "m.card.md").read_bytes()
    assert not any(text.encode() in held for text in table["note"].dropna())
    model = study.load_model(here / "m.skops")
    expected = tfidf_pipeline().fit(X, table["y"]).predict_proba(new_X)
    new.to_csv(here / "new.csv", index=False)
    assert model.predict_proba(here / "new.csv") == pytest.approx(expected)

    with pytest.raises(study.StudyError, match="rows that the model was trained on"):
        study.validate(table, model, verbose=False)
    same_but_for_text = table.head(40).assign(note=new["note"])
    assert "training-rows" not in set(study.validate(same_but_for_text, model).checks["code"])
    checked = study.validate(new, model, verbose=False)
    brier = checked.measures.set_index("measure")["estimate"]["brier"]
    assert brier == pytest.approx(np.mean((expected[:, 1] - (new["y"] == "yes")) ** 2))

    explained = study.explain(model, new.head(2), background=table, verbose=False)
    assert explained.output.tolist() == pytest.approx(
        expected[:2, list(model.classes_).index(model.positive_)]
    )
    assert explained.values.abs().mean().idxmax() == "note"


@pytest.mark.slow
def test_a_vectorizer_as_a_step_serves_the_shipped_learners(here):
    table, new = reviews(1100), reviews(200, seed=1)
    table.loc[:20, "price"], table.loc[20:40, "note"], table.loc[40:60, "shop"] = np.nan, None, None
    result = compare(table, learners="logistic", steps=TfidfVectorizer(), metric="error")
    assert result.scores["test_score"].max() < 0.12  # the best possible is about 0.06
    study.fit(result, output=here / "m.skops", verbose=False)
    assert not any(t.encode() in saved_bytes(here / "m.skops") for t in table["note"].dropna()[:20])
    assert (study.load_model(here / "m.skops").predict(new) != new["y"]).mean() < 0.12


@pytest.mark.slow
def test_texts_arrive_exactly_as_they_were_written():
    table = reviews(1100)
    table.loc[: len(ODD), "note"] = [*ODD, "two  spaces"]
    table["y"] = Lengths().transform(table) @ [1, 0.01]
    pipeline = make_pipeline(Lengths(), LinearRegression())
    result = compare(table, learners={"own": pipeline}, task="regression", metric="mae")
    assert result.scores["test_score"].max() < 1e-6
    new = reviews(len(ODD)).assign(note=ODD[::-1])
    predicted = study.fit(result, verbose=False).predict(new)
    assert predicted == pytest.approx(Lengths().transform(new) @ [1, 0.01])


@pytest.mark.slow
def test_numbered_levels_past_the_limit_stay_numbers_and_may_be_new(here, monkeypatch):
    monkeypatch.setitem(LIMITS, "levels", 30)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"zip": rng.integers(100, 160, 300), "x": rng.normal(size=300)})
    table["y"] = np.where((table["zip"] % 2 == 0) ^ (rng.random(300) < 0.1), "a", "b")
    pipeline = make_pipeline(
        make_column_transformer((TargetEncoder(cv=KFold(3)), ["zip"])), LogisticRegression()
    )
    result = compare(table, learners={"own": pipeline}, keep=(), categorical="zip")
    new = pd.DataFrame({"zip": [100, 101, 999], "x": 0.0})
    new.to_csv(here / "new.csv", index=False)
    expected = clone(pipeline).fit(table[["zip", "x"]], table["y"]).predict_proba(new)
    assert study.fit(result, verbose=False).predict_proba(here / "new.csv") == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"learners": ["rf", tfidf_pipeline()]}, "1,000 levels that we encode for rf"),
        ({"learners": "rf", "steps": PCA(2)}, "its first step takes no text"),
        ({"learners": "rf", "steps": TfidfVectorizer(), "select": 1}, "cannot rank the text"),
        ({"learners": [tfidf_pipeline()], "select": 1}, "cannot rank the text"),
    ],
)
def test_what_cannot_take_the_text_is_refused_before_the_run(options, message):
    with pytest.raises(study.StudyError, match=message):
        compare(reviews(1100), dry_run=True, **options)


def test_selection_could_take_a_vectorizers_column_away_and_is_refused():
    with pytest.raises(study.StudyError, match="cannot rank the text in 'note'"):
        compare(reviews(60), learners=[tfidf_pipeline()], select=2)


@pytest.mark.slow
def test_a_learner_that_takes_texts_as_levels_is_named_beside_the_verdict():
    result = compare(reviews(60), learners={"Tree": "tree", "own": tfidf_pipeline()})
    message = result.checks.set_index("code")["message"]["text-as-levels"]
    assert message.startswith("Tree cannot read") and message in " ".join(result.findings)
