"""One SQLite file a run. Each write is one transaction, so what is stored stays whole.

Values are JSON under zlib, whose checksum catches damage that SQLite's own check cannot see. The
journal is SQLite's default rollback journal: WAL fails on the network disks of clusters.
"""

import json
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from study.core.errors import StudyError
from study.core.option_names import option
from study.core.trial import Record

FORMAT = 6  # store_migration.py reads the older ones
LARGE_BYTES = 5_000_000  # a large table is packed quickly rather than tightly
FILE = "store.sqlite"
DOCUMENTS = {"study", "datasets", "learners", "plan", "invocations", "scope"}
SCHEMA = f"""
BEGIN;
CREATE TABLE documents (name TEXT PRIMARY KEY, body BLOB NOT NULL);
CREATE TABLE records (key TEXT PRIMARY KEY, body BLOB NOT NULL);
PRAGMA user_version = {FORMAT};
COMMIT;
"""


def _pack(value: Any) -> bytes:
    text = json.dumps(value, separators=(",", ":"), default=repr).encode()
    return zlib.compress(text, level=1 if len(text) > LARGE_BYTES else -1)


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    @property
    def format(self) -> int:
        return self._connection.execute("PRAGMA user_version").fetchone()[0]

    def _read(self, table: str) -> dict[str, Any]:
        rows = self._connection.execute(f"SELECT * FROM {table} ORDER BY rowid").fetchall()
        return {name: json.loads(zlib.decompress(body)) for name, body in rows}

    def _write(self, table: str, values: dict[str, Any], upgrade: bool = False) -> None:
        rows = [(name, _pack(value)) for name, value in values.items()]
        with self._connection:
            self._connection.executemany(f"INSERT OR REPLACE INTO {table} VALUES (?, ?)", rows)
            if upgrade:
                self._connection.execute(f"PRAGMA user_version = {FORMAT}")

    def documents(self) -> dict[str, Any]:
        """All of them, or none if the run was stopped before it had a plan."""
        documents = self._read("documents")
        has_records = self._connection.execute("SELECT 1 FROM records LIMIT 1").fetchone()
        if (documents or has_records) and (lost := DOCUMENTS - documents.keys()):
            raise sqlite3.DatabaseError(f"it has lost its {min(lost)}")
        return documents

    def records(self) -> dict[str, Record]:
        return {key: Record(**body) for key, body in self._read("records").items()}

    def save_documents(self, documents: dict[str, Any]) -> None:
        """Writing them all brings an older store to today's format."""
        self._write("documents", documents, upgrade=documents.keys() == DOCUMENTS)

    def save(self, record: Record) -> None:
        self._write("records", {record.key: asdict(record)})


def _create(path: Path) -> None:
    """Under another name first, so that a file without its tables can only mean damage."""
    draft = path.with_name(f".{FILE}.part")
    draft.unlink(missing_ok=True)
    with closing(sqlite3.connect(draft)) as connection:
        connection.executescript(SCHEMA)
    draft.replace(path)


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    path = folder / FILE
    damaged = (
        f"The store {path} is damaged ({{}}). It was left as it is: "
        f"restore a copy, or start afresh with another {option('name')}."
    )
    try:
        if not path.exists():
            _create(path)
        with closing(sqlite3.connect(path, timeout=30)) as connection:
            version = connection.execute("PRAGMA user_version").fetchone()[0]
            if version > FORMAT:
                raise StudyError(
                    f"The store {path} has format {version}, and this release reads up to "
                    f"{FORMAT}. Upgrade study to open it."
                )
            if (verdict := connection.execute("PRAGMA quick_check").fetchone()[0]) != "ok":
                raise StudyError(damaged.format(verdict.splitlines()[-1]))
            names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
            if not names:
                raise StudyError(damaged.format("it is empty"))
            if version < 1 or not {"documents", "records"} <= names:
                raise StudyError(damaged.format("it lacks a run's tables"))
            yield Store(connection)
    except sqlite3.OperationalError as error:
        raise StudyError(
            f"Cannot use the store {path}: {error}. Finished trials are kept. "
            "Check that the disk has room and is writable, then run again."
        ) from error
    except (sqlite3.DatabaseError, zlib.error) as error:
        raise StudyError(damaged.format(error)) from error


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """The system drops the lock when its process ends, however that happens."""
    lock = FileLock(folder / "writer.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout as error:
        raise StudyError(
            f"Another process is writing the run {folder.name!r}. Wait, or use another "
            f"{option('name')}."
        ) from error
    try:
        yield
    finally:
        lock.release()
