"""Each option is declared once, and both interfaces take it, explain it and spell it."""

import ast
import inspect

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import r2_score
from support import ROOT, compared
from typer.main import get_command

import study
from study.cli.commands import app
from study.core.option_names import command_line, flag, option
from study.options.explanations import ExplainOptions
from study.options.keywords import keywords_of
from study.options.models import FitOptions, PredictOptions
from study.options.runs import (
    BenchmarkOptions,
    CompareOptions,
    FetchOptions,
    LoadOptions,
    StudyOptions,
)
from study.options.scores import AnalyseOptions
from study.options.validation import ValidateOptions

TWINS = [
    ("all", "run_study", StudyOptions),
    ("compare", "compare", CompareOptions),
    ("analyse", "analyse", AnalyseOptions),
    ("benchmark", "benchmark", BenchmarkOptions),
    ("fetch", "fetch", FetchOptions),
    ("status", "load", LoadOptions),
    ("fit", "fit", FitOptions),
    ("predict", "predict", PredictOptions),
    ("explain", "explain", ExplainOptions),
    ("validate", "validate", ValidateOptions),
]


@pytest.mark.parametrize(("command", "function", "kind"), TWINS)
def test_an_option_is_a_flag_and_a_keyword(command, function, kind):
    flags = {text for p in get_command(app).commands[command].params for text in p.opts}
    parameters = inspect.signature(getattr(study, function)).parameters
    for name, keyword in keywords_of(kind).items():
        assert name in parameters
        assert (flag(name) in flags) != keyword.option.python_only


@pytest.mark.slow
def test_messages_name_only_options_that_exist():
    known = {name for _, _, kind in TWINS for name in keywords_of(kind)}
    known |= {"model", "background"}  # arguments that Python can pass as objects
    named = {
        node.args[0].value
        for file in (ROOT / "study").rglob("*.py")
        for node in ast.walk(ast.parse(file.read_text("utf-8")))
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "option"
        if isinstance(node.args[0], ast.Constant)
    }
    assert "skip_rows" in named and named <= known


@pytest.mark.parametrize(
    ("given", "in_python", "typed"),
    [
        (("skip_rows",), "skip_rows=...", "--skip-rows"),
        (("task", "regression"), "task='regression'", "--task regression"),
        (("header", False), "header=False", "--no-header"),
        (("keep", "my column"), "keep='my column'", "--keep 'my column'"),
        (("missing", "-999"), "missing='-999'", "--missing=-999"),
        (("learners", ["rf", "knn"]), "learners=['rf', 'knn']", "--learners rf,knn"),
    ],
)
def test_each_interface_spells_an_option_in_its_own_way(given, in_python, typed):
    assert option(*given) == in_python
    with command_line("python -m study"):
        assert option(*given) == typed


def test_a_users_text_that_looks_like_a_flag_stays_as_it_is():
    with pytest.raises(study.StudyError, match="'--seed'"):
        compared("iris", target="--seed")


def test_a_mistake_is_told_in_the_callers_spelling(cli):
    assert "--outer-folds: Input should be greater" in cli("all --outer-folds 1").err
    with pytest.raises(study.StudyError, match=r"^repeats: Input should be greater"):
        study.run_study(repeats=0)
    with pytest.raises(study.StudyError, match="Did you mean 'repeats'"):
        study.run_study(repeat=2)


def test_all_can_be_a_dry_run(cli, here):
    outcome = cli("all --dry-run --datasets iris")
    assert outcome.code == 0 and "to compute" in outcome.out and "Report" not in outcome.out
    assert not list(here.iterdir())


def test_r2_is_scikit_learns_on_each_split_and_the_same_all_over_the_report():
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(90, 2)), columns=["a", "b"])
    table["y"] = 1000 * (table["a"] + rng.normal(size=90) / 2)
    result = compared(table, task="regression", metric="r2", learners=["majority", "elastic-net"])
    splits = result.predictions.query("learner == 'elastic-net'").groupby("fold")
    expected = [r2_score(rows["truth"], rows["prediction"]) for _, rows in splits]
    scores = result.scores.query("learner == 'elastic-net'")
    assert scores["test_score"].tolist() == pytest.approx(expected)
    assert "Elastic net is better than Majority" in result.findings[0]
    shown = result.tables["generalisation-results"].set_index("Measure").loc["R²", "Elastic net"]
    assert f"Elastic net {shown}" in result.findings[1]
    assert shown.startswith(f"{np.mean(expected):.3f}")
