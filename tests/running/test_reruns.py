"""A rerun gives what a fresh run would, and never overwrites or mixes."""

import importlib
import sys

import pytest
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from support import scores_of

import study
from study.data.packaged.catalog import read_table
from study.learners.user.code_digest import code_of
from study.running import versions

SMALL = "--repeats 1 --folds 2 --jobs 1"
KEYS = {"repeats": 1, "folds": 2, "jobs": 1, "out": ".", "verbose": False}
STUDY = "datasets = ['iris', 'wine']\nlearners = ['majority', 'naive-bayes']\nrepeats = 2\n"


@pytest.mark.slow
@pytest.mark.parametrize(
    "edited",
    [
        STUDY + "experiment.generalisation.skip_datasets = ['wine']",
        STUDY + "experiment.generalisation.learners = ['majority']",
        STUDY.replace(", 'wine'", ""),
        STUDY.replace("'majority', ", ""),
        STUDY.replace("2", "1"),
    ],
)
def test_a_study_that_was_narrowed_reruns_as_it_would_afresh(here, edited):
    keys = {"folds": 2, "jobs": 1, "verbose": False}
    (here / "s.toml").write_text(STUDY)
    whole = study.run_study("s.toml", **keys).scores
    (here / "s.toml").write_text(edited)
    fresh = study.run_study("s.toml", name="fresh", dry_run=True, **keys).scores
    for add in (True, False):
        rerun = study.run_study("s.toml", add=add, **keys)
        assert (
            rerun.scores.key.tolist() == fresh.key.tolist() == study.load("s").scores.key.tolist()
        )
        assert not rerun.caveat
    (here / "s.toml").write_text(STUDY)
    assert study.run_study("s.toml", dry_run=True, **keys).scores.equals(whole)


@pytest.mark.slow
def test_compare_with_fewer_learners_neither_reports_nor_adjusts_for_the_others(here):
    study.compare("wine", learners=["tree", "naive-bayes", "majority"], **KEYS)
    study.compare("wine", learners=["tree", "naive-bayes"], **KEYS)
    (pair,) = study.load("wine").differences.itertuples()
    assert pair.p == pair.p_unadjusted


@pytest.mark.slow
def test_changed_data_or_options_start_the_next_free_name(cli, here):
    read_table("iris").to_csv("flowers.csv", index=False)
    line = f"compare flowers.csv --learners naive-bayes {SMALL}"
    assert cli(line).code == 0
    first = (here / "results/flowers/store.sqlite").read_bytes()
    dropped = cli(f"{line} --drop petalwidth")
    assert "It is kept, and this is 'flowers-2'" in dropped.out
    assert dropped.out.endswith("Report: reports/flowers-2/index.html\n")
    assert "Run 'flowers-3': 5 trials, 5 to" in cli(f"{line} --seed 1 --dry-run").out
    assert "Run 'flowers-2': 5 trials, 0 to" in cli(f"{line} --drop petalwidth --dry-run").out
    assert "Use --name" in cli(f"{line} --seed 1 --name flowers").err
    assert (here / "results/flowers/store.sqlite").read_bytes() == first


@pytest.mark.slow
def test_no_outdated_page_stays_unsaid_beside_new_scores_or_tables(cli, here):
    line = f"--study regression --datasets diabetes {SMALL} --learners"
    page = here / "reports/regression/index.html"
    assert cli(f"all {line} majority").code == 0
    assert "out of date" not in cli("tables").out
    assert "now out of date" in cli(f"run {line} tree").out
    assert "Tree" not in page.read_text().partition("<main>")[2]
    assert "updated too" in cli("tables").out
    assert "Tree" in page.read_text().partition("<main>")[2]
    assert "out of date" not in cli(f"run {line} tree").out


@pytest.mark.slow
def test_a_run_does_not_go_on_under_other_libraries(cli, monkeypatch):
    line = "run generalisation --datasets iris --learners majority --folds 2 --jobs 1 --repeats"
    assert cli(f"{line} 1").code == 0
    before = scores_of("results/paper")
    upgraded = versions.library_versions() | {"scikit-learn": "99"}
    monkeypatch.setattr(versions, "library_versions", lambda: upgraded)
    assert cli(f"{line} 1").code == 0  # nothing is computed, so nothing is mixed
    refused = cli(f"{line} 2")
    assert refused.code == 2 and "and is now 99" in refused.err
    assert scores_of("results/paper").equals(before)


@pytest.fixture
def steps(here, monkeypatch):
    (here / "own_steps.py").write_text(
        "def shrink(X):\n    from own_factor import FACTOR\n    return X * FACTOR\n"
    )
    (here / "own_factor.py").write_text("FACTOR = 1\n")
    monkeypatch.syspath_prepend(here)
    yield importlib.import_module("own_steps")
    for name in ("own_steps", "own_factor"):
        sys.modules.pop(name, None)


@pytest.mark.slow
@pytest.mark.parametrize("place", ["step", "grid"])
def test_editing_a_function_that_a_pipeline_calls_reruns_its_trials(here, steps, place):
    def error():
        step = FunctionTransformer(steps.shrink if place == "step" else None)
        grids = {"p": {"functiontransformer__func": [steps.shrink]}} if place == "grid" else None
        learners = {"p": make_pipeline(step, GaussianNB())}
        return study.compare("iris", learners=learners, grids=grids, name="r", **KEYS).scores

    first = error()
    assert first.test_score.mean() < 0.1 and error().equals(first)
    (here / "own_factor.py").write_text("FACTOR = 0  # edited\n")
    assert error().test_score.mean() > 0.6


def test_a_lambda_is_known_by_what_it_calls(here, steps):
    calls = [lambda X: steps.shrink(X), lambda X: X]
    before = [code_of(call)[0] for call in calls]
    (here / "own_steps.py").write_text("def shrink(X):\n    return 2 * X\n")
    assert [code_of(call)[0] == was for call, was in zip(calls, before, strict=True)] == [
        False,
        True,
    ]
