"""`analyse`: anyone's scores, in any layout, get a run's ranking, tests and report."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from support import ROOT, blobs, has_check, planned, scripted

import study
from study import StudyError

EXAMPLE = ROOT / "docs/examples/auc.csv"
AUC = pd.read_csv(EXAMPLE)
LONG = AUC.melt("dataset", var_name="Classifier", value_name="AUC")
FOLDS = pd.DataFrame(
    {
        "fold": range(1, 6),
        "A": [0.90, 0.92, 0.91, 0.95, 0.92],
        "B": [0.80, 0.83, 0.80, 0.86, 0.81],
        "C": [0.91, 0.90, 0.93, 0.91, 0.90],
    }
)


def analysed(scores, **keys):
    return study.analyse(scores, **{"higher_is_better": True, "verbose": False} | keys)


def ranks_of(analysis):
    return analysis.tables["scores-ranks"].set_index("Learner")["Mean rank"].to_dict()


@pytest.mark.slow
def test_ranks_are_demsars_and_friedman_is_that_of_scikit_posthocs():
    # scikit_posthocs.test_durbin, which on a complete table is the Friedman test
    assert analysed(EXAMPLE)._text.scores.ranking.friedman_p == pytest.approx(0.0119861763)
    unrounded = AUC.copy()
    unrounded.loc[AUC["dataset"] == "voting", "C4.5+cf"] = 0.9751  # as table 6 ranks it
    published = {"C4.5": 3.143, "C4.5+m": 2.000, "C4.5+cf": 2.893, "C4.5+m+cf": 1.964}
    assert ranks_of(analysed(unrounded)) == pytest.approx(published, abs=5e-4)
    reverse = ranks_of(analysed(unrounded, higher_is_better=None, lower_is_better=True))
    assert reverse == pytest.approx({name: 5 - r for name, r in published.items()}, abs=5e-4)


def test_the_diagram_joins_no_pair_that_scipys_permutation_test_separates():
    thousandths = (AUC.set_index("dataset") * 1000).round()
    p = {
        (a, b): stats.permutation_test(
            [thousandths[a] - thousandths[b]], np.sum, permutation_type="samples", n_resamples=2**14
        ).pvalue
        for a, b in combinations(thousandths, 2)
    }
    smallest, second = sorted(p, key=p.get)[:2]
    assert smallest == ("C4.5", "C4.5+m") and 6 * p[smallest] < 0.05 < 5 * p[second]
    analysis = analysed(EXAMPLE)
    assert analysis.tables["scores-pairs"]["Holm p"].min() == pytest.approx(6 * p[smallest])
    lines = analysis.figures["scores-ranks"].axes[0].lines
    spans = [line.get_xdata() for line in lines if line.get_gid() == "bar"]
    ranks = ranks_of(analysis)
    joined = [{name for name in ranks if low <= ranks[name] <= high} for low, high in spans]
    assert joined == [{"C4.5+m+cf", "C4.5+m", "C4.5+cf"}, {"C4.5+cf", "C4.5"}]
    (dots,) = [line.get_xdata() for line in lines if line.get_gid() == "group"]
    assert dots == pytest.approx([ranks[name] for name in ("C4.5+m+cf", "C4.5+cf", "C4.5")])
    assert "Holm" in repr(analysis.figures)
    assert "C4.5+m is significantly better than C4.5." in analysis.findings[0]


@pytest.mark.parametrize(
    ("scores", "keys"),
    [
        (LONG.sample(frac=1, random_state=0), {}),
        (LONG.set_axis(["x", "y", "z"], axis=1), {"dataset": "x", "learner": "y"}),
        (pd.concat([LONG, pd.DataFrame({"dataset": ["Total"], "AUC": [45.0]})]), {}),
        (LONG.assign(seconds=1.5), {"score": "AUC"}),
        (AUC.set_index("dataset").rename_axis(None), {}),
        (AUC.set_index("dataset").T, {"learners_in_rows": True}),
        (AUC.assign(rows=100), {"drop": "rows"}),
        (pd.concat([AUC, AUC.tail(1).assign(dataset="Avg. rank")]).assign(Mean=0.5), {}),
    ],
)
def test_every_layout_gives_the_same_ranks(scores, keys):
    expected = AUC.set_index("dataset").rank(axis=1, ascending=False).mean().to_dict()
    assert ranks_of(analysed(scores, **keys)) == pytest.approx(expected)


def test_a_spreadsheets_csv_with_spreads_reads_the_same(here):
    text = EXAMPLE.read_text().replace(",", ";").replace("0.", "0,").replace("1.000", "1 ± 0,1")
    (here / "auc.csv").write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert analysed("auc.csv").scores.equals(analysed(EXAMPLE).scores)


@pytest.mark.parametrize(
    ("scores", "keys", "message"),
    [
        (AUC, {"higher_is_better": None}, "higher_is_better=True"),
        (AUC, {"lower_is_better": True}, "which way"),
        (pd.concat([AUC, AUC.head(1)]), {}, "lines 1 and 15: two scores for C4.5 on adult"),
        (AUC.drop(columns="dataset"), {}, "datasets or splits"),
        (AUC.replace(0.599, "0.5x9"), {}, "line 2: '0.5x9' under 'C4.5'"),
        (AUC.replace(0.599, np.inf), {}, "not a finite number"),
        (AUC.assign(extra=np.nan), {}, "'extra' has the fewest"),
        (AUC, {"outer_folds": 5}, "are for files with a score for each split"),
        (LONG.assign(seconds=1.5), {}, "could be the score"),
        (LONG.set_axis(["x", "y", "z"], axis=1), {}, "cannot tell"),
        (LONG.head(14), {}, "two or more learners"),
        (FOLDS, {}, "outer_folds=10"),
        (
            FOLDS.rename(columns={"fold": "x"}).assign(x=[f"Fold {i}" for i in range(5)]),
            {},
            "sizes",
        ),
    ],
)
def test_what_is_unclear_is_refused(scores, keys, message):
    with pytest.raises(StudyError, match=message):
        analysed(scores, **keys)


def test_gaps_are_named_and_left_out_of_the_ranks():
    analysis = analysed(LONG.drop(index=0))
    assert has_check(analysis, "missing-scores", gaps=[["C4.5", "adult (sample)"]])
    assert analysis.checks.message[0] == analysis.findings[0]
    assert ranks_of(analysis) == ranks_of(analysed(AUC.tail(13)))


@pytest.mark.parametrize(
    ("scores", "keys"),
    [
        (FOLDS, {"outer_folds": 5}),
        (FOLDS, {"test_fraction": 0.2}),
        (FOLDS.assign(n_train=80, n_test=20), {}),
    ],
)
def test_scores_by_split_get_the_corrected_t_test(scores, keys):
    plain = stats.ttest_rel(FOLDS["A"], FOLDS["B"]).statistic
    corrected = plain * np.sqrt((1 / 5) / (1 / 5 + 1 / 4))
    first = analysed(scores, **keys).differences.iloc[0]
    assert first["p_unadjusted"] == pytest.approx(2 * stats.t.sf(corrected, 4))


def test_the_main_table_is_printed_in_full_and_saved_as_plain_numbers(cli, here):
    both = pd.concat([FOLDS.assign(dataset="one"), FOLDS.assign(dataset="<i>two")])
    both.to_csv("folds.csv", index=False)
    assert cli("analyse folds.csv --higher-is-better --outer-folds 5").code == 0
    folder = here / "reports/folds-analysis"
    saved = {kind: (folder / f"tables/scores-test.{kind}") for kind in ("md", "tex", "csv")}
    markdown, page = saved["md"].read_text("utf-8"), (folder / "index.html").read_text("utf-8")
    assert r"| one | **0.920 ± 0.019** | 0.820 ± 0.025\* | 0.910 ± 0.012 |" in markdown
    assert "| Mean rank | **1.00** | 3.00 | 2.00 |" in markdown
    assert "\\midrule\nMean rank" in saved["tex"].read_text("utf-8")
    assert "0.820 ± 0.025*" in page and "<i>two" not in page
    assert pd.read_csv(saved["csv"])["B"].tolist() == [0.82, 0.82]


@pytest.mark.parametrize("place", ["results/mine/store.sqlite", "reports/mine/index.html"])
def test_a_run_is_never_written_over(place, cli, here):
    (here / place).parent.mkdir(parents=True)
    (here / place).write_text("a run's")
    outcome = cli("analyse --higher-is-better --name mine", str(EXAMPLE))
    assert outcome.code == 2 and "--name" in outcome.err
    assert (here / place).read_text() == "a run's"


def test_a_runs_own_scores_give_its_means_and_ranks():
    datasets = [blobs(seed=seed, name=f"d{seed}") for seed in range(6)]
    run = planned(datasets, learners=["rf", "svm", "logistic"], repeats=3).run
    generator = np.random.default_rng(0)
    result = study.Result(scripted(run, lambda cell: generator.uniform(0.1, 0.3, 2).round(2)))
    analysis = analysed(result.scores, higher_is_better=False)
    for name, columns in (("test", slice(1, 4)), ("ranks", slice(1, 2)), ("pairs", slice(1, 6))):
        ours, runs = analysis.tables[f"scores-{name}"], result.tables[f"generalisation-{name}"]
        assert ours.iloc[:, columns].to_numpy(float) == pytest.approx(
            runs.iloc[:, columns].to_numpy(float)
        )
    with pytest.raises(StudyError, match="lower_is_better=True"):
        analysed(result.scores)
