"""Digests of a user's code, so that an edit anywhere in it makes its stored trials stale."""

import ast
import dis
import hashlib
import importlib
import importlib.util
import io
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import cloudpickle

from study.core.trial import digest


def file_digest(file: Path) -> str:
    """Give the SHA-256 digest of a file's bytes."""
    return hashlib.sha256(file.read_bytes()).hexdigest()


def module_digest(module_name: str) -> str:
    """Tells versions of an installed module apart, by its own file and its package's version."""
    file = getattr(importlib.import_module(module_name), "__file__", None)
    version = getattr(sys.modules[module_name.partition(".")[0]], "__version__", "")
    return digest([str(version), file_digest(Path(file)) if file else ""])


def local_modules(module_name: str, folder: Path) -> dict[str, Path]:
    """Find the files of a module in this folder, and of all that it imports from there."""
    found: dict[str, Path] = {}
    waiting = [module_name]
    while waiting:
        name = waiting.pop()
        place = folder.joinpath(*name.split("."))
        files = [
            f for f in (place / "__init__.py", place.with_name(f"{place.name}.py")) if f.is_file()
        ]
        if files and name not in found and not _is_ours(name):
            found[name] = files[0]
            waiting += filter(None, [name.rpartition(".")[0], *_imported_by(name, files[0])])
    return dict(sorted(found.items()))


def _imported_by(name: str, file: Path) -> Iterator[str]:
    """All that may be a module. `modulefinder` would miss a folder without __init__.py."""
    package = name if file.name == "__init__.py" else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level <= len(package and package.split(".")):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from (module, *(f"{module}.{alias.name}" for alias in node.names))


def _is_ours(module_name: str) -> bool:
    return module_name.partition(".")[0] == "study"


def _file_of(module_name: str) -> Path | None:
    try:
        spec = importlib.util.find_spec(module_name)
    except (ImportError, ValueError):
        return None
    return Path(spec.origin).resolve() if spec and spec.origin and spec.has_location else None


def _lies_in(file: Path, folders: Iterable[str]) -> bool:
    return any(file.is_relative_to(Path(folder).resolve()) for folder in folders)


def _is_library(file: Path) -> bool:
    folders = [*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib")]
    return _lies_in(file, folders)


def editable_files(modules: Iterable[str]) -> dict[str, str]:
    """Give digests of those modules that are no library's, and of their local imports."""
    found: dict[str, str] = {}
    for name in sorted(modules):
        file = _file_of(name)
        if file and file.suffix == ".py" and not (_is_ours(name) or _is_library(file)):
            root = file.parents[name.count(".") + (file.name == "__init__.py")]
            files = {name: file} | local_modules(name, root)
            found |= {module: file_digest(path) for module, path in files.items()}
    return found


def _imports(code: CodeType) -> Iterator[str]:
    yield from (step.argval for step in dis.get_instructions(code) if step.opname == "IMPORT_NAME")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _imports(constant)


class _WatchingPickler(cloudpickle.Pickler):
    """Notes the modules of the functions and classes in a pickle, which holds only their names."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file)
        self.modules: set[str] = set()

    def reducer_override(self, value: Any) -> Any:
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
        elif isinstance(value, CodeType):
            self.modules.update(_imports(value))
        elif isinstance(value, type | FunctionType) and value.__module__:
            self.modules.add(value.__module__)
        return super().reducer_override(value)


def code_of(value: Any) -> tuple[str, dict[str, str]]:
    """A digest of an object and all the code that it calls, and the modules a worker must match."""
    pickled = io.BytesIO()
    pickler = _WatchingPickler(pickled)
    pickler.dump(value)
    modules = sorted(pickler.modules - {"__main__"})
    files = {name: _file_of(name) for name in modules if name in sys.modules}
    installed = {
        name: module_digest(name)
        for name, file in files.items()
        if file and not (_is_ours(name) or name.partition(".")[0] in sys.stdlib_module_names)
    }
    content = hashlib.sha256(pickled.getvalue()).hexdigest()
    return digest([content, installed, editable_files(modules)]), installed
