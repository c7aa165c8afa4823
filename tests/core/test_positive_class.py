"""Which class is the event: one rule, and what keeps its own."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pandas as pd
import pytest
from support import compared, has_check, in_this_process, prepared_study

import study
from study import StudyError
from study.core.dataset import make_dataset
from study.core.positive_class import rarer_class
from study.data.packaged.catalog import load_packaged
from study.running.stored_runs import load_run
from study.studies.benchmark import benchmark_study
from study.studies.request import Request, prepare

SMALL = {"learners": ["logistic"], "outer_folds": 2}


def mostly_ill(ill=1, well=0):
    rng = np.random.default_rng(0)
    is_ill = np.arange(120) % 3 > 0
    age = (50 + 12 * is_ill + 8 * rng.normal(size=120)).round(2)
    frame = pd.DataFrame({"age": age, "disease": [ill if one else well for one in is_ill]})
    return frame.sample(frac=1, random_state=0, ignore_index=True)


def event_of(dataset):
    return dataset.classes[dataset.positive]


def earlier_rule():
    return patch("study.core.dataset.default_positive", lambda _, codes: rarer_class(codes))


@pytest.mark.parametrize(
    ("common", "rare", "event"),
    [
        *((yes, no, yes) for yes, no in [(1, 0), (1.0, 0.0), (True, False), (1, -1), ("Y", "N")]),
        *((yes, no, yes) for yes, no in [("Yes", "No"), ("POS", "neg"), ("+", "-"), ("T", "F")]),
        (0, 1, 1),
        *((one, other, other) for one, other in [(1, 2), ("M", "F"), ("yes", "maybe"), (0, -1)]),
    ],
)
def test_yes_is_the_event_and_otherwise_the_rarer_class(common, rare, event):
    frame = mostly_ill(common, rare)
    assert event_of(make_dataset("t", frame[["age"]], frame.disease)) == str(event)
    risks = frame.assign(risk=0.3)
    found = study.validate(risks, risk="risk", target="disease", verbose=False)
    assert found._found.rows.events.sum() == (frame.disease == event).sum()


def test_a_threshold_for_sensitivity_finds_the_ill():
    frame = mostly_ill()
    model = study.fit(compared(frame, threshold="sensitivity=0.95", **SMALL), verbose=False)
    assert model.positive_ == 1
    assert model.predict(frame)[frame.disease == 1].mean() >= 0.9


def test_a_model_without_calibration_knows_its_event():
    model = study.fit(compared(mostly_ill(), calibration="none", **SMALL), verbose=False)
    assert model.risks is None and model.positive_ == 1
    del model.reading["positive"]  # as earlier releases saved it
    assert model.positive_ == 0


def test_three_steps_of_a_scale_are_no_two_spellings_of_one_answer():
    frame = mostly_ill().assign(disease=[-1, 0, 1] * 40)
    assert compared(frame, dry_run=True, **SMALL)._run.datasets["data"].task == "multiclass"


@pytest.mark.slow
def test_packaged_tables_keep_the_rarer_class_except_in_compare(here):
    rarer = {"colic": "no", "spectf": "0", "tic-tac-toe": "negative", "promoters": "-"}
    shipped = prepared_study("wide", datasets=list(rarer), experiments=["generalisation"])
    benchmark = prepare(Request(benchmark_study(["majority"], list(rarer))))
    for datasets in (shipped.run.datasets, benchmark.run.datasets):
        assert {name: event_of(dataset) for name, dataset in datasets.items()} == rarer
    assert {name: event_of(load_packaged(name)) for name in rarer} == rarer
    assert event_of(compared("spectf", dry_run=True, **SMALL)._run.datasets["spectf"]) == "1"


@pytest.mark.slow
def test_a_stored_run_keeps_its_own_when_resumed_by_name(here):
    mostly_ill().to_csv("ill.csv", index=False)
    keys = SMALL | {"out": here, "verbose": True}
    with earlier_rule():
        compared("ill.csv", **keys)
    before = load_run(here, "ill")
    assert study.fit("ill", verbose=False).positive_ == 0
    resumed = compared("ill.csv", name="ill", repeats=2, **keys)._run
    assert has_check(resumed.datasets["ill"], "stored-positive-class", positive="0")
    assert {t.key for t in before.plan.values()} < {t.key for t in resumed.plan.values()}
    with pytest.raises(StudyError, match="the positive class of ill was '0', and is now '1'"):
        compared("ill.csv", name="ill", positive=1, **keys)
    fresh = compared("ill.csv", **keys)
    assert (fresh.name, event_of(fresh._run.datasets["ill"])) == ("ill-2", "1")
    assert event_of(load_run(here, "ill").datasets["ill"]) == "0"


def test_a_study_file_follows_the_rule_and_resumes_with_its_own(here):
    mostly_ill().to_csv("ill.csv", index=False)
    text = 'datasets = [{ data = "ill.csv"%s }]\nlearners = ["majority"]\nrepeats = 1\n'

    def run(name, more=""):
        (here / f"{name}.toml").write_text(text % more)
        with patch("study.running.workflow.local_pool", in_this_process):
            return study.run_study(f"{name}.toml", out=here, verbose=False)._run.datasets["ill"]

    with earlier_rule():
        old = run("old")
    assert run("old").fingerprint == old.fingerprint == replace(run("new"), positive=0).fingerprint
    assert [event_of(run(name)) for name in ("old", "new")] == ["0", "1"]
    run("named", ", positive = 0")
    with pytest.raises(StudyError, match="was '0', and is now '1'"):
        run("named")
