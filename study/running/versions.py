"""The versions of the code that computes scores. All trials of one run must share them."""

import hashlib
import platform
from collections.abc import Mapping
from contextlib import suppress
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from study.core.version import __version__

LIBRARIES = ("scikit-learn", "numpy", "scipy", "numba", "pandas", "imbalanced-learn")


@cache
def library_versions() -> dict[str, str]:
    """Those of the libraries that every run uses, and of the packages that learners need."""
    from study.learners.registry import PACKAGES  # here, so that a worker starts without it

    found = {}
    for library in (*LIBRARIES, *sorted(package.name for package in PACKAGES)):
        with suppress(PackageNotFoundError):  # a run that needs it is refused for that
            found[library] = version(library)
    return found


def versions() -> dict[str, str]:
    """The versions of this package, Python and the libraries."""
    return {"study": __version__, "Python": platform.python_version(), **library_versions()}


def changed_libraries(expected: Mapping[str, str]) -> list[str]:
    """Describe each library whose version is no longer the expected one."""
    return [
        f"{library} was {expected[library]}, and is now {found}"
        for library, found in library_versions().items()
        if expected.get(library, found) != found
    ]


@cache
def package_version() -> str:
    """The version, and a digest of the source, which differs between two clones' commits."""
    files = sorted(Path(__file__).parents[1].rglob("*.py"), key=Path.as_posix)
    source = "".join(file.read_text(encoding="utf-8") for file in files)
    return f"{__version__}+{hashlib.sha256(source.encode()).hexdigest()[:8]}"
