"""No unit lies on both sides of an outer split or a tuning fold."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from support import blobs, computed, planned, trial_on

from study.core.errors import StudyError
from study.core.protocol import Protocol
from study.evaluation.resampling import resampling_of
from study.evaluation.treatments import make_split

CV = Protocol(resampling="cv")


def splits(resampling, repeat=0):
    return [resampling.split(repeat, fold) for fold in range(resampling.folds)]


@given(st.lists(st.integers(5, 40), min_size=2, max_size=4), st.integers(0, 3))
def test_a_repeat_of_cross_validation_scores_every_row_once(counts, repeat):
    dataset = blobs(counts)
    parts = splits(resampling_of(CV, dataset), repeat)
    assert sorted(np.concatenate([test for _, test in parts])) == list(range(sum(counts)))
    assert all(sorted([*train, *test]) == list(range(sum(counts))) for train, test in parts)
    assert np.ptp([np.bincount(dataset.y[test]) for _, test in parts], axis=0).max() <= 1


def test_cross_validated_scores_equal_scikit_learns_on_the_same_splits():
    dataset = blobs(shift=0.4)
    keys = {"learners": ["mine"], "repeats": 1, "protocol": {"resampling": "cv", "folds": 2}}
    keys["learner"] = {"mine": {"estimator": "sklearn.linear_model:LogisticRegression"}}
    run = computed(
        planned([dataset], experiment={"generalisation": {"preprocessing": "standardised"}}, **keys)
    )
    model = make_pipeline(StandardScaler(), LogisticRegression())
    expected = cross_val_score(model, dataset.X, dataset.y, cv=splits(resampling_of(CV, dataset)))
    assert [run.record(cell).test_score for cell in run.plan] == pytest.approx(1 - expected)


def every_pair(dataset, **protocol):
    """The training and scored rows of each outer split, and of each of its tuning folds."""
    for fold in range(resampling_of(Protocol(**protocol), dataset).folds):
        split = make_split(dataset, trial_on(dataset, fold=fold, **protocol))
        yield split.train, split.test
        for number, training in split.fold_training.items():
            yield split.train[training], split.train[split.folds == number]


@pytest.mark.parametrize("resampling", ["holdout", "cv"])
def test_groups_stay_whole(resampling):
    dataset = blobs(groups=pd.Series(np.random.default_rng(0).integers(20, size=120)))
    for train, scored in every_pair(dataset, resampling=resampling):
        assert len(scored) and not set(dataset.groups[train]) & set(dataset.groups[scored])


@pytest.mark.parametrize("subjects", [None, "throughout", "one after another"])
@pytest.mark.parametrize("asked", ["holdout", "cv", "time"])
def test_rows_in_time_are_always_tested_on_what_follows(asked, subjects):
    order = np.random.default_rng(0).permutation(400)
    groups = {
        None: None,
        "throughout": pd.Series(order % 12),
        "one after another": pd.Series(order // 7),
    }
    dataset = blobs((200, 200), time=order // 2, time_gap=5, groups=groups[subjects])
    pairs = list(every_pair(dataset, resampling=asked))
    assert len(pairs) == 10 * (1 + 3)
    for train, scored in pairs:
        assert dataset.time[scored].min() - dataset.time[train].max() > 5
        if subjects:
            assert not set(dataset.groups[train]) & set(dataset.groups[scored])


def test_there_are_no_more_folds_than_auc_can_score():
    keys = {"protocol": {"resampling": "cv", "metric": "auc"}, "repeats": 1, "learners": "tree"}
    plan = planned([blobs((100, 4))], **keys).run.plan
    assert len({cell.fold for cell in plan}) == 4


def test_a_class_in_one_group_is_refused():
    groups = pd.Series([*np.arange(120) % 10, *[10] * 12])
    with pytest.raises(StudyError, match="class '2' are in one group"):
        planned([blobs((60, 60, 12), groups=groups)])


def test_variants_share_the_trials_that_they_leave_alone():
    variants = {"wide": {"clip_sd": 5}, "reseeded": {"seed": 1}, "unread": {"outer_folds": 3}}
    plan = planned([blobs()], variant=variants, repeats=2).run.plan
    keys = {name: {t.key for c, t in plan.items() if c.variant == name} for name in ("", *variants)}
    assert [len(keys[name] & keys[""]) for name in variants] == [4, 0, 8]


@pytest.mark.parametrize(
    ("options", "outcome"),
    [
        ("", "60 trials"),
        ("--resampling holdout --preprocessing raw,scaled", "60 trials"),
        ("--test-fraction 0.2", "30 trials"),
        ("--outer-folds 3 --repeats 2", "18 trials"),
        ("--experiments bias-variance", "90 trials"),
        ("--test-fraction 0.2 --resampling cv", "goes with --resampling holdout"),
        ("--outer-folds 3 --resampling holdout", "goes with --resampling cv"),
        ("--resampling bootstrap", "'bootstrap' is not one of holdout, cv, time"),
        ("--resampling time", "--time"),
        ("--preprocessing whitened", "preprocessing"),
    ],
)
def test_the_options(cli, options, outcome):
    printed = cli(f"compare wine --dry-run {options}")
    assert outcome in printed.out + printed.err
