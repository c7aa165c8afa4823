"""Results tables as papers print them give the clean table's scores, or a message."""

import io

import numpy as np
import pandas as pd
import pytest

import study
from study import StudyError

CLEAN = pd.read_csv(
    io.StringIO("""dataset,knn,svm,forest
iris,0.85,0.873,0.888
wine,0.83,0.849,0.862
glass,0.757,0.799,0.806
sonar,0.864,0.894,0.914
vote,0.741,0.758,0.771
yeast,0.778,0.804,0.812
heart,0.81,0.824,0.851
zoo,0.847,0.871,0.894"""),
    index_col="dataset",
)
PERCENT, ERRORS = (100 * CLEAN).round(1), (1 - CLEAN).round(3)
SD = pd.DataFrame(np.resize([0.021, 0.012, 0.025, 0.029], (8, 3)), CLEAN.index, CLEAN.columns)
ROWS, FEATURES = [1547, 1888, 1648, 803, 781, 1553, 1903, 328], [54, 51, 56, 58, 12, 30, 26, 34]
MEANS = CLEAN.mean().round(3)


def long(table):
    return table.reset_index().melt("dataset", var_name="learner", value_name="score")


@pytest.fixture
def read(here):
    def reader(table, layout="wide", **keys):
        if layout == "long":
            table = long(table).to_csv(index=False)
        elif layout == "rows":
            table, keys = table.T.rename_axis("method").to_csv(), keys | {"learners_in_rows": True}
        text = table if isinstance(table, str) else table.to_csv()
        (here / "t.csv").write_text(text, encoding="utf-8")
        keys = {"higher_is_better": True, "verbose": False} | keys
        scores = study.analyse("t.csv", **keys).scores
        return scores.set_index(["dataset", "learner"])["score"].dropna().to_dict()

    return reader


def cells_of(table):
    return table.stack().dropna().to_dict()


def with_cell(table, value):
    table = table.astype(object)
    table.loc["sonar", "forest"] = value
    return table


def with_row(table, name, values):
    return pd.concat([table, pd.DataFrame([list(values)], [name], table.columns)]).rename_axis(
        "dataset"
    )


LAYOUTS = pytest.mark.parametrize("layout", ["wide", "long", "rows"])
MARKS = ["{}*", "{} **", "**{}**", "{}†", "{} •", "{} v", "{}ab", "{}ᵃ", "↑{}", "{} (+)", "{} -"]
MARKS += ["{} (1.3)", "{}(2)", "{} [0.8, 0.9]", "{}±0.01*", "{} +- .01", "{} +/- 1e-2 (3)"]
MARKS += [r"\textbf{{{}}}", r"${} \pm 0.01^{{*}}$", r"{}$^\dagger$", "<b>{}</b>"]


@pytest.mark.parametrize("form", MARKS)
def test_marks_and_spreads_around_a_score_are_ignored(read, form):
    assert read(CLEAN.assign(forest=CLEAN.forest.map(form.format))) == cells_of(CLEAN)


EXTRAS = {
    "sizes": CLEAN.assign(instances=ROWS, features=FEATURES),
    "sizes in another language": CLEAN.assign(Zeilen=ROWS, Merkmale=FEATURES),
    "a ratio": CLEAN.assign(IR=np.linspace(1.5, 9, 8).round(2)),
    "SDs": CLEAN.join(SD.add_suffix("_sd")),
    "one SD": CLEAN.assign(**{"Std (svm)": SD.svm}),
    "means and errors": CLEAN.add_suffix("_mean").join(SD.add_suffix("_se")),
    "ranks": CLEAN.join(CLEAN.rank(axis=1).add_suffix(" rank")),
    "times": CLEAN.join((SD * 900).add_suffix(" time (s)")),
    "an average": with_row(CLEAN, "Average (8 datasets)", MEANS),
    "an average in another language": with_row(CLEAN, "Mittelwert", MEANS),
    "wins": with_row(CLEAN, "Win/Tie/Loss", ["0/0/8", "0/0/8", "8/0/0"]),
    "mean ranks": with_row(CLEAN, "Avg. Friedman rank", [3, 2, 1]),
}


@LAYOUTS
@pytest.mark.parametrize("extra", EXTRAS)
def test_what_is_no_score_is_left_out(read, extra, layout):
    assert read(EXTRAS[extra], layout) == cells_of(CLEAN)


CSV = CLEAN.to_csv()
SAVED_AS = {
    "footnotes": CSV + "* better than the others\nSource: table 2,,,\n",
    "a section": CSV.replace("vote", "Larger sets,,,\nvote"),
    "a stray cell": CSV.replace("0.862", "0.862,,check"),
    "SDs on lines of their own": CSV.replace("\nwine", "\n,(0.01),(0.02),(0.01)\nwine"),
    "a first row of stars": CSV.replace("0.85,0.873,0.888", "0.85*,0.873*,0.888*"),
    "Markdown": "".join(
        f"| {line.replace(',', ' | ')} |\n"
        for line in CSV.replace("\niris", "\n---,---,---,---\niris").splitlines()
    ),
    "names that span mean and SD": "dataset,knn,,svm,,forest,\n,mean,sd,mean,sd,mean,sd\n"
    + pd.concat([t[name] for name in CLEAN for t in (CLEAN, SD)], axis=1).to_csv(header=False),
    "a long table's SDs and sizes": long(CLEAN).assign(sd=0.01, n=ROWS * 3).to_csv(index=False),
    "names in two cases": long(CLEAN).to_csv(index=False).replace("zoo,svm", "Zoo,SVM"),
    "decimal commas": CLEAN.map("{} (0.01)".format).to_csv(sep=";").replace(".", ","),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_a_table_as_people_save_it(read, form):
    assert read(SAVED_AS[form]) == cells_of(CLEAN)


def test_sizes_beside_percentages(read):
    table = PERCENT.map("{} (1.3)".format).assign(N=ROWS, **{"#Attr.": FEATURES})
    assert read(table) == cells_of(PERCENT)


DOUBTS = {
    "a learner in percent": (CLEAN.assign(knn=PERCENT.knn), "percentages"),
    "in whole percent": (CLEAN.assign(knn=PERCENT.knn.round()), "percentages"),
    "a dataset in percent": (pd.concat([CLEAN[:6], PERCENT[6:]]), "percentages"),
    "one fraction": (with_cell(PERCENT, 0.914), "percentages"),
    "-1": (with_cell(CLEAN, -1), "-1 on line .*forest on sonar.*missing='-1'"),
    "0": (with_cell(CLEAN, 0), "failed run"),
    "999": (with_cell(PERCENT, 999), "failed run"),
    "two metrics": (CLEAN.add_suffix(" AUC").join(CLEAN.add_suffix(" F1")), "different metrics"),
    "counts or scores": (PERCENT.assign(Merkmale=FEATURES), "drop='Merkmale'"),
    "an unnamed spread": (CLEAN.assign(Streuung=SD.svm), "drop='Streuung'"),
}


@LAYOUTS
@pytest.mark.parametrize("doubt", DOUBTS)
def test_doubtful_scores_are_refused_unless_the_user_vouches(read, doubt, layout):
    table, message = DOUBTS[doubt]
    with pytest.raises(StudyError, match=message):
        read(table, layout)
    if layout == "wide":
        assert read(table, as_written=True) == cells_of(table)


@pytest.mark.parametrize(("cell", "missing"), [("-1.0", -1), ("OOM", ()), (">24h", ">24h")])
def test_a_failed_run_is_a_gap(read, cell, missing):
    assert read(with_cell(CLEAN, cell), missing=missing) == cells_of(with_cell(CLEAN, np.nan))


def test_a_learner_that_mostly_fails_is_still_a_learner(read):
    table = CLEAN.assign(forest=[*CLEAN.forest[:3], *["timeout"] * 5])
    assert read(table) == cells_of(CLEAN.assign(forest=CLEAN.forest[:3]))


@pytest.mark.parametrize("heading", ["metric", "Evaluation measure", "what"])
def test_metrics_are_never_pooled(read, heading):
    both = pd.concat([long(CLEAN[:6]).assign(x="AUC"), long(ERRORS[6:]).assign(x="log-loss")])
    text = both.rename(columns={"x": heading}).to_csv(index=False)
    with pytest.raises(StudyError, match=r"AUC and log-loss.*metric='AUC'"):
        read(text)
    assert read(text, metric="auc") == cells_of(CLEAN[:6])


LOWER = {"higher_is_better": False}
ORDINARY = {
    "a baseline": (PERCENT.assign(majority=[33, 40, 36, 53, 61, 31, 56, 10.5]), {}),
    "a baseline of zeros": (CLEAN.assign(majority=0), {}),
    "whole percentages": (PERCENT.assign(knn=PERCENT.knn.round()), {}),
    "a perfect score": (with_cell(CLEAN, 1), {}),
    "no error": (with_cell(ERRORS, 0), LOWER),
    "negative kappas": ((CLEAN - 0.8).round(3), {}),
    "errors below 1%": ((PERCENT - 74).round(1), LOWER),
    "times": (CLEAN.assign(svm=PERCENT.svm), LOWER | {"metric": "time"}),
    "names like summaries": (
        CLEAN.rename({"zoo": "total sales", "iris": "ALL"}).set_axis(
            ["Nearest mean", "svm", "svm low"], axis=1
        ),
        {},
    ),
}


@pytest.mark.parametrize("kind", ORDINARY)
def test_ordinary_tables_are_read_whole(read, kind):
    table, keys = ORDINARY[kind]
    assert read(table, **keys) == cells_of(table)
