"""A real scheduler and two worker processes on loopback, in a folder of their own."""

import json
import os
import shutil
import subprocess
import sys

import psutil
import pytest
from faulty import TRIALS, finish, lay_out, start, stored, wait_until
from support import ROOT, scores_of

distributed = pytest.importorskip("distributed")


class Cluster:
    def __init__(self, folder, faults):
        self.folder, self.faults, self.processes = folder, faults, []
        file = folder / "scheduler.json"
        self.launch(
            "scheduler",
            "--port",
            "0",
            "--scheduler-file",
            file,
            "--dashboard-address",
            "127.0.0.1:0",
        )
        wait_until(lambda: file.exists() and file.read_text().endswith("}"))
        self.address = json.loads(file.read_text())["address"]

    def launch(self, kind, *arguments, path=""):
        module = f"distributed.cli.dask_{kind}"
        command = [
            sys.executable,
            "-m",
            module,
            "--host",
            "127.0.0.1",
            "--no-dashboard",
            *arguments,
        ]
        environment = os.environ | {"FAULTS": str(self.faults), "PYTHONPATH": str(path)}
        process = subprocess.Popen(
            command, cwd=self.folder, env=environment, stderr=subprocess.DEVNULL
        )
        self.processes.append(process)
        return process

    def add_workers(self, *paths):
        options = "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"
        workers = [self.launch("worker", self.address, *options, path=path) for path in paths]
        with distributed.Client(self.address) as client:
            client.wait_for_workers(len(paths), timeout=120)
        return workers


def kill_tree(process):
    if process.poll() is None:
        for member in [psutil.Process(process.pid), *psutil.Process(process.pid).children()]:
            member.kill()
    process.wait()


@pytest.fixture
def cluster(here, tmp_path_factory):
    running = Cluster(tmp_path_factory.mktemp("cluster"), faults=lay_out(here))
    yield running
    for process in running.processes:
        kill_tree(process)


@pytest.mark.slow
def test_scores_equal_a_local_runs_though_a_worker_is_killed(cluster, here, undisturbed):
    victim, _ = cluster.add_workers("", "")
    process = start(here, "run", "--scheduler", cluster.address)
    wait_until(lambda: len(stored(here)) >= 1)
    (here / "faulty_model.py").unlink()  # it has to travel with the job
    kill_tree(victim)
    assert len(stored(here)) < TRIALS
    code, printed = finish(process)
    assert code == 0, printed
    assert scores_of(here / "results/s").equals(scores_of(undisturbed / "results/s"))


@pytest.mark.slow
def test_a_worker_with_another_version_of_the_package_is_refused(cluster, here, cli):
    other = shutil.copytree(
        ROOT / "study", here / "other/study", ignore=shutil.ignore_patterns("__pycache__")
    )
    with (other / "errors.py").open("a") as file:
        file.write("# another commit\n")
    cluster.add_workers(other.parent)
    outcome = cli(f"run --study s.toml --scheduler {cluster.address}")
    assert outcome.code == 2 and "Refused: the worker" in outcome.err and "has study" in outcome.err
    assert not stored(here)


@pytest.mark.slow
def test_a_worker_with_another_version_of_an_estimator_is_refused(cluster, here, cli, monkeypatch):
    for place, depth in (("ours", 1), ("theirs", 2)):
        (here / place).mkdir()
        source = f"from sklearn.svm import SVC\nclass Own(SVC):\n    depth = {depth}\n"
        (here / place / "installed_model.py").write_text(source)
    monkeypatch.syspath_prepend(here / "ours")
    cluster.add_workers(here / "theirs")
    outcome = cli(f"compare iris --learners installed_model:Own --scheduler {cluster.address}")
    assert outcome.code == 2 and "has another version of installed_model" in outcome.err


@pytest.mark.slow
def test_a_worker_with_another_version_of_a_library_is_refused(cluster, here, cli):
    about = here / "theirs/scikit_learn-0.1.dist-info"
    about.mkdir(parents=True)
    (about / "METADATA").write_text("Metadata-Version: 2.1\nName: scikit-learn\nVersion: 0.1\n")
    cluster.add_workers(about.parent)
    outcome = cli(f"run --study s.toml --scheduler {cluster.address}")
    assert outcome.code == 2 and "has scikit-learn 0.1, not" in outcome.err
