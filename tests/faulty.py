"""Runs as real processes, with an estimator that misbehaves on request."""

import os
import subprocess
import sys
import time

import psutil

from study.core.errors import StudyError
from study.running.stored_runs import load_run

# While a file named after a fault exists, one fit takes it up.
ESTIMATOR = """
import ctypes, os, signal, time
from pathlib import Path
from sklearn.tree import DecisionTreeClassifier

def takes(fault):
    try:
        Path(os.environ["FAULTS"], fault).unlink()
        return True
    except FileNotFoundError:
        return False

class Faulty(DecisionTreeClassifier):
    def fit(self, X, y):
        if len(X) in (150, 178):  # all rows: it is being tried out before the run
            return super().fit(X, y)
        if takes("raise"):
            raise RuntimeError("on request")
        if takes("segfault"):
            ctypes.string_at(0)
        if takes("kill"):
            os.kill(os.getpid(), signal.SIGKILL)
        if takes("hang"):
            ctypes.PyDLL(None).sleep(600)  # with the GIL held
        time.sleep(0.03)
        return super().fit(X, y)
"""
STUDY = """
datasets = ["iris", "wine"]
learners = ["faulty", "svm"]
repeats = 4
protocol = { folds = 2 }
learner.faulty = { estimator = "faulty_model:Faulty", params = { splitter = "random" } }
"""
TRIALS = 32


def lay_out(folder):
    (folder / "faulty_model.py").write_text(ESTIMATOR)
    (folder / "s.toml").write_text(STUDY)
    return folder


def start(folder, *arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "study", *(arguments or ["run"]), "--study", "s.toml"],
        cwd=folder,
        env=os.environ | {"FAULTS": str(folder)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        start_new_session=True,
        **options,
    )


def finish(process):
    printed = process.communicate(timeout=200)[0]
    assert "Traceback" not in printed, printed
    return process.returncode, printed


def stored(folder):
    try:
        return load_run(folder, "s").records
    except StudyError:
        return {}


def wait_until(condition):
    """The deadline only stops a broken test from hanging."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def left_behind(process):
    """The living processes of its session."""

    def belongs(other):
        try:
            return os.getsid(other.pid) == process.pid and other.status() != psutil.STATUS_ZOMBIE
        except (OSError, psutil.Error):
            return False

    return [other for other in psutil.process_iter() if belongs(other)]
