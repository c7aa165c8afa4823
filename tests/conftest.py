import socket
from dataclasses import dataclass

import faulty
import pytest
from hypothesis import settings

from study.cli import invoke

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    """No test may reach another host, nor may OpenML's client, which is a process of its own."""
    connect = socket.socket.connect

    def guarded(self, address):
        if self.family != socket.AF_UNIX:
            assert address[0] in ("127.0.0.1", "::1", "localhost"), address
        return connect(self, address)

    monkeypatch.setattr(socket.socket, "connect", guarded)
    monkeypatch.setenv("STUDY_OPENML_SERVER", "http://127.0.0.1:9")
    monkeypatch.setenv("no_proxy", "*")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@dataclass
class Outcome:
    code: int
    out: str
    err: str


@pytest.fixture
def cli(here, capsys):
    def run(line, *more):
        capsys.readouterr()
        code = invoke([*line.split(), *more])
        return Outcome(code, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The folder of a finished run of the faulty study, in which nothing went wrong."""
    folder = faulty.lay_out(tmp_path_factory.mktemp("undisturbed"))
    assert faulty.finish(faulty.start(folder))[0] == 0
    return folder
