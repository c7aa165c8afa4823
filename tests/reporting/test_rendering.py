"""Figures as files."""

import io
import os
import threading
from xml.etree import ElementTree

import numpy as np
from PIL import Image

from study.reporting.figures.style import GUIDE, Figure, legend
from study.reporting.render import figure_files as rendering


def test_helpers_give_the_same_files_and_one_that_fails_costs_none(monkeypatch, tmp_path):
    parent, lock = os.getpid(), threading.Lock()

    def bars(canvas):
        (tmp_path / str(os.getpid())).touch()
        canvas.subplots().bar(["é", "x"], [1, 2])

    def unpicklable(canvas):
        assert lock and os.getpid() == parent
        bars(canvas)

    def wait_for_a_helper(canvas):
        for _ in range(600):
            if any(path.name != str(parent) for path in tmp_path.iterdir()):
                break
            threading.Event().wait(0.1)
        bars(canvas)

    monkeypatch.setattr(rendering, "FIGURES_A_CORE", 1)
    monkeypatch.setattr(rendering, "cpu_count", lambda: 2)
    draws = [wait_for_a_helper, bars, unpicklable, bars]
    files = rendering.render_all([Figure(str(i), "", d, (2, 2)) for i, d in enumerate(draws)])
    assert len(list(tmp_path.iterdir())) == 2
    assert list(files) == ["0", "1", "2", "3"] and all(f == files["0"] for f in files.values())


def test_every_format_has_its_colours_and_labels():
    def draw(canvas):
        axes = canvas.subplots()
        axes.axhspan(0, 1, color="#0072B2")
        axes.set(xlim=(0, 25), xticks=[10, 20], xlabel="Trees")

    files = rendering.render(Figure("f", "", draw, (2, 2)))
    pixels = np.asarray(Image.open(io.BytesIO(files["png"])).convert("RGB"))
    assert pixels.shape == (600, 600, 3)
    assert pixels[0, 0].tolist() == [255] * 3 and pixels[270, 330].tolist() == [0, 0x72, 0xB2]
    assert all(f">{text}<".encode() in files["svg"] for text in ("10", "20", "Trees"))
    assert b"/FontFile2" in files["pdf"]  # TrueType, as publishers ask


def test_a_figures_numbers_are_what_it_draws():
    def draw(canvas):
        first, second = canvas.subplots(1, 2)
        first.plot([0, 1], [0, 1], **GUIDE)
        first.plot([1, 2], [0.123456, 0.5], color="red")
        first.fill_between([1, 2], [0, 0.25], [1, 0.75], color="red")
        legend(canvas, {"=mine": second.plot([3], [4], color="red")[0]})
        for axes, title in ((first, "a"), (second, 'x="0.123456"  b')):
            axes.set(title=title, xlabel="Rows", ylabel="Error")

    files = rendering.render(Figure("f", "", draw))
    assert files["csv"].decode().splitlines() == [
        "Panel,Series,Rows,Error",
        "a,'=mine,1.0,0.123456",
        "a,'=mine,2.0,0.5",
        """a,"'=mine, interval from",1.0,0.0""",
        """a,"'=mine, interval to",1.0,1.0""",
        """a,"'=mine, interval from",2.0,0.25""",
        """a,"'=mine, interval to",2.0,0.75""",
        '"x=""0.123456"" b",\'=mine,3.0,4.0',
    ]
    assert b'>x="0.123456"  b<' in files["svg"] and ElementTree.fromstring(files["svg"]) is not None
