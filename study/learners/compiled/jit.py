"""How kernels are compiled and cached."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.serialize import dumps
from numba.core.types.misc import unliteral

_FOLDER = Path(__file__).parent
# The sweeps allocate nothing, so they go without reference counting. No fastmath: ties stay exact.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _Part(JITCodeLibrary):
    """Code that runs only within a kernel, and so needs no machine code of its own.

    Numba would optimise and assemble it once more for each function that it lies within.
    """

    codegen = SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _PartCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _Part(self.state.targetctx.codegen(), "part")


def helper(function: Callable[..., Any], **options: Any) -> Any:
    """A function that only compiled code calls."""
    options |= {"no_cpython_wrapper": True, "pipeline_class": _PartCompiler}
    compiled = numba.njit(**_OPTIONS | options)(function)
    template = compiled.get_call_template
    # Numba would compile it again for each constant that it is called with.
    compiled.get_call_template = lambda kinds, named: template(tuple(map(unliteral, kinds)), named)
    return compiled


def inlined(function: Callable[..., Any]) -> Any:
    return helper(function, forceinline=True)


class _CheckedFiles(IndexDataCacheFile):
    """What is damaged, or was made from other sources, counts as missing and is compiled again."""

    def _checksum(self, content: bytes) -> bytes:
        # With the sources' digest, since Numba writes a new index before it replaces the old code.
        return hashlib.sha256(self._source_stamp + content).digest()

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # a damaged pickle can raise anything
            checksum, content = super().load(key)
            if checksum == self._checksum(content):  # damaged machine code would crash, or worse
                saved_key, code = pickle.loads(content)
                return code if saved_key == key else None
        return None

    def save(self, key: Any, code: Any) -> None:
        content = dumps((key, code))
        entry = self._checksum(content), content
        try:
            super().save(key, entry)
        except Exception:  # the index is damaged
            self.flush()
            super().save(key, entry)


class _KernelCache(FunctionCache):
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        # Numba watches only the entry point's own file, but the code of others is compiled in.
        folders = _FOLDER, Path(function.__code__.co_filename).parent
        sources = b"".join(path.read_bytes() for f in folders for path in sorted(f.glob("*.py")))
        self._cache_file = _CheckedFiles(
            self.cache_path, self._impl.filename_base, hashlib.sha256(sources).digest()
        )

    def save_overload(self, *arguments: Any) -> None:
        """A full disk, or a path too long for Windows, costs only the time to compile again."""
        with suppress(OSError):
            super().save_overload(*arguments)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """An entry point from Python, cached on disk where some folder is writable."""
    compiled = numba.njit(**_OPTIONS | options)(function)
    with suppress(RuntimeError):  # no folder is writable
        compiled._cache = _KernelCache(function)  # as `cache=True` does with Numba's own
    return compiled


def allocating_kernel(function: Callable[..., Any]) -> Any:
    return kernel(function, _nrt=True)
