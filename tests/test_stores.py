"""What earlier releases stored opens whole."""

import shutil

import numpy as np
import pandas as pd
import pytest
from support import ROOT, scores_of

import study
from study.model.protocol import Protocol
from study.running.stored_runs import load_run

STORES = ROOT / "tests/stores"


@pytest.mark.parametrize("fixture", sorted(STORES.iterdir()), ids=lambda path: path.name)
def test_stores_of_every_released_format_open_whole(fixture, here, cli):
    shutil.copytree(fixture, here / "results/old")
    result, expected = study.load("old"), pd.read_csv(fixture / "scores.csv")
    for column in expected.select_dtypes("number").dropna(axis=1, how="all"):
        np.testing.assert_allclose(result.scores[column].astype(float), expected[column])
    assert result.scores.key.tolist() == expected.key.tolist()
    assert set((fixture / "tables.txt").read_text().split()) <= set(result.tables)
    assert result.differences.p.notna().all()
    assert [cli(f"{command} old").code for command in ("report", "export splits")] == [0, 0]
    stored = (here / "results/old/store.sqlite").read_bytes()
    assert stored == (fixture / "store.sqlite").read_bytes()

    run = load_run(here, "old")
    for cell in run.plan:
        record = run.record(cell)
        assert run.datasets[cell.dataset].y[record.rows].tolist() == record.truth


def test_a_stored_rise_of_auc_over_error_is_no_longer_supported(here):
    shutil.copytree(STORES / "format-1-claims", here / "results/old")
    assert study.load("old").claims[["verdict", "figure"]].values.tolist() == [
        ["not tested", "no results"]
    ]


def test_a_run_of_format_1_goes_on_under_the_old_splits(here, cli):
    shutil.copytree(STORES / "format-1-groups", here / "results/groups")
    shutil.copy(ROOT / "docs/examples/mydata.csv", here)
    outcome = cli(
        "compare mydata.csv --target diagnosis --group clinic --name groups --experiments noise "
        "--resampling holdout --preprocessing raw,scaled --independent-rows "
        "--repeats 4 --folds 3 --jobs 1 --learners svm --dry-run"
    )
    assert "16 trials, 4 to compute" in outcome.out, outcome.err


def test_writing_to_an_older_store_upgrades_it_and_keeps_its_scores(here, cli):
    shutil.copytree(STORES / "format-1-claims", here / "results/claims")
    before = scores_of(here / "results/claims").query("experiment == 'generalisation'")
    (here / "aucnoise.toml").write_text(
        "datasets = ['haberman']\nlearners = ['logistic', 'tree']\nrepeats = 3\nprotocol.folds = 3"
    )
    assert "0 to compute" in cli("run --study aucnoise.toml --name claims").out
    after = study.load("claims").scores.set_index("key").test_score
    assert after[before.key].tolist() == pytest.approx(before.test_score.tolist())


def test_a_new_field_of_the_protocol_at_its_default_changes_no_key():
    class Later(Protocol):
        novelty: int = 0

    assert Later(seed=3).keyed() == Protocol(seed=3).keyed() != Later(seed=3, novelty=1).keyed()
