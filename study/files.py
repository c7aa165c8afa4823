"""Writing files so that a failure leaves the old ones whole."""

import os
from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryFile

from study.errors import StudyError

LISTING = ".written"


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
            draft.replace(path)
    except OSError as error:
        raise _cannot_write(folder, error) from error
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)


def replace_files(folder: Path, files: Mapping[str, str | bytes]) -> None:
    """Also remove what the last call wrote there and this one does not.

    The user's own files in the folder stay.
    """
    path = folder / LISTING
    try:
        outdated = set(path.read_text("utf-8").splitlines()) - set(files) if path.exists() else ()
        write_files(folder, {**files, LISTING: "".join(f"{name}\n" for name in files)})
        for name in outdated:
            if (folder / name).resolve().is_relative_to(folder.resolve()):
                (folder / name).unlink(missing_ok=True)
    except OSError as error:
        raise _cannot_write(folder, error) from error
