"""The committed run is whole, current, and what today's code computes."""

import shutil

import pytest
from support import ROOT, prepared_study

from study.learners.learner import Learner
from study.running.one_trial import run_trial
from study.running.run_files import run_files
from study.running.stored_runs import load_run

# Breiman (2001), "Random forests", table 2: test errors in percent, training on 90% of the rows.
BREIMAN = {
    "breast-w": 2.9,
    "ionosphere": 7.1,
    "sonar": 15.9,
    "glass": 20.6,
    "vehicle": 25.8,
    "credit-g": 24.4,
    "vote": 4.1,
    "segment": 2.1,
}


@pytest.fixture(scope="module")
def reference():
    return load_run(ROOT, "reference")


@pytest.fixture(scope="module")
def fresh():
    return prepared_study("paper")


@pytest.mark.slow
def test_it_holds_exactly_the_planned_trials(reference, fresh):
    assert reference.plan == fresh.run.plan
    unlisted = {"experiment": set(fresh.run.study.experiment) - set(fresh.run.study.experiments)}
    stored, planned = (run.study.model_dump(exclude=unlisted) for run in (reference, fresh.run))
    assert stored == planned
    assert reference.records.keys() == {trial.key for trial in fresh.run.plan.values()}
    assert reference.complete
    files = [
        path for top in ("results", "reports") for path in (ROOT / top / "reference").rglob("*")
    ]
    assert sum(path.stat().st_size for path in files if "splits" not in path.parts) < 10**7


@pytest.mark.slow
def test_its_tables_regenerate_unchanged_without_fitting(reference, here, cli, monkeypatch):
    monkeypatch.delattr(Learner, "make")
    shutil.copytree(ROOT / "results/reference", here / "results/reference")
    assert cli("tables reference").code == 0
    old, new = (
        {p.name: p.read_bytes() for p in top.glob("reports/reference/tables/*")}
        for top in (ROOT, here)
    )
    assert new == old
    scores = (ROOT / "results/reference/scores.csv").read_text()
    assert scores == run_files(reference)["scores.csv"]


@pytest.mark.slow
def test_cheap_trials_computed_afresh_match_it(reference, fresh):
    """The forest exactly. The SVM's search depends on the last digits of exp, which differ between
    processors: its CV error may move by one row, and its CV AUC where the kernel is flat."""
    cells = [s for s in reference.plan if s.dataset in ("hepatitis", "wine") and s.repeat == 3]
    assert len(cells) == 22
    for cell in cells:
        stored = reference.record(cell)
        record = run_trial(
            fresh.run.plan[cell], fresh.run.datasets[cell.dataset], fresh.learners[cell.learner]
        )
        assert record.split == stored.split
        if cell.learner == "rf":
            assert (record.params, record.predictions) == (stored.params, stored.predictions)
            assert record.surface == stored.surface
            continue
        one_row = 1.001 / len(fresh.run.datasets[cell.dataset].y) * 3 / 2
        assert record.cv_score == pytest.approx(stored.cv_score, abs=one_row)
        if record.params == stored.params:
            assert record.predictions == stored.predictions


@pytest.mark.parametrize("name", BREIMAN)
def test_forest_errors_are_near_breimans(reference, name):
    cells = [
        s
        for s in reference.plan
        if (s.experiment, s.dataset, s.learner) == ("generalisation", name, "rf")
    ]
    error = 100 * sum(reference.record(cell).test_score for cell in cells) / len(cells)
    assert error == pytest.approx(BREIMAN[name], abs=5)
