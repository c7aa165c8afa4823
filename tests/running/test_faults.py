"""Each fault ends with the same scores as an undisturbed run."""

import os
import shutil
import signal
import sqlite3
from contextlib import closing

import psutil
import pytest
from faulty import TRIALS, finish, lay_out, left_behind, start, stored, wait_until
from support import scores_of

resource = pytest.importorskip("resource", reason="these faults need POSIX signals and limits")


@pytest.fixture
def folder(here):
    return lay_out(here)


def recovers(folder, undisturbed):
    kept = {key: record for key, record in stored(folder).items() if record.status == "ok"}
    code, printed = finish(start(folder))
    assert code == 0 and f"{TRIALS - len(kept)} to compute" in printed, printed
    assert kept.items() <= stored(folder).items()
    assert scores_of(folder / "results/s").equals(scores_of(undisturbed / "results/s"))


def heed_ctrl_c():
    """A shell's background job, as these tests may be, passes on that it ignores the signal."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.mark.slow
@pytest.mark.parametrize("signal_name", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_signal_at_any_moment_loses_no_trial_and_leaves_no_worker(
    folder, undisturbed, signal_name
):
    number = signal.Signals[signal_name]
    moments = {  # the first two children track resources
        "workers starting": lambda process: len(psutil.Process(process.pid).children()) >= 4,
        "a worker stuck": lambda _: not (folder / "hang").exists() and len(stored(folder)) >= 3,
    }
    (folder / "hang").touch()
    for reached in moments.values():
        process = start(folder, "run", "--jobs", "2", preexec_fn=heed_ctrl_c)
        wait_until(lambda: reached(process))  # noqa: B023
        before = stored(folder)
        # Ctrl-C reaches the whole group. The others reach the parent alone.
        (os.killpg if number == signal.SIGINT else os.kill)(process.pid, number)
        printed = process.communicate(timeout=200)[0]
        wait_until(lambda: not left_behind(process))  # noqa: B023
        if number == signal.SIGKILL:  # a half-started worker may complain as it ends
            assert process.returncode == -number
        else:
            assert process.returncode == 130 and "Traceback" not in printed, printed
        assert before.items() <= stored(folder).items()
        assert all(record.status == "ok" for record in stored(folder).values())
    recovers(folder, undisturbed)


@pytest.mark.slow
def test_a_crash_kill_error_or_time_out_fails_that_trial_alone(folder, undisturbed, cli):
    for fault in ("raise", "segfault", "kill", "hang"):
        (folder / fault).touch()
    process = start(folder, "all", "--timeout", "10")
    printed = process.communicate(timeout=200)[0]
    assert process.returncode == 1
    assert f"Incomplete: of {TRIALS} trials, 4 failed" in printed
    status = cli("status s").out
    assert f"{TRIALS - 4} done, 0 missing, 4 failed" in status
    for reason in ("RuntimeError: on request", "SIGSEGV", "SIGKILL", "Timed out after 10 s"):
        assert reason in status
        assert reason in (folder / "reports/s/index.html").read_text()
    wait_until(lambda: not left_behind(process))
    recovers(folder, undisturbed)


def disk_of(size):
    """No file can grow past this size, as on a full disk."""
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.slow
def test_a_disk_that_fills_under_the_store(folder, undisturbed):
    final = (undisturbed / "results/s/store.sqlite").stat().st_size
    code, printed = finish(start(folder, **disk_of(final - 3 * 4096)))
    assert code == 2 and "Finished trials are kept. Check that the disk has room" in printed
    assert 0 < len(stored(folder)) < TRIALS
    recovers(folder, undisturbed)


@pytest.mark.slow
def test_a_disk_that_fills_under_the_report(folder, undisturbed, cli):
    shutil.copytree(undisturbed / "results", folder / "results")
    assert cli("report s").code == 0

    def files():
        return {path: path.read_bytes() for path in folder.glob("re*/s/**/*") if path.is_file()}

    before = files()
    code, printed = finish(start(folder, "report", **disk_of(60_000)))
    assert code == 2 and "Cannot write to reports/s" in printed
    assert files() == before


@pytest.mark.slow
def test_a_second_writer_is_refused_and_a_reader_is_not(folder, undisturbed, cli):
    (folder / "hang").touch()
    first = start(folder)
    wait_until(lambda: not (folder / "hang").exists())
    second = cli("run --study s.toml")
    assert second.code == 2 and "Another process is writing the run 's'" in second.err
    assert cli("status s").code == 0
    first.terminate()
    finish(first)
    recovers(folder, undisturbed)


def execute_sql(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.write_bytes(b"not a database" * 99), "is damaged"),
        (lambda path: path.write_bytes(path.read_bytes()[:20_000]), "is damaged"),
        (
            lambda path: execute_sql(path, "UPDATE records SET body = substr(body, 1, 50)"),
            "is damaged",
        ),
        (lambda path: execute_sql(path, "DELETE FROM documents WHERE name = 'plan'"), "is damaged"),
        (lambda path: path.write_bytes(b""), "is damaged (it is empty)"),
        (lambda path: execute_sql(path, "DROP TABLE records"), "is damaged"),
        (lambda path: execute_sql(path, "DELETE FROM documents"), "is damaged"),
        (lambda path: execute_sql(path, "PRAGMA user_version = 99"), "Upgrade study"),
    ],
    ids=[
        "overwritten",
        "cut short",
        "records garbled",
        "plan lost",
        "empty",
        "table lost",
        "no study",
        "newer",
    ],
)
def test_a_damaged_or_newer_store_is_named_and_left_as_it_is(
    folder, undisturbed, cli, damage, message
):
    shutil.copytree(undisturbed / "results", folder / "results")
    path = folder / "results/s/store.sqlite"
    damage(path)
    before = path.read_bytes()
    for line in ("run --study s.toml", "tables s"):
        outcome = cli(line)
        assert outcome.code == 2 and message in outcome.err
    assert path.read_bytes() == before
