"""No command destroys a file."""

import os
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from matplotlib import font_manager
from support import ROOT, compared

from study.core.files import replace_files, write_files
from study.reporting.figures.style import Figure
from study.reporting.render.figure_files import render
from study.reporting.render.fonts import FAMILY, small_family

PREDICT = "predict results/train/model.skops new.csv"


@pytest.fixture
def run(here, cli):
    shutil.copytree(ROOT / "tests/files/new_rows", here, dirs_exist_ok=True)
    compared("train.csv", learners="naive-bayes", out=".", independent_rows=True)
    assert cli("fit train").code == 0


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_an_output_that_would_destroy_a_file_is_refused(run, cli):
    Path("mine.card.md").write_text("my notes")
    Path("other.skops").write_text("another tool's model")
    Path("folder.skops").mkdir()
    os.link("new.csv", "linked.csv")
    before = contents()
    for line, message in {
        f"{PREDICT} --output train.csv": "--overwrite",
        f"{PREDICT} --output results/train/scores.csv": "--overwrite",
        f"{PREDICT} --overwrite --output new.csv": "an input",
        f"{PREDICT} --overwrite --output linked.csv": "an input",
        f"{PREDICT} --overwrite --output results/train/model.skops": "an input",
        f"{PREDICT} --overwrite --output results/train/store.sqlite": "the store",
        f"{PREDICT} --overwrite --output .": "a folder",
        f"{PREDICT} --output new.csv/p.csv": "Cannot write",
        "fit train --output mine.skops": "mine.card.md",
        "fit train --output other.skops": "--overwrite",
        "fit train --overwrite --output folder.skops": "a folder",
        "fit train --output .": "ends in .skops",
    }.items():
        outcome = cli(line)
        assert outcome.code == 2 and message in outcome.err, line
    assert contents() == before


def test_our_own_output_is_replaced_until_the_user_changes_it(run, cli):
    assert [cli(line).code for line in (PREDICT, PREDICT, "fit train")] == [0, 0, 0]
    for path, line in {
        "new-predictions.csv": PREDICT,
        "results/train/model.card.md": "fit",
    }.items():
        ours = Path(path).read_text("utf-8")
        Path(path).write_text(ours + "checked by Ann\n", "utf-8")
        assert cli(line).code == 2
        assert cli(line, "--overwrite").code == 0 and Path(path).read_text("utf-8") == ours


def test_a_users_file_where_a_run_or_an_export_writes_is_kept(here, cli):
    mine = ["results/iris/scores.csv", "reports/iris/predictions.csv"]
    write_files(here, dict.fromkeys(mine, "mine"))
    for _ in range(2):
        compared("iris", learners="naive-bayes", out=".")
        assert cli("export predictions").code == 0
    kept = {path.as_posix(): path.read_text() for path in Path().rglob("*.kept*")}
    assert kept == {name.replace(".csv", ".kept.csv"): "mine" for name in mine}


def test_a_report_keeps_the_files_that_the_user_made_or_edited(here):
    replace_files(here, dict.fromkeys(["a.tex", "b.tex", "old.tex", "older.tex"], "1"))
    write_files(here, dict.fromkeys(["a.tex", "old.tex", "c.tex", "b.pending.tex"], "mine"))
    replace_files(here, dict.fromkeys(["a.tex", "b.tex", "c.tex"], "2"))
    assert {path.stem: path.read_text() for path in here.glob("*.tex")} == {
        **dict.fromkeys("abc", "2"),
        **dict.fromkeys(["a.kept", "c.kept", "old", "b.pending"], "mine"),
    }


def test_a_report_of_an_earlier_release_is_replaced(here):
    write_files(here, {"a.tex": "1", "old.tex": "1", ".written": "a.tex\nold.tex\n"})
    replace_files(here, {"a.tex": "2"})
    assert [path.name for path in here.glob("*.tex")] == ["a.tex"]


def test_a_closed_pipe_ends_the_command_quietly():
    reading, writing = os.pipe()
    os.close(reading)
    command = [sys.executable, "-m", "study", "--version"]
    done = subprocess.run(command, stdout=writing, stderr=subprocess.PIPE, cwd=ROOT)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.slow
def test_an_unreadable_font_costs_no_figure(tmp_path, monkeypatch):
    (tmp_path / "broken.ttf").write_text("no font")
    fonts = font_manager.fontManager.ttflist
    broken = [replace(f, fname=str(tmp_path / "broken.ttf")) for f in fonts if f.name == FAMILY]
    monkeypatch.setattr(font_manager.fontManager, "ttflist", broken + fonts)
    font_manager.fontManager._findfont_cached.cache_clear()
    small_family.__wrapped__()
    figure = Figure("f", "", pd.DataFrame, lambda canvas, _: canvas.text(0.4, 0.4, "é"), (1, 1))
    assert render(figure)["pdf"].startswith(b"%PDF")
