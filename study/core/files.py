"""Writing files so that a failure leaves the old ones whole, and no file of the user's is lost."""

import hashlib
import logging
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from study.core.errors import StudyError
from study.core.option_names import option

Files = Mapping[str, str | bytes]
LISTING = ".written"  # of the files that are replaced as a set, such as a report's
OUTPUTS = ".study-outputs"  # of single files, in any folder
_SQLITE = b"SQLite format 3\0"
_LOG = logging.getLogger(__name__)


@contextmanager
def _writing_to(place: Path) -> Iterator[None]:
    """Turn a failure to write into a message for the user."""
    try:
        yield
    except OSError as error:
        raise StudyError(
            f"Cannot write to {place}: {error.strerror or error}. Nothing stored was lost."
        ) from error


def _digest(path: Path) -> str:
    """Hash a file, alike before and after Git or an editor has changed its line ends."""
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while block := file.read(2**20):
            digest.update(block.replace(b"\r", b""))
    return digest.hexdigest()[:24]


def _bytes(content: str | bytes) -> bytes:
    return content.encode() if isinstance(content, str) else content


class _Listing:
    """The files that we wrote in a folder, each with a digest that shows any later change."""

    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, path.parent
        lines = path.read_text("utf-8", "replace").splitlines() if path.is_file() else []
        self.digests = {name: digest for name, _, digest in (x.partition("\t") for x in lines)}

    def is_foreign(self, name: str) -> bool:
        """Whether a file is there that we did not write, or that has changed since."""
        path = self.folder / name
        # Earlier releases listed only the names.
        return path.is_file() and self.digests.get(name) not in ("", _digest(path))

    def add(self, files: Files) -> None:
        """List those of these files that are now on disk with this content."""
        for name, content in files.items():
            path = self.folder / name
            # One that is held open is still the old one.
            if path.is_file() and path.read_bytes() == _bytes(content):
                self.digests[name] = _digest(path)

    def remove(self, name: str) -> None:
        """Deletes the file if it is ours. One that is held open stays listed for the next time."""
        path = self.folder / name
        try:
            if path.resolve().is_relative_to(self.folder.resolve()) and not self.is_foreign(name):
                path.unlink(missing_ok=True)
        except PermissionError:
            _LOG.warning("%s is out of date, but is open in another program.", path)
        else:
            del self.digests[name]

    def save(self) -> None:
        if not self.digests:
            self.path.unlink(missing_ok=True)
            return
        lines = [f"{name}\t{digest}\n" for name, digest in self.digests.items()]
        write_files(self.folder, {self.path.name: "".join(lines)})


def unchanged_file(folder: Path, name: str) -> bytes | None:
    """The content of a file that `update_files` wrote, unless it is gone or has changed since."""
    listing, path = _Listing(folder / LISTING), folder / name
    return path.read_bytes() if path.is_file() and not listing.is_foreign(name) else None


def require_writable(folder: Path) -> None:
    """Make the folder if needed, and refuse one that cannot be written to."""
    with _writing_to(folder):
        folder.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=folder).close()


def require_replaceable(
    paths: Iterable[Path], overwrite: bool, inputs: Iterable[Path] = ()
) -> None:
    """Refuse an `--output` that would overwrite an input, a store or a user's own file.

    Call it before any work is done.
    """
    another = f"Choose another {option('output')}"
    for path in paths:
        with _writing_to(path):
            if not path.exists():
                continue
            if not path.is_file():
                kind = "a folder" if path.is_dir() else "no ordinary file"
                raise StudyError(f"{path} is {kind}. {another}, which names a file.")
            if any(given.exists() and path.samefile(given) for given in inputs):
                raise StudyError(f"This would overwrite {path}, which is an input. {another}.")
            with path.open("rb") as file:
                if file.read(len(_SQLITE)) == _SQLITE:
                    raise StudyError(f"This would overwrite the store {path}. {another}.")
            if not overwrite and _Listing(path.parent / OUTPUTS).is_foreign(path.name):
                raise StudyError(
                    f"This would overwrite {path}, which is not an unchanged output of study's. "
                    f"{another}, or pass {option('overwrite', True)} to replace it."
                )


def write_files(folder: Path, files: Files) -> None:
    """Write all the files under temporary names first, and only then put them in place."""
    drafts: dict[Path, Path] = {}
    try:
        with _writing_to(folder):
            for name, content in files.items():
                path = folder / name
                path.parent.mkdir(parents=True, exist_ok=True)
                drafts[path] = path.with_name(f".{path.name}.{os.getpid()}.part")
                drafts[path].write_bytes(_bytes(content))
            for path, draft in drafts.items():
                _put_in_place(draft, path)
    finally:
        for draft in drafts.values():
            with suppress(OSError):  # it is in place, or could never be written
                draft.unlink()


def _put_in_place(draft: Path, path: Path) -> None:
    """Rename a draft to its path, or to one beside it if Windows has that file open in Excel."""
    beside = path.with_name(f"{path.stem}.pending{path.suffix}")
    try:
        draft.replace(path)
    except PermissionError:
        way_out = "Close it, and give the same command again."
        with suppress(PermissionError):  # that one is open too
            listing = _Listing(path.parent / OUTPUTS)
            if listing.is_foreign(beside.name):
                set_aside(beside)
            draft.replace(beside)
            listing.digests[beside.name] = _digest(beside)
            listing.save()
            way_out = f"The new one is {beside.name}."
        _LOG.warning("%s is open in another program, so it is out of date. %s", path, way_out)
    else:
        if beside.exists() and beside.name in (listing := _Listing(path.parent / OUTPUTS)).digests:
            listing.remove(beside.name)
            listing.save()


def set_aside(path: Path) -> None:
    """Keep a copy of a user's file that lies where one of ours must go."""
    if not path.is_file():
        return
    names = (f"{path.stem}.kept{number if number > 1 else ''}{path.suffix}" for number in count(1))
    kept = next(kept for kept in map(path.with_name, names) if not os.path.lexists(kept))
    with _writing_to(path):
        shutil.copy2(path, kept)  # a file that is held open cannot be renamed
    _LOG.warning("%s is not as study wrote it, so it is kept as %s.", path, kept.name)


def write_outputs(folder: Path, files: Files) -> None:
    """Write files that passed `require_replaceable`, and list them so it knows them as ours."""
    write_files(folder, files)
    with _writing_to(folder):
        listing = _Listing(folder / OUTPUTS)
        listing.add(files)
        listing.save()


def update_files(folder: Path, files: Files, listed_in: str = LISTING) -> None:
    """Write files whose names we choose. A user's file in such a place is set aside."""
    with _writing_to(folder):
        listing = _Listing(folder / listed_in)
        for name, content in files.items():
            if listing.is_foreign(name) and (folder / name).read_bytes() != _bytes(content):
                set_aside(folder / name)
        write_files(folder, files)
        listing = _Listing(folder / listed_in)  # it may have gained a pending file
        listing.add(files)
        listing.save()


def replace_files(folder: Path, files: Files) -> None:
    """Write a set of files, and remove those that the last call wrote and this one does not."""
    update_files(folder, files)
    with _writing_to(folder):
        listing = _Listing(folder / LISTING)
        for name in listing.digests.keys() - files.keys():
            listing.remove(name)
        listing.save()


def file_stem(name: str) -> str:
    """Turn any name into one that is safe for a file."""
    return re.sub(r"[^\w-]+", "-", name).strip("-")[:80]
