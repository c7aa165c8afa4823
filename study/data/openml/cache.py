"""Downloads from OpenML, each kept as one zip file whose checksums are verified on every read."""

import io
import json
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urlsplit
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from study.core.errors import StudyError
from study.core.files import write_files
from study.data.openml.client import PARQUET_MARK
from study.data.openml.connection import server

Kind = Literal["dataset", "suite"]
ARFF, PARQUET = "data.arff", "data.parquet"


@dataclass(frozen=True)
class Download:
    """A dataset or suite from OpenML: its description and its file."""

    about: dict[str, Any]  # what OpenML says of it
    content: bytes = b""  # empty for a suite, and for a member that was skipped

    @property
    def is_parquet(self) -> bool:
        """Whether the file is Parquet, and not ARFF."""
        return self.content.startswith(PARQUET_MARK)


@dataclass
class Cache:
    """The folder of downloads. `say` is told once if it cannot be written."""

    folder: Path
    say: Callable[[str], None]
    has_failed: bool = False

    def path(self, kind: Kind, number: int) -> Path:
        """The file that holds this dataset or suite."""
        return self.folder / f"openml-{kind}-{number}.zip"

    def read(self, kind: Kind, number: int, any_host: bool = False) -> Download | None:
        """The cached download, or None unless it is whole. On another host, an id means another."""
        try:
            with ZipFile(self.path(kind, number)) as entry:
                about = json.loads(entry.read("about.json"))
                content = entry.read(PARQUET if PARQUET in entry.namelist() else ARFF)
        except (OSError, BadZipFile, KeyError, ValueError, EOFError, RuntimeError, zlib.error):
            return None
        fits = about["id"] == number and (any_host or about["host"] == urlsplit(server()).hostname)
        return Download(about, content) if fits else None

    def keep(self, kind: Kind, number: int, download: Download) -> None:
        """Save a download. A cache only saves time, so a run goes on if that fails."""
        about = download.about | {"id": number, "host": urlsplit(server()).hostname}
        buffer = io.BytesIO()
        with ZipFile(buffer, "w", ZIP_DEFLATED) as entry:
            entry.writestr("about.json", json.dumps(about))
            entry.writestr(PARQUET if download.is_parquet else ARFF, download.content)
        try:
            write_files(self.folder, {self.path(kind, number).name: buffer.getvalue()})
        except StudyError as error:
            if not self.has_failed:
                self.say(f"{error} This run goes on, and the next one downloads again.")
            self.has_failed = True

    def forget(self, number: int) -> None:
        """Delete a dataset's download."""
        with suppress(OSError):
            self.path("dataset", number).unlink()
