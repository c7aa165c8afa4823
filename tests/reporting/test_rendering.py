"""Figures as files."""

import io
import os
import threading
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from study.reporting.figures.frames import frame_of, intervals, points
from study.reporting.figures.style import Figure
from study.reporting.render import figure_files as rendering


@pytest.mark.slow
def test_helpers_give_the_same_files_and_one_that_fails_costs_none(monkeypatch, tmp_path):
    parent, lock = os.getpid(), threading.Lock()

    def bars(canvas, frame):
        (tmp_path / str(os.getpid())).touch()
        canvas.subplots().bar(["é", "x"], [1, 2])

    def unpicklable(canvas, frame):
        assert lock and os.getpid() == parent
        bars(canvas, frame)

    def wait_for_a_helper(canvas, frame):
        for _ in range(600):
            if any(path.name != str(parent) for path in tmp_path.iterdir()):
                break
            threading.Event().wait(0.1)
        bars(canvas, frame)

    monkeypatch.setattr(rendering, "FIGURES_A_CORE", 1)
    monkeypatch.setattr(rendering, "cpu_count", lambda: 2)
    draws = [wait_for_a_helper, bars, unpicklable, bars]
    files = rendering.render_all(
        [Figure(str(i), "", pd.DataFrame, d, (2, 2)) for i, d in enumerate(draws)]
    )
    assert len(list(tmp_path.iterdir())) == 2
    assert list(files) == ["0", "1", "2", "3"] and all(f == files["0"] for f in files.values())


def test_every_format_has_its_colours_and_labels():
    def draw(canvas, frame):
        axes = canvas.subplots()
        axes.axhspan(0, 1, color="#0072B2")
        axes.set(xlim=(0, 25), xticks=[10, 20], xlabel="Trees")

    files = rendering.render(Figure("f", "", pd.DataFrame, draw, (2, 2)))
    pixels = np.asarray(Image.open(io.BytesIO(files["png"])).convert("RGB"))
    assert pixels.shape == (600, 600, 3)
    assert pixels[0, 0].tolist() == [255] * 3 and pixels[270, 330].tolist() == [0, 0x72, 0xB2]
    assert all(f">{text}<".encode() in files["svg"] for text in ("10", "20", "Trees"))
    assert b"/FontFile2" in files["pdf"]  # TrueType, as publishers ask


def test_only_the_formats_asked_for_are_drawn(monkeypatch):
    figure = Figure("f", "", pd.DataFrame, lambda canvas, frame: canvas.subplots(), (2, 2))
    png = rendering.render(figure)["png"]
    monkeypatch.delattr("matplotlib.figure.Figure.savefig")  # which makes the PDF and the SVG
    assert rendering.render_all([figure], ["png"]) == {"f": {"png": png}}


def test_a_figures_csv_is_its_frame_and_names_stay_text():
    title = 'x="0.123456"  b'
    rows = points(0, "=mine", [1, 2], [0.1234564, 0.5], "a")
    rows += intervals(0, "=mine", [1, 2], ([0, 0.25], [1, 0.75]), "a")
    rows += points(0, "=mine", 3, 4, title)

    def plot(canvas, frame):
        canvas.subplots().set_title(frame.Panel.iloc[-1])

    files = rendering.render(Figure("f", "", lambda: frame_of(rows, "Rows", "Error"), plot))
    assert files["csv"].decode().splitlines() == [
        "Panel,Series,Rows,Error",
        "a,'=mine,1.0,0.123456",
        "a,'=mine,2.0,0.5",
        """a,"'=mine, interval from",1.0,0.0""",
        """a,"'=mine, interval to",1.0,1.0""",
        """a,"'=mine, interval from",2.0,0.25""",
        """a,"'=mine, interval to",2.0,0.75""",
        '"x=""0.123456""  b",\'=mine,3.0,4.0',
    ]
    assert b'>x="0.123456"  b<' in files["svg"] and ElementTree.fromstring(files["svg"]) is not None
