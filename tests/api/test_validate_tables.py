"""`validate` on tables that could mislead it: known subjects, other codes and other scales."""

import shutil
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.metrics import recall_score, roc_auc_score
from support import compared, has_check

import study
from study import StudyError
from study.data.new_rows.subject_ids import id_digests
from study.data.new_rows.training_rows import match_training_rows
from study.data.schema.saved_schema import row_digests

ATTRIBUTES = list("abcde")


def said(validation):
    return " ".join(validation.findings)


def estimates(validation):
    return validation.measures.query("subset == 'all'").set_index("measure").estimate


def fitted(data, **keys):
    run = compared(data, "y", learners=["logistic"], outer_folds=2)
    return study.fit(run, verbose=False, **keys)


def visits(people=0, each=1, visit=0, name="P{:04}", first=0):
    """Of 60 people with an outcome each. The same `people` are alike from visit to visit."""
    rng, numbers = np.random.default_rng(people), np.repeat(np.arange(60), each)
    own, outcomes = rng.normal(size=(60, 5)), rng.choice(["no", "yes"], 60)
    noise = np.random.default_rng([people, visit]).normal(size=(60 * each, 5)) / 4
    frame = pd.DataFrame((own[numbers] + noise).round(4), columns=ATTRIBUTES)
    ids = [name.format(first + number, visit + row % each) for row, number in enumerate(numbers)]
    return frame.assign(patient_id=ids, y=outcomes[numbers])


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    folder = tmp_path_factory.mktemp("subjects")
    visits(each=3).to_csv(folder / "train.csv", index=False)
    fitted(folder / "train.csv", output=folder / "model.skops")
    return folder / "model.skops"


# Subjects and rows that the model was trained on


@pytest.mark.parametrize(
    "table", [visits(visit=5), visits(each=3).round(2)], ids=["later", "round"]
)
def test_known_subjects_are_no_validation(saved, table):
    with pytest.raises(StudyError, match="rows are of subjects that the model was trained on"):
        study.validate(table, saved)
    asked = study.validate(table, saved, independent_rows=True)
    assert has_check(asked, "training-subjects-scored")


def test_only_the_known_subjects_are_left_out(saved):
    new = visits(people=1, first=1000)
    mixed = pd.concat(
        [new, visits(visit=5)[:8].assign(patient_id=lambda f: f.patient_id.str.lower())]
    )
    model = study.load_model(saved).with_threshold(0.4)
    for table, keys in (
        (mixed, {}),
        (mixed.rename(columns={"patient_id": "who"}), {"group": "who"}),
    ):
        found = study.validate(table, model, **keys)
        assert has_check(found, "training-subjects", count=8, rows=68, line=61)
        pd.testing.assert_series_equal(estimates(found), estimates(study.validate(new, model)))


def test_another_hospital_can_reuse_the_ids(saved):
    found = study.validate(visits(people=1), saved)
    assert has_check(found, "reused-ids") and not has_check(found, "training-subjects")


def test_two_files_that_are_sorted_alike_and_numbered_hold_other_people(here):
    old, new = (
        visits(people)
        .sort_values("a")[["a", "b", "y"]]
        .assign(patient_id=visits().patient_id.values)
        for people in (0, 1)
    )
    old.to_csv("old.csv", index=False)
    assert has_check(study.validate(new, fitted("old.csv")), "reused-ids")


@pytest.mark.parametrize(("name", "each"), [("P{:04}", 1), ("rec_S{:02}_{}", 3), ("{}", 3)])
@pytest.mark.parametrize("is_file", [True, False])
def test_subjects_are_known_by_any_kind_of_id(here, name, each, is_file):
    training = visits(each=each, name=name)
    training.to_csv("train.csv", index=False)
    model = fitted("train.csv" if is_file else training)
    with pytest.raises(StudyError, match="rows are of subjects"):
        study.validate(visits(visit=5, name=name), model)
    assert "rec_S" not in model.card


def test_a_model_holds_no_id_and_no_digest_of_one(saved, here):
    with zipfile.ZipFile(saved) as archive:
        content = b"".join(map(archive.read, archive.namelist()))
    ids = visits().patient_id
    for text, digest in zip(ids, id_digests(ids, []), strict=True):
        assert not any(
            form in content for form in (text.encode(), b"%d" % digest, digest.tobytes())
        )
    shutil.copy(saved, "alone.skops")
    alone = study.validate(visits(visit=5), "alone.skops")
    assert has_check(alone, "no-saved-subjects", columns=["patient_id"])
    Path("alone.subjects.npz").write_bytes(b"of another model")
    mismatched = study.validate(visits(visit=5), "alone.skops")
    assert has_check(mismatched, "no-saved-subjects", were_saved=True)


def test_a_table_without_the_ids_and_a_model_without_subjects_get_a_caution(saved):
    lacking = study.validate(visits(1).drop(columns="patient_id"), saved)
    assert has_check(lacking, "no-subject-column", columns=["patient_id"])
    older = study.load_model(shutil.copy(saved, saved.with_name("older.skops")))
    del older.reading["subjects"]
    assert has_check(study.validate(visits(1), older), "no-saved-subjects", were_saved=False)


@pytest.mark.parametrize("seed", range(20))
def test_no_row_of_a_new_coarse_cohort_is_taken_for_a_training_row(seed):
    rng, columns = np.random.default_rng(seed), 4 + seed
    old, new = (
        1.0 * (rng.normal(shift, 1, (rows, 1)) + rng.normal(size=(rows, columns)) > 1)
        for rows, shift in ((600, 0), (1500, rng.uniform(-2, 2)))
    )
    found = match_training_rows(np.sort(row_digests(old)), new)
    assert found.same.any() and not (found.proven.any() or found.exceed_chance)


def test_training_rows_are_found_among_many_coarse_columns():
    old, new = np.random.default_rng(0).integers(4, size=(2, 200, 30)).astype(float)
    found = match_training_rows(np.sort(row_digests(old)), np.vstack([old[:2], new]))
    assert np.flatnonzero(found.proven).tolist() == [0, 1]


# Codes and spellings


def cohort(seed):
    rng = np.random.default_rng(seed)
    age, sex, smokes = rng.uniform(40, 80, 300).round(3), *rng.integers(2, size=(2, 300))
    is_event = rng.random(300) < expit((age - 70) / 15 + sex + smokes - 1)
    return pd.DataFrame(
        {
            "age": age,
            "sex": sex,
            "stage": rng.integers(4, size=300),
            "smoking": np.where(smokes, "current", "never"),
            "y": np.where(is_event, "yes", "no"),
        }
    )


@pytest.fixture(scope="module")
def model():
    return fitted(cohort(0))


def test_a_column_of_unknown_values_is_refused(model):
    coded = cohort(1).assign(smoking=lambda f: 1 * (f.smoking == "current"))
    for command in (lambda: study.validate(coded, model), lambda: model.predict(coded)):
        with pytest.raises(StudyError, match="none of the values in the column 'smoking'"):
            command()


@pytest.mark.parametrize(
    ("change", "code", "facts"),
    [
        ({"sex": lambda f: f.sex + 1}, "other-coding", {"column": "sex"}),
        ({"stage": lambda f: f.stage + 1}, "other-coding", {"column": "stage"}),
        ({"age": lambda f: f.age * 12}, "other-unit", {"column": "age"}),
        ({"age": lambda f: f.age[100:]}, "more-missing", {"count": 100, "rows": 300}),
        (
            {"smoking": lambda f: f.smoking.replace("never", "nie")},
            "unseen-levels",
            {"levels": ["nie"]},
        ),
        ({"y": lambda f: f.y[100:]}, "many-unusable-rows", {"count": 100, "is_target": True}),
    ],
)
def test_what_may_explain_the_verdict_stands_before_it(model, change, code, facts):
    found = study.validate(cohort(1).assign(**change), model)
    assert has_check(found, code, **facts) and found.checks.code[0] == code
    assert found.findings[0] == found.checks.message[0]
    assert study.validate(cohort(1), model).findings[0].startswith("The risks rank")


@pytest.mark.parametrize(
    ("yes", "no"), [(1, 0), ("TRUE", "FALSE"), (True, False), ("Y", "N"), ("+", "-"), (1, -1)]
)
def test_outcomes_in_another_spelling(model, yes, no):
    new = cohort(1)
    respelled = new.assign(y=new.y.map({"yes": yes, "no": no}))
    expected = roc_auc_score(new.y == "yes", model.predict_proba(new)[:, 1])
    assert estimates(study.validate(respelled, model)).auc == pytest.approx(expected)
    column = respelled.assign(risk=model.predict_proba(new)[:, 1])
    assert estimates(study.validate(column, risk="risk", target="y")).auc == pytest.approx(expected)


def test_doubtful_outcomes_are_refused_without_advice_to_drop_a_class(model):
    with pytest.raises(StudyError, match="none of the classes") as refused:
        study.validate(cohort(1).assign(y=[1, 2] * 150), model)
    assert "missing" not in str(refused.value)
    with pytest.raises(StudyError, match="both '0' and '-1' could mean 'no'"):
        study.validate(cohort(1).assign(y=[1, 0, 0, -1] * 75), model)


def test_outcomes_must_have_the_unit_of_training():
    def with_unit(seed, unit):
        return cohort(seed).assign(y=lambda f: [f"{x:.1f} {unit}" for x in f.age + 9 * f.sex])

    run = compared(with_unit(0, "kg"), "y", task="regression", learners=["tree"], outer_folds=2)
    model = study.fit(run, verbose=False)
    assert estimates(study.validate(with_unit(1, "kg"), model)).r2 > 0.9
    with pytest.raises(StudyError, match="lb"):
        study.validate(with_unit(1, "lb"), model)


def test_risks_with_a_sample_in_each_column(here):
    table = cohort(1).assign(risk=lambda f: (f.age / 100).round(4))[["risk", "y"]]
    turned = table.rename("s{}".format).T.rename_axis("sample")
    turned.to_csv("turned.csv")
    for data in ("turned.csv", turned):
        found = study.validate(data, risk="risk", target="y", transpose=True)
        assert estimates(found).auc == pytest.approx(roc_auc_score(table.y == "yes", table.risk))


# The scale of a column of risks


def of_column(name, values, events, **keys):
    return study.validate(pd.DataFrame({name: values, "y": events}), risk=name, target="y", **keys)


def test_percentages_under_one():
    rng = np.random.default_rng(0)
    percent = rng.uniform(0.1, 0.99, 5000)
    events = 1 * (rng.random(5000) < percent / 100)
    expected = pytest.approx(100 * events.sum() / percent.sum())
    assert estimates(of_column("risk_percent", percent, events))["observed-expected"] == expected
    with pytest.raises(StudyError, match="may be percentages under 1"):
        of_column("risk", percent, events)
    told = of_column("risk", percent, events, risk_scale="percent")
    assert estimates(told)["observed-expected"] == expected
    # A spreadsheet stores 12% as 0.12, whatever the heading says.
    common = 1 * (rng.random(5000) < percent)
    found = estimates(of_column("risk (%)", percent, common))
    assert found["observed-expected"] == pytest.approx(common.sum() / percent.sum())


@pytest.mark.parametrize(
    ("name", "step", "lowest"), [("risk", 1, 0), ("wells", 1.5, 0), ("grace", 37, 60), ("f", 1, -3)]
)
def test_points_get_no_verdict_on_calibration(name, step, lowest):
    rng = np.random.default_rng(0)
    steps = rng.binomial(8, 0.3, 500)
    points, events = lowest + step * steps, 1 * (rng.random(500) < expit(steps - 3))
    found = of_column(name, points, events)
    assert estimates(found).to_dict() == pytest.approx({"auc": roc_auc_score(events, points)})
    assert "no verdict on calibration" in said(found) and found.net_benefit.empty
    by_points = pd.Series(events).groupby(points).sum()
    assert found.tables["validation-points"].Events.tolist() == by_points.tolist()
    cut = estimates(of_column(name, points, events, cutoff=lowest + 3 * step))
    assert cut.sensitivity == pytest.approx(recall_score(events, steps >= 3))
    with pytest.raises(StudyError, match="cutoff"):
        of_column(name, points, events, threshold=0.2)


# The report's folder


def test_another_files_report_is_kept(here, cli):
    for seed, folder in enumerate(("north", "south")):
        (here / folder).mkdir()
        table = cohort(seed).assign(score=lambda f: f.stage + f.sex)
        table.to_csv(here / folder / "new.csv", index=False)
    flags, page = "--risk score --target y --by sex", here / "reports/new-validation/index.html"
    assert cli(f"validate north/new.csv {flags}").code == 0
    first = page.read_bytes()
    for _ in range(2):
        assert "this is 'new-validation-2'" in cli(f"validate south/new.csv {flags}").out
    named = cli(f"validate south/new.csv {flags} --name new-validation")
    assert named.code == 2 and "--name" in named.err and page.read_bytes() == first
    assert cli(f"validate north/new.csv {flags} --cutoff 2").code == 0
    assert b"At 2 points or more" in page.read_bytes()
    assert len(list((here / "reports").iterdir())) == 2
