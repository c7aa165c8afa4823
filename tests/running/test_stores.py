"""What earlier releases stored opens whole."""

import shutil

import numpy as np
import pandas as pd
import pytest
from support import ROOT

import study
from study.core.protocol import Protocol
from study.running.stored_runs import load_run

STORES = ROOT / "tests/files/stores"


@pytest.mark.slow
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


@pytest.mark.slow
def test_the_changelogs_options_give_a_run_of_format_1_its_old_splits(here, cli):
    shutil.copytree(STORES / "format-1-groups", here / "results/groups")
    shutil.copy(ROOT / "docs/examples/mydata.csv", here)
    outcome = cli(
        "compare mydata.csv --target diagnosis --group clinic --name groups --experiments noise "
        "--resampling holdout --preprocessing raw,scaled --independent-rows --missing-cells impute "
        "--metric error --calibration none --repeats 1 --folds 3 --jobs 1 --learners svm"
    )
    assert outcome.code == 0, outcome.err
    old, new = (load_run(here, name) for name in ("groups-earlier", "groups"))
    assert all(new.record(cell).split == old.record(cell).split for cell in new.plan)
    stored = (STORES / "format-1-groups/store.sqlite").read_bytes()
    assert (here / "results/groups-earlier/store.sqlite").read_bytes() == stored


def test_a_new_field_of_the_protocol_at_its_default_changes_no_key():
    class Later(Protocol):
        novelty: int = 0

    assert Later(seed=3).keyed() == Protocol(seed=3).keyed() != Later(seed=3, novelty=1).keyed()
