"""A Word document takes its pictures from the page's folder only while they are current."""

import zipfile

import pandas as pd

from study.reporting.exports.word import export_word
from study.reporting.figures.style import Figure
from study.reporting.render.folder import write_report
from study.reporting.report import Report, Section


def test_word_draws_only_figures_that_are_stale_or_changed(tmp_path):
    drawn = []

    def report(state):
        figure = Figure("f", "", pd.DataFrame, lambda canvas, frame: drawn.append(state), (1, 1))
        return Report("Title", [], [Section("s", "Section", [figure])], state=[state])

    def picture(state):
        with zipfile.ZipFile(export_word(report(state), tmp_path)) as document:
            return document.read("word/media/image1.png")

    write_report(report("first"), tmp_path)
    png = (tmp_path / "figures/f.png").read_bytes()
    assert picture("first") == png and drawn == ["first"]
    assert picture("later") == png and drawn == ["first", "later"]
    (tmp_path / "figures/f.png").write_bytes(b"edited")
    assert picture("first") == png and drawn == ["first", "later", "first"]
