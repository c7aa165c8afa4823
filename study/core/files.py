"""Writing files so that a failure leaves the old ones whole."""

import logging
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryFile

from study.core.errors import StudyError

LISTING = ".written"
_LOG = logging.getLogger(__name__)


def _cannot_write(place: Path, error: OSError) -> StudyError:
    return StudyError(
        f"Cannot write to {place}: {error.strerror or error}. Nothing stored was lost."
    )


def require_writable(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()
    except OSError as error:
        raise _cannot_write(folder, error) from error


def write_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Write all under temporary names first, and only then put them in place."""
    drafts: dict[Path, Path] = {}
    try:
        for name, content in files.items():
            path = folder / name
            path.parent.mkdir(parents=True, exist_ok=True)
            drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.part")
            drafts[path].write_bytes(content.encode() if isinstance(content, str) else content)
        for path, draft in drafts.items():
            _put_in_place(draft, path)
    except OSError as error:
        raise _cannot_write(folder, error) from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):  # it is in place, or could never be written
                draft.unlink()


def _put_in_place(draft: Path, path: Path) -> None:
    """Windows lets nobody replace a file that is open in Excel, so the new one goes beside it."""
    beside = path.with_name(f"{path.stem}.pending{path.suffix}")
    try:
        draft.replace(path)
    except PermissionError:
        way_out = "Close it, and give the same command again."
        with suppress(PermissionError):  # that one is open too
            draft.replace(beside)
            way_out = f"The new one is {beside.name}."
        _LOG.warning("%s is open in another program, so it is out of date. %s", path, way_out)
    else:
        with suppress(OSError):
            beside.unlink()


def replace_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Also remove what the last call wrote there and this one does not.

    The user's own files in the folder stay.
    """
    path = folder / LISTING
    try:
        outdated = set(path.read_text("utf-8").splitlines()) - set(files) if path.exists() else ()
        write_files(folder, files)
        listed = [*files, *(name for name in outdated if not _remove(folder, name))]
        write_files(folder, {LISTING: "".join(f"{name}\n" for name in listed)})
    except OSError as error:
        raise _cannot_write(folder, error) from error


def _remove(folder: Path, name: str) -> bool:
    """False if the file is held open, and so has to wait for the next call."""
    try:
        if (folder / name).resolve().is_relative_to(folder.resolve()):
            (folder / name).unlink(missing_ok=True)
    except PermissionError:
        _LOG.warning("%s is out of date, but is open in another program.", folder / name)
        return False
    return True


def file_stem(name: str) -> str:
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:80]
