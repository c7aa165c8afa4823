"""How kernels are compiled and cached."""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

_FOLDER = Path(__file__).parent
# The sweeps allocate nothing, so they go without reference counting. No fastmath: ties stay exact.
_OPTIONS = {"nogil": True, "error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}

inlined: Any = numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)
helper: Any = numba.njit(no_cpython_wrapper=True, **_OPTIONS)


class _OptionalCache(FunctionCache):
    """A full disk, or a path too long for Windows, costs only the time to compile again."""

    def load_overload(self, *arguments: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(*arguments)
        return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(OSError):
            super().save_overload(*arguments)


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """An entry point from Python, cached on disk where some folder is writable."""
    # Numba watches only the entry point's own file, so the folder is named after all of them.
    folders = _FOLDER, Path(function.__code__.co_filename).parent
    sources = b"".join(path.read_bytes() for f in folders for path in sorted(f.glob("*.py")))
    config: Any = numba.config
    configured = config.CACHE_DIR
    root = Path(configured or _FOLDER / "__pycache__")
    config.CACHE_DIR = str(root / hashlib.sha256(sources).hexdigest()[:16])
    compiled = numba.njit(**_OPTIONS | options)(function)
    try:
        with suppress(RuntimeError):  # no folder is writable
            compiled._cache = _OptionalCache(function)  # as `cache=True` does with Numba's own
    finally:
        config.CACHE_DIR = configured
    return compiled


def allocating_kernel(function: Callable[..., Any]) -> Any:
    return kernel(function, _nrt=True)
